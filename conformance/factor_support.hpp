// What the checks of the factorizations share. They check the bare sweeps too, because refinement
// would hide their faults.
#pragma once

#include <carya/factorization.hpp>

#include "checks.hpp"
#include "errors.hpp"

namespace carya::conformance {

/// The bare sweeps, for whole columns one after another.
template <Scalar T>
std::vector<T> sweep(Factorization<T>& factors, const std::vector<T>& b,
                     Transpose transpose = Transpose::no) {
  Index m = factors.analysis().pattern().rows();
  Index n = factors.analysis().pattern().columns();
  if (transpose != Transpose::no) std::swap(m, n);
  const Matrix<T> x(factors.device(), n, std::ssize(b) / m);
  factors.apply(Matrix<T>(factors.device(), m, x.columns(), b), x, transpose);
  return x.download();
}

struct Shape {
  std::string name;
  Edges edges;
  Ordering ordering;
};

/// Trees and fronts of every kind, with sizes on both sides of the backends' tiles.
inline std::vector<Shape> shapes(Depth depth, Random& random) {
  const auto scaled = [&](Index size, Index brief) { return depth == Depth::brief ? brief : size; };
  std::vector<Shape> list{
      {"diagonal", {300}, Ordering::automatic},
      {"path", grid(scaled(3000, 100), 1), Ordering::none},
      {"band", grid(scaled(110, 20), 9), Ordering::none},
      {"2-D grid", grid(scaled(61, 12), 47), Ordering::nd},
      {"3-D grid", grid(scaled(13, 7), scaled(14, 8), scaled(15, 9)), Ordering::nd},
      {"star", Edges{scaled(500, 100)}.with_dense_rows(1), Ordering::amd},
      {"arrow", grid(20, scaled(20, 3)).with_dense_rows(110), Ordering::amd},
      {"random", random_graph(scaled(1200, 200), scaled(3000, 500), random), Ordering::amd}};
  for (const Index n : {1, 28, 41, 64, 65, 97, 128, 193, 390}) {
    if (n <= scaled(n, 97))
      list.push_back({"dense " + std::to_string(n), Edges{}.with_dense_rows(n), Ordering::none});
  }
  list.push_back({"many blocks", cliques(540, 15), Ordering::none});
  if (depth != Depth::full) return list;
  list.push_back({"large 2-D grid", grid(203, 190), Ordering::amd});
  list.push_back({"large 3-D grid", grid(27, 26, 25), Ordering::nd});
  list.push_back({"3-D band", grid(15, 16, 17), Ordering::rcm});
  return list;
}

/// The bits depend neither on the run, the threads, earlier values, nor the other columns. `other`
/// has the pattern of `a`.
template <Scalar T>
void require_same_bits(const Device& device, const Analysis& analysis, const SparseMatrix<T>& a,
                       const SparseMatrix<T>& other) {
  const std::vector<T> b = Random(6).values<T>(a.rows() * 19);
  Factorization<T> first(device, analysis);
  first.refactor(a);
  const std::vector<T> expected = sweep(first, b);
  require(same_bits(sweep(first, {b.end() - a.rows(), b.end()}),
                    {expected.end() - a.columns(), expected.end()}) &&
              same_bits(sweep(first, {b.begin(), b.begin() + a.rows()}),
                        {expected.begin(), expected.begin() + a.columns()}),
          "a column solved alone has other bits");
  const Device own = Device::open(device.info().id);
  own.set_threads(1);
  Factorization<T> factors(own, analysis);
  for (const int threads : {1, 2, 3, 16, 2}) {
    own.set_threads(threads);
    factors.refactor(other);
    factors.refactor(a.values());
    require(same_bits(sweep(factors, b), expected), "the bits differ with ", threads, " threads");
    if (!own.info().is_host) break;
  }
}

}  // namespace carya::conformance
