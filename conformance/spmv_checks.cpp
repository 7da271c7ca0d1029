// SpMV.
#include <carya/csr.hpp>

#include "checks.hpp"
#include "guarded.hpp"
#include "problems.hpp"

namespace carya::conformance {
namespace {

/// Row i has length(i) entries in adjacent columns. Runs of `twins` rows start at one random
/// column.
template <Scalar T, class Length>
SparseMatrix<T> with_lengths(Index rows, Index columns, Random& random, const Length& length,
                             Index twins = 1) {
  Triplets<T> a{rows, columns};
  Index first = 0;
  for (Index i = 0; i < rows && columns > 0; ++i) {
    if (i % twins == 0) first = random.below(columns);
    for (Index k = std::min<Index>(length(i), columns); k > 0; --k)
      a.add(i, (first + k) % columns, random.value<T>());
  }
  return a.matrix();
}

template <Scalar T>
std::vector<SparseMatrix<T>> matrices(Depth depth, Random& random) {
  const auto always = [](Index length) { return [length](Index /*row*/) { return length; }; };
  std::vector<SparseMatrix<T>> all{
      with_lengths<T>(0, 0, random, always(0)),
      with_lengths<T>(0, 3, random, always(0)),
      with_lengths<T>(3, 0, random, always(0)),
      with_lengths<T>(70, 5, random, always(0)),
      with_lengths<T>(1, 1, random, always(1)),
      dominant<T>(grid(13, 11, 7), random),
      with_lengths<T>(333, 300, random, [&](Index) { return random.below(9); }),
      with_lengths<T>(9, 1400, random, [](Index i) {
        return std::array{255, 256, 257, 0, 1279, 1280, 1281, 3, 600}.at(i);
      })};
  if (depth == Depth::brief) return all;
  for (const Index twins : {2, 3, 5})
    all.push_back(with_lengths<T>(410, 500, random, always(15 * twins), twins));
  all.push_back(with_lengths<T>(50, 700, random, always(140)));
  const Index n = at_depth(depth, 0, 5000, 45000);
  all.push_back(with_lengths<T>(n, n, random, [&](Index i) {
    return i % 997 == 5 ? n / (1 + i / 997) : 300 / (1 + random.below(300));
  }));
  if (depth == Depth::full) all.push_back(unsymmetric<T>(grid(230, 171), random, false).matrix());
  return all;
}

/// From the pattern as given, or from sorted arrays on the device; then with new values.
template <Scalar T>
CsrMatrix<T> on_device(const Device& device, const SparseMatrix<T>& a, bool from_arrays,
                       Transpose transpose) {
  const SparsePattern& pattern = a.pattern();
  const std::vector<T> values =
      from_arrays ? a.csr_values() : std::vector(a.values().begin(), a.values().end());
  const std::vector<T> stale(values.size(), not_a_number<T>);
  CsrMatrix<T> matrix =
      from_arrays
          ? CsrMatrix<T>(a.rows(), a.columns(), Vector<std::int32_t>(device, pattern.row_start()),
                         Vector<std::int32_t>(device, pattern.column()), Vector<T>(device, stale))
          : CsrMatrix<T>(device, {pattern, stale});
  if (transpose != Transpose::no)
    spmv(0, matrix, Vector<T>(device, a.rows()), 0, Vector<T>(device, a.columns()), transpose);
  matrix.set_values(values);
  return matrix;
}

template <Scalar T>
void try_spmv(const Device& device, const SparseMatrix<T>& a, Transpose transpose, Index vectors,
              Random& random, bool has_alpha = true) {
  const bool is_plain = transpose == Transpose::no;
  const Index outputs = is_plain ? a.rows() : a.columns();
  const Coefficients<T> c(random, has_alpha);
  auto x = Guarded<T>::vectors(is_plain ? a.columns() : a.rows(), random, vectors)
               .filled(random, has_alpha);
  auto y = Guarded<T>::vectors(outputs, random, vectors).filled(random, c.has_beta());
  std::vector<Precise<T>> product(outputs * vectors);
  std::vector<Index> terms(outputs + 1);
  for_entries(a, [&](Index i, Index j, T value) {
    if (!is_plain) std::swap(i, j);
    ++terms[i];
    for (Index k = 0; k < vectors; ++k)
      product[i + k * outputs] +=
          Precise<T>(transpose == Transpose::conjugate ? conjugate(value) : value) * x(j, k);
  });
  const std::string what = text("spmv, mode ", static_cast<int>(transpose), ", ", a.rows(), " x ",
                                a.columns(), ", ", vectors, " vectors");
  const bool from_arrays = random.below(2) == 0;
  run_repeatably(device, a.rows() > 2000, what, [&](const Device& queue) {
    c.pass(queue, [&](const auto& alpha, const auto& beta) {
      spmv(alpha, on_device(queue, a, from_arrays, transpose), x.on(queue), beta, y.on(queue),
           transpose);
    });
    return y.result();
  });
  y.verify(std::ranges::max(terms), what,
           [&](Index i, Index k) { return c.combine(product[i + k * outputs], y(i, k)); });
}

/// An infinite x(j) must reach only the rows that have column j.
template <Scalar T>
void try_infinity(const Device& device) {
  constexpr Index side = 30;
  constexpr Index j = 15 * side;
  std::vector<T> x(side * side, 1);
  x[j] = std::numeric_limits<Real<T>>::infinity();
  const Vector<T> y(device, side * side);
  spmv(1, CsrMatrix<T>(device, laplacian<T>(grid(side, side), 4)), Vector<T>(device, x), 0, y);
  for (Index i = 0; const T value : y.download()) {
    require(std::isfinite(std::abs(value)) != (i == j || i == j + 1 || std::abs(i - j) == side),
            "with x(", j, ") infinite, y(", i, ") is ", value);
    ++i;
  }
}

template <Scalar T>
void check_spmv(const Device& device, Depth depth) {
  Random random(1);
  for (const SparseMatrix<T>& a : matrices<T>(depth, random)) {
    for (const Transpose transpose : {Transpose::no, Transpose::yes, Transpose::conjugate})
      try_spmv(device, a, transpose, 1, random);
    try_spmv(device, a, static_cast<Transpose>(random.below(3)),
             2 + random.below(a.rows() > 2000 ? 2 : 8), random);
    if (a.rows() < 100) try_spmv(device, a, Transpose::no, 1, random, false);
  }
  try_infinity<T>(device);
}

}  // namespace

void add_spmv_checks(std::vector<Check>& checks) {
  for_each_scalar([&]<Scalar T>(const std::string& type) {
    checks.push_back({"spmv, " + type, {"dense", "sparse"}, check_spmv<T>});
  });
}

}  // namespace carya::conformance
