// The dense kernels: check the arguments, and hand the backend one canonical request.
#include <carya/blas.hpp>

#include "call.hpp"
#include "tuned_shapes.hpp"

namespace carya::detail {
namespace {

static_assert(static_cast<int>(Map::swap) == CARYA_SWAP &&
              static_cast<int>(Reduction::iamax) == CARYA_IAMAX);

carya_product product(const Call& call, Type type, const Operand& alpha, const Operand& a,
                      const Operand& x, const Operand& beta, const Operand& y) {
  require_separate_output(type, alpha, x, beta, y);
  if (a.layout.columns > 0) require_apart(y, "y", a, "A");
  return {code_of(type),  call.number(alpha, "alpha"), call.number(beta, "beta"),
          call.matrix(a), call.block(x, "x"),          call.block(y, "y")};
}

carya_symmetry symmetry_of(const Symmetric& a) {
  return a.is_hermitian ? CARYA_HERMITIAN : CARYA_SYMMETRIC;
}
carya_triangle triangle_of(const Symmetric& a) { return a.is_lower ? CARYA_LOWER : CARYA_UPPER; }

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
  carya_symv request{product(call, type, alpha, a.matrix, x, beta, y), symmetry_of(a),
                     triangle_of(a), tuned_shapes(*a.matrix.device).at(type, a.is_lower, n)};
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
  const carya_gemv request{product(call, type, alpha, a, x, beta, y), is_plain ? 0 : 1,
                           transpose == Transpose::conjugate ? 1 : 0};
  if (outputs > 0) call.run(&carya_dense_ops::gemv, request);
}

void syr2(Type type, const Operand& alpha, const Operand& x, const Operand& y, const Symmetric& a) {
  require_vectors(x, y);
  const Index n = x.layout.rows;
  if (!has_size(a.matrix, n, n))
    fail("A must be ", n, " x ", n, " like x and y, but is ", Size{a.matrix});
  require_apart(a.matrix, "A", x, "x");
  require_apart(a.matrix, "A", y, "y");
  require_outside(type, a.matrix, "A", alpha, "alpha");
  const Call call(*a.matrix.device);
  const carya_syr2 request{
      code_of(type),         symmetry_of(a),     triangle_of(a),    call.number(alpha, "alpha"),
      call.matrix(a.matrix), call.block(x, "x"), call.block(y, "y")};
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
