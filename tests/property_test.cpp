// Seeded random systems of every kind: whatever the pattern and the scaling, the answer is right.
#include "support.hpp"

namespace carya::test {
namespace {

/// From scattered vertices to a connected graph, some with dense rows.
Edges random_pattern(int trial, Random& random) {
  const Index n = 1 + random.below(trial % 8 == 0 ? 600 : 90);
  return random_graph(n, random.below(3 * n), random)
      .with_dense_rows(trial % 3 == 0 ? 1 + random.below(3) : 0);
}

/// Scales the whole matrix by 1e-30, 1 or 1e30, or each row and column by its own factor, so that
/// the entries' scales span that range. Single precision has room for half of it.
template <Scalar T>
void rescale(Triplets<T>& a, int trial, bool is_symmetric, Random& random) {
  const std::vector<double> exponents = random.values<double>(a.rows + a.columns);
  const double range = sizeof(Real<T>) == 4 ? 7.5 : 15;
  for (std::size_t e = 0; e < a.values.size(); ++e) {
    const double own =
        range * (exponents[a.row[e]] + exponents[(is_symmetric ? 0 : a.rows) + a.column[e]]);
    a.values[e] *=
        static_cast<Real<T>>(std::pow(10.0, trial % 4 == 3 ? own : 30.0 * (trial % 4 - 1)));
  }
}

template <Scalar T>
Report check_solves(const Device& device, const SparseMatrix<T>& a, Method method, Random& random) {
  const std::vector<T> b = random.values<T>(a.rows());
  const auto [x, report] = solve(a, b,
                                 {.device = device.info().id,
                                  .method = method,
                                  .ordering = static_cast<Ordering>(random.below(6))});
  const Errors errors = errors_of(a, x, b);
  CHECK((a.rows() > a.columns() ? errors.least_squares : errors.by_row) <= 32 * epsilon<T>);
  CHECK(report.status.rank == std::min(a.rows(), a.columns()));
  CHECK(report.status.replans <= 2);
  return report;
}

void for_trials(const std::function<void(const Device&, int, Random&)>& test) {
  on_each_device([&](const Device& device) {
    for (int trial = 0; trial < 48; ++trial) {
      INFO("trial ", trial);
      Random random(trial);
      test(device, trial, random);
    }
  });
}

TEST_SUITE_BEGIN("device");

TEST_CASE_TEMPLATE("random unsymmetric systems", T, float, double, std::complex<float>, Complex) {
  for_trials([](const Device& device, int trial, Random& random) {
    Triplets<T> a = unsymmetric<T>(random_pattern(trial, random), random);
    const std::vector<Index> shuffle = random.permutation(a.rows);
    for (Index& i : a.row) i = shuffle[i];
    rescale(a, trial, false, random);
    for (const Method method : {Method::automatic, Method::lu, Method::qr})
      check_solves(device, a.matrix(), method, random);
  });
}

TEST_CASE_TEMPLATE("random indefinite systems", T, float, double, std::complex<float>, Complex) {
  for_trials([](const Device& device, int trial, Random& random) {
    const Edges edges = random_pattern(trial, random);
    const Index constraints = 1 + random.below(edges.vertices);
    Triplets<T> a = saddle_point<T>(edges, constraints, random);
    rescale(a, trial, true, random);
    const Report report =
        check_solves(device, a.matrix(Symmetry::hermitian), Method::automatic, random);
    CHECK(report.method == Method::ldlt);
    CHECK(report.status.inertia == Inertia{edges.vertices, constraints, 0});
    CHECK(check_solves(device, a.matrix(Symmetry::symmetric), Method::automatic, random).method ==
          Method::ldlt);
  });
}

TEST_CASE_TEMPLATE("random positive definite systems", T, float, double, std::complex<float>,
                   Complex) {
  for_trials([](const Device& device, int trial, Random& random) {
    const SparseMatrix<T> whole = dominant<T>(random_pattern(trial, random), random);
    Triplets<T> a{whole.rows(), whole.columns()};
    for_entries(whole, [&](Index i, Index j, T value) { a.add(i, j, value); });
    rescale(a, trial, true, random);
    CHECK(check_solves(device, a.matrix(), Method::automatic, random).method == Method::cholesky);
  });
}

TEST_CASE_TEMPLATE("random rectangular systems", T, float, double, std::complex<float>, Complex) {
  for_trials([](const Device& device, int trial, Random& random) {
    Triplets<T> a = unsymmetric<T>(random_pattern(trial, random), random);
    for (const Index end = a.rows + 1 + random.below(a.rows); a.rows < end; ++a.rows) {
      for (Index e = random.below(4); e > 0; --e)
        a.add(a.rows, random.below(a.columns), random.value<T>());
    }
    // Scaling the rows would pose another problem, of another numerical rank.
    const std::vector<double> exponents = random.values<double>(a.columns);
    for (std::size_t e = 0; e < a.values.size(); ++e) {
      const double range = sizeof(Real<T>) == 4 ? 15 : 30;
      a.values[e] *= static_cast<Real<T>>(
          std::pow(10.0, trial % 4 == 3 ? range * exponents[a.column[e]] : 30.0 * (trial % 4 - 1)));
    }
    check_solves(device, a.matrix(), Method::automatic, random);
    check_solves(device, transposed(a.matrix(), false), Method::automatic, random);
  });
}

TEST_CASE_TEMPLATE("empty matrices", T, float, double, std::complex<float>, Complex) {
  on_each_device([](const Device& device) {
    for (const Method method :
         {Method::automatic, Method::cholesky, Method::ldlt, Method::lu, Method::qr}) {
      const SolveOptions options{.device = device.info().id, .method = method};
      CHECK(solve(entries<T>(0, 0, {}), std::vector<T>(), options).x.empty());
      if (method != Method::qr)
        CHECK_THROWS_AS(solve(entries<T>(3, 3, {}), std::vector<T>(3), options), PivotError);
    }
    for (const auto& [m, n] :
         {std::pair(3, 0), std::pair(0, 3), std::pair(3, 3), std::pair(2, 3), std::pair(3, 2)}) {
      const auto result = solve(entries<T>(m, n, {}), std::vector<T>(m, 1),
                                {.device = device.info().id, .method = Method::qr});
      CHECK(result.x == std::vector<T>(n));
      CHECK(result.report.status.rank == 0);
    }
  });
}

TEST_SUITE_END;

}  // namespace
}  // namespace carya::test
