// Singular and nearly singular matrices, and the controls for those who factor them on purpose.
#include "support.hpp"

namespace carya::test {
namespace {

constexpr std::array square_methods{Method::automatic, Method::cholesky, Method::ldlt, Method::lu};

TEST_SUITE_BEGIN("device");

TEST_CASE("a Neumann Laplacian is singular for every method but QR") {
  on_each_device([](const Device& device) {
    double weight = 1;
    for (const Edges& edges :
         {grid(300, 300), grid(17, 33), grid(25, 24, 23), grid(9, 9, 9), grid(1000, 1)}) {
      const SparseMatrix<double> a = neumann(edges, weight);
      weight /= 7e4;
      if (is_sanitized() && edges.vertices > 1000) continue;
      std::vector<double> balanced(edges.vertices);
      balanced.front() = 1;
      balanced.back() = -1;
      for (const Method method : square_methods) {
        for (const auto& b : {std::vector(edges.vertices, 1.0), balanced}) {
          const std::string text = failure<PivotError>(
              [&] { solve(a, b, {.device = device.info().id, .method = method}); });
          for (const char* part : {"singular", "row ", "--method qr"}) check_contains(text, part);
        }
      }
      const auto [x, report] =
          solve(a, balanced, {.device = device.info().id, .method = Method::qr});
      CHECK(report.status.rank == edges.vertices - 1);
      CHECK(backward_error(a, x, balanced) < 1e-13);
    }
  });
}

TEST_CASE("ill-conditioned is not singular") {
  SparseMatrix<double> a = neumann(grid(30, 30), 1);
  a.values()[0] += 1e-9;
  const std::vector b(900, 1.0);
  on_each_device([&](const Device& device) {
    for (const Method method : {Method::cholesky, Method::ldlt, Method::lu, Method::qr}) {
      const auto [x, report] =
          solve(a, b, {.device = device.info().id, .method = method, .estimate_condition = true});
      CHECK(backward_error(a, x, b) < 1e-14);
      CHECK(report.status.rank == 900);
      CHECK(report.condition > 1e12);
      CHECK(report.condition < 1e14);
      if (method == Method::qr) continue;
      CHECK_THROWS_AS(solve(a, b,
                            {.device = device.info().id,
                             .method = method,
                             .factor = {.singular_tolerance = 1e-6}}),
                      SingularMatrix);
    }
  });
}

TEST_CASE("an empty row is the one that is named") {
  const auto a = entries(3, 3, {{1, 1, 1}, {3, 1, 2}, {1, 3, 2}, {3, 3, 1}});
  on_each_device([&](const Device& device) {
    check_contains(failure<SingularMatrix>([&] { Lu(device, a); }), "row 2 ");
    check_contains(failure<SingularMatrix>([&] { Ldlt(device, a); }), "row 2 ");
  });
}

TEST_CASE("many empty columns are refused without being carried through the fronts") {
  Random random(1);
  const SparseMatrix<double> whole = unsymmetric<double>(grid(200, 200), random).matrix();
  Triplets<double> a{whole.rows(), whole.columns()};
  std::vector<double> with_zeros;
  for_entries(whole, [&](Index i, Index j, double value) {
    a.add(i, j, value);
    with_zeros.push_back(j % 4 == 0 ? 0 : value);
  });
  on_each_device([&](const Device& device) {
    Lu lu(device, a.matrix());
    CHECK_THROWS_AS(lu.refactor(with_zeros), SingularMatrix);
    CHECK(lu.status().replans == 1);
    CHECK_THROWS_AS(lu.refactor(with_zeros), SingularMatrix);
    CHECK(lu.status().replans == 0);
    lu.refactor(a.values);
    CHECK(lu.status().rank == whole.rows());
  });
}

TEST_CASE("try_refactor gives status, inertia and rank without throwing") {
  on_each_device([](const Device& device) {
    // The path of 50 vertices has the eigenvalues 2 - 2 cos(k pi / 50), for k = 0..49.
    const SparseMatrix<double> path = neumann(grid(50, 1), 1);
    const auto shifted = [&](double shift) {
      std::vector<double> values(path.values().begin(), path.values().end());
      for (Index v = 0; v < 50; ++v) values[v] -= shift;
      return values;
    };
    Ldlt<double> ldlt(device, Analysis(Method::ldlt, path));
    CHECK(ldlt.try_refactor(shifted(1)).inertia == Inertia{33, 17, 0});
    CHECK(ldlt.status().outcome == Outcome::factored);
    const FactorStatus status = ldlt.try_refactor(shifted(2));
    CHECK(status.outcome == Outcome::singular);
    CHECK(status.inertia == Inertia{24, 25, 1});
    CHECK(status.rank == 49);
    CHECK(std::isinf(ldlt.condition()));

    // Singular factors solve a consistent system, and refuse another.
    CHECK(ldlt.try_refactor(path.values()).inertia == Inertia{49, 0, 1});
    std::vector<double> b(50);
    b[0] = 1;
    check_contains(failure<NumericalError>([&] { solution(ldlt, b); }), "outside its range");
    b[49] = -1;
    CHECK(backward_error(path, solution(ldlt, b), b) < 1e-14);

    const SparseMatrix<double> rounded = neumann(grid(20, 21), 0.1);
    CHECK(Ldlt<double>(device, Analysis(Method::ldlt, rounded))
              .try_refactor(rounded.values())
              .inertia == Inertia{419, 0, 1});
    CHECK(Lu<double>(device, Analysis(Method::lu, rounded)).try_refactor(rounded.values()).rank ==
          419);
    Cholesky<double> cholesky(device, Analysis(Method::cholesky, path));
    CHECK(cholesky.try_refactor(shifted(1)).outcome == Outcome::not_positive_definite);
    CHECK(cholesky.try_refactor(shifted(-1)).inertia == Inertia{50, 0, 0});
  });
}

TEST_CASE("signed regularization is refined away, unless refinement is limited") {
  const auto a = entries(3, 3, {{1, 1, 2}, {2, 2, 2}, {3, 1, 1}, {3, 2, 1}}, Symmetry::symmetric);
  on_each_device([&](const Device& device) {
    Ldlt ldlt(device, a, {}, {.regularization = {1e-6, 1e-6, -1e-6}});
    CHECK(ldlt.status().inertia == Inertia{2, 1, 0});
    std::vector<double> x(3);
    CHECK(ldlt.solve(std::vector{5.0, 7.0, 3.0}, x).refinements > 0);
    check_close(x, {1, 2, 3});

    ldlt.set_options({.regularization = {1, 1, -1}, .refinements = 0});
    ldlt.refactor(a);
    const Accuracy accuracy = ldlt.solve(std::vector{6.0, 9.0, 0.0}, x);
    check_close(x, {1, 2, 3});
    CHECK(accuracy.refinements == 0);
    CHECK(accuracy.residual_norm == doctest::Approx(3));

    ldlt.set_options({.regularization = {-9, 9, 9}});
    ldlt.refactor(a);
    check_contains(failure<NumericalError>([&] { solution(ldlt, {5, 7, 3}); }), "regularization");
    CHECK(Cholesky(device, a, {}, {.regularization = {0, 0, 2}}).status().rank == 3);
    CHECK_THROWS_AS(ldlt.set_options({.regularization = {1}}), InvalidArgument);
    CHECK_THROWS_AS(Lu(device, a, {}, {.regularization = {1, 1, 1}}), InvalidArgument);
  });
}

TEST_SUITE_END;

}  // namespace
}  // namespace carya::test
