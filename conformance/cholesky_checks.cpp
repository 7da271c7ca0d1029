// Sparse Cholesky.
#include <carya/error.hpp>

#include "factor_support.hpp"

namespace carya::conformance {
namespace {

/// Gaussian elimination on a dense copy, in higher precision.
template <Scalar T>
std::vector<Wide<T>> reference_solution(const SparseMatrix<T>& a, const std::vector<T>& b) {
  const Index n = a.rows();
  std::vector rows(n, std::vector<Wide<T>>(n));
  for_entries(a, [&](Index i, Index j, T value) { rows[i][j] = value; });
  std::vector<Wide<T>> x(b.begin(), b.end());
  for (Index p = 0; p < n; ++p) {
    for (Index i = p + 1; i < n; ++i) {
      const Wide<T> factor = rows[i][p] / rows[p][p];
      for (Index j = p; j < n; ++j) rows[i][j] -= factor * rows[p][j];
      x[i] -= factor * x[p];
    }
  }
  for (Index i = n - 1; i >= 0; --i) {
    for (Index j = i + 1; j < n; ++j) x[i] -= rows[i][j] * x[j];
    x[i] /= rows[i][i];
  }
  return x;
}

template <Scalar T>
void check_cholesky_values(const Device& device, Depth depth) {
  // Scaled to a unit diagonal, a matrix with this margin has a condition number of at most 3.
  constexpr double margin = 1;
  Random random(4);
  for (int trial = 0; trial < at_depth(depth, 3, 10, 60); ++trial) {
    const Index n = 1 + random.below(150);
    const auto a = dominant<T>(random_graph(n, random.below(6 * n), random), random, margin);
    const std::vector<T> b = random.values<T>(n);
    const auto ordering = static_cast<Ordering>(trial % 6);
    Cholesky<T> cholesky(device, a, {ordering});
    const std::vector<T> x = sweep(cholesky, b);
    const std::vector<Wide<T>> expected = reference_solution(a, b);
    long double size = 0;
    for (const Wide<T>& value : expected) size = std::max(size, std::abs(value));
    for (Index i = 0; i < n; ++i) {
      require(std::abs(Wide<T>(x[i]) - expected[i]) <= 32 * epsilon<T> * size, "n = ", n,
              ", ordering ", to_string(ordering), ": x(", i, ") is ", x[i], ", not ", expected[i]);
    }
  }
}

template <Scalar T>
void check_cholesky_shapes(const Device& device, Depth depth) {
  Random random(5);
  for (const auto& [name, edges, ordering] : shapes(depth, random)) {
    const auto a = dominant<T>(edges, random);
    const std::vector<T> b = random.values<T>(a.rows() * (1 + random.below(3)));
    Cholesky<T> cholesky(device, a, {ordering});
    const double bare = backward_error(a, sweep(cholesky, b), b);
    require(bare <= 32 * epsilon<T>, name, ": the sweeps leave a backward error of ", bare);
    std::vector<T> x(b.size());
    const Accuracy accuracy = cholesky.solve(b, x);
    const double error = backward_error(a, x, b);
    require(error <= 20 * epsilon<T> && accuracy.backward_error <= 20 * epsilon<T>, name,
            ": the backward error is ", error, ", reported as ", accuracy.backward_error);
  }
}

template <Scalar T>
void check_cholesky_bits(const Device& device, Depth depth) {
  Random random(6);
  const Edges edges = at_depth(depth, grid(7, 7, 6), grid(14, 13, 12), grid(22, 23, 21));
  const auto a = dominant<T>(edges, random);
  require_same_bits(device, Analysis(Method::cholesky, a, {Ordering::nd}), a,
                    dominant<T>(edges, random));
}

template <Scalar T>
void check_failure(const Device& device, Depth /*depth*/) {
  Random random(7);
  const auto a = dominant<T>(grid(12, 12, 12), random);
  const std::vector<T> b = random.values<T>(a.rows());
  Cholesky<T> cholesky(device, a, {Ordering::nd});
  const std::vector<T> expected = sweep(cholesky, b);
  const std::vector<Index> order = cholesky.analysis().permutation();
  for (const Index step : {Index{0}, a.rows() / 2, a.rows() - 70, a.rows() - 1}) {
    std::vector<T> values(a.values().begin(), a.values().end());
    values[order[step]] = step == 0 ? T{0} : T{-1};
    Index named = -1;
    try {
      cholesky.refactor(values);
    } catch (const NotPositiveDefinite& error) {
      named = error.row();
    }
    require(named == order[step], "row ", order[step], " is not positive, but row ", named,
            " is named");
  }
  cholesky.refactor(a);
  require(same_bits(sweep(cholesky, b), expected), "a failure changes the next factorization");
}

}  // namespace

void add_cholesky_checks(std::vector<Check>& checks) {
  const std::vector<std::string> groups{"sparse", "fronts"};
  for_each_scalar([&]<Scalar T>(const std::string& type) {
    checks.push_back({"cholesky against a reference, " + type, groups, check_cholesky_values<T>});
    checks.push_back({"cholesky on all shapes, " + type, groups, check_cholesky_shapes<T>});
    checks.push_back({"cholesky repeats its bits, " + type, groups, check_cholesky_bits<T>});
    checks.push_back({"cholesky names a failed row, " + type, groups, check_failure<T>});
  });
}

}  // namespace carya::conformance
