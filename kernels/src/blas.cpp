// The dense kernels: check the arguments, and hand the backend one canonical request.
#include <carya/blas.hpp>

#include "call.hpp"
#include "tuned_shapes.hpp"

namespace carya::detail {
namespace {

static_assert(static_cast<int>(Map::swap) == CARYA_SWAP &&
              static_cast<int>(Reduction::iamax) == CARYA_IAMAX);

/// A matrix as the backends take it: by columns. One that is stored by rows is its transpose.
struct Stored : Operand {
  explicit Stored(const Operand& a)
      : Operand(a), is_transposed(layout.row_stride != 1 && layout.column_stride == 1) {
    if (is_transposed) layout = layout.transposed();
  }

  bool is_transposed;
};

/// The transpose of a Hermitian matrix is its conjugate, and has the other triangle.
struct StoredTriangle : Stored {
  explicit StoredTriangle(const Symmetric& a)
      : Stored(a.matrix),
        symmetry(a.is_hermitian ? CARYA_HERMITIAN : CARYA_SYMMETRIC),
        triangle(a.is_lower != is_transposed ? CARYA_LOWER : CARYA_UPPER),
        is_conjugated(is_transposed && a.is_hermitian) {}

  carya_symmetry symmetry;
  carya_triangle triangle;
  bool is_conjugated;
};

carya_product product(const Call& call, Type type, const Operand& alpha, const Stored& a,
                      bool is_conjugated, const Operand& x, const Operand& beta, const Operand& y) {
  require_separate_output(type, alpha, x, beta, y);
  if (a.layout.columns > 0) require_apart(y, "y", a, "A");
  return {code_of(type),        call.number(alpha, "alpha"), call.number(beta, "beta"),
          call.matrix(a),       call.block(x, "x"),          call.block(y, "y"),
          is_conjugated ? 1 : 0};
}

void require_vectors(const Operand& x, const Operand& y) {
  if (x.layout.columns != 1) fail("x must be a vector, but is ", Size{x});
  if (!has_size(y, x.layout.rows))
    fail("x and y must be vectors of one size, but x is ", Size{x}, " and y is ", Size{y});
}

}  // namespace

void symv(Type type, const Operand& alpha, const Symmetric& a, const Operand& x,
          const Operand& beta, const Operand& y) {
  const Index n = a.matrix.layout.rows;
  const Index vectors = x.layout.columns;
  if (!has_size(a.matrix, n, n) || !has_size(x, n, vectors) || !has_size(y, n, vectors)) {
    fail("A must be square, and x and y as many vectors of its size, but A is ", Size{a.matrix},
         ", x is ", Size{x}, " and y is ", Size{y});
  }
  const Call call(*a.matrix.device);
  const StoredTriangle stored(a);
  carya_symv request{product(call, type, alpha, stored, stored.is_conjugated, x, beta, y),
                     stored.symmetry, stored.triangle,
                     tuned_shapes(*a.matrix.device).at(type, stored.triangle == CARYA_LOWER, n)};
  for (Index first = 0; first < vectors && n > 0; first += CARYA_SYMV_VECTORS) {
    const auto take = [&](carya_block& block, const Operand& all) {
      block.data = static_cast<std::byte*>(const_cast<void*>(all.data)) +
                   first * block.column_stride * item_size(type);
      block.columns = std::min<Index>(CARYA_SYMV_VECTORS, vectors - first);
    };
    take(request.product.x, x);
    take(request.product.y, y);
    call.run(&carya_dense_ops::symv, request);
  }
}

void gemv(Type type, const Operand& alpha, const Operand& a, const Operand& x, const Operand& beta,
          const Operand& y, Transpose transpose) {
  const bool is_plain = transpose == Transpose::no;
  const Index inputs = is_plain ? a.layout.columns : a.layout.rows;
  const Index outputs = is_plain ? a.layout.rows : a.layout.columns;
  if (!has_size(x, inputs) || !has_size(y, outputs)) {
    fail("A is ", Size{a}, ", so x must be ", inputs, " x 1 and y ", outputs, " x 1, but x is ",
         Size{x}, " and y is ", Size{y});
  }
  const Call call(*a.device);
  const Stored stored(a);
  const carya_gemv request{
      product(call, type, alpha, stored, transpose == Transpose::conjugate, x, beta, y),
      is_plain == stored.is_transposed ? 1 : 0};
  if (outputs > 0) call.run(&carya_dense_ops::gemv, request);
}

void syr2(Type type, const Operand& alpha, const Operand& x, const Operand& y, const Symmetric& a) {
  require_vectors(x, y);
  const Index n = x.layout.rows;
  if (!has_size(a.matrix, n, n))
    fail("A must be ", n, " x ", n, " like x and y, but is ", Size{a.matrix});
  require_apart(a.matrix, "A", x, "x");
  require_apart(a.matrix, "A", y, "y");
  const StoredTriangle stored(a);
  require_outside(type, stored, "A", alpha, "alpha");
  const Call call(*a.matrix.device);
  carya_syr2 request{
      code_of(type),       stored.symmetry,    stored.triangle,    call.number(alpha, "alpha"),
      call.matrix(stored), call.block(x, "x"), call.block(y, "y"), stored.is_conjugated ? 1 : 0};
  // The transpose of x y^H is conj(y) conj(x)^H.
  if (stored.is_conjugated) std::swap(request.x, request.y);
  if (n > 0) call.run(&carya_dense_ops::syr2, request);
}

void map(Type type, Map kind, const Operand& alpha, const Operand& x, const Operand& y) {
  require_vectors(x, y);
  require_outside(type, y, kind == Map::scal ? "x" : "y", alpha, "alpha");
  if (x.layout.row_stride != y.layout.row_stride && x.layout.rows > 1)
    require_apart(y, "y", x, "x");
  const Call call(*x.device);
  const carya_map request{code_of(type), static_cast<carya_map_kind>(kind),
                          call.number(alpha, "alpha"), call.block(x, "x"), call.block(y, "y")};
  if (x.layout.rows > 0) call.run(&carya_dense_ops::map, request);
}

void reduce(Type type, Reduction kind, const Operand& x, const Operand& y, const Operand& result) {
  require_vectors(x, y);
  const Call call(*x.device);
  call.run(&carya_dense_ops::reduce,
           {code_of(type), static_cast<carya_reduction_kind>(kind), call.block(x, "x"),
            call.block(y, "y"), call.number(result, "the result")});
}

void staircase(Type type, const Symmetric& a, const Operand& edges, const Operand& x,
               const Operand& y) {
  const auto [rows, columns, down, across] = a.matrix.layout;
  const auto is_packed = [](const Operand& vector, Index size) {
    return has_size(vector, size) && vector.layout.row_stride == 1;
  };
  if (!is_packed(edges, 2 * columns) || !is_packed(x, rows + columns) ||
      !is_packed(y, rows + columns))
    fail("A is ", Size{a.matrix}, ", so the edges must be a packed vector of ", 2 * columns,
         ", and x and y of ", rows + columns);
  require_apart(y, "y", x, "x");
  const Call call(*a.matrix.device);
  const carya_staircase request{
      code_of(type),
      a.is_hermitian ? CARYA_HERMITIAN : CARYA_SYMMETRIC,
      a.is_lower ? CARYA_LOWER : CARYA_UPPER,
      call.matrix(a.matrix),
      static_cast<const std::int32_t*>(call.block(edges, "the edges").data),
      call.block(x, "x").data,
      call.block(y, "y").data};
  if (rows > 0 && columns > 0) {
    call.run(&carya_dense_ops::staircase, request);
    return;
  }
  const std::vector<std::byte> zeros((rows + columns) * item_size(type));
  upload(*y.device, request.y, y.layout, item_size(type), zeros.data(), rows + columns);
}

void reserve(Type type, const Device& device, Index size, Index vectors) {
  if (size < 0 || vectors < 1)
    fail("cannot reserve for a size of ", size, " and ", vectors, " vectors");
  if (size > 0 && size > device.info().memory / item_size(type) / size)
    fail<OutOfMemory>("device '", device.info().id, "' cannot hold a matrix of order ", size);
  tuned_shapes(device);
  device.queue().call(device.queue().dense().reserve, code_of(type), size,
                      static_cast<std::int32_t>(std::min<Index>(vectors, CARYA_SYMV_VECTORS)));
}

}  // namespace carya::detail
