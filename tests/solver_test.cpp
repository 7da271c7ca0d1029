// LU, LDLT and QR through the public interface: known answers, the choice of method, and reuse.
#include "support.hpp"

namespace carya::test {
namespace {

/// A dense matrix from its rows, without the zeros.
template <Scalar T = double>
SparseMatrix<T> by_rows(const std::vector<std::vector<T>>& rows) {
  Triplets<T> a{std::ssize(rows), std::ssize(rows[0])};
  for (Index i = 0; i < a.rows; ++i) {
    for (Index j = 0; j < a.columns; ++j) {
      if (rows[i][j] != T{}) a.add(i, j, rows[i][j]);
    }
  }
  return a.matrix();
}

template <Scalar T>
Factorization<T> factored(const Device& device, Method method, const SparseMatrix<T>& a) {
  Factorization<T> factors(device, Analysis(method, a));
  factors.refactor(a);
  return factors;
}

TEST_SUITE_BEGIN("device");

TEST_CASE("faults that users met elsewhere") {
  on_each_device([](const Device& device) {
    for (const Method method : {Method::automatic, Method::lu, Method::qr}) {
      const SolveOptions options{.device = device.info().id, .method = method};
      const auto repeats = entries(2, 2, {{2, 2, 1}, {1, 1, 1}, {1, 2, 1}, {1, 1, 2}, {2, 2, 3}});
      check_close(solve(repeats, std::vector{5.0, 8.0}, options).x, {1, 2});
      const auto tiny_pivots = by_rows({{1e-20, 1, 0}, {1, 1e-20, 1}, {1, 1, 1e-20}});
      check_close(solve(tiny_pivots, std::vector{2.0, 4.0, 3.0}, options).x, {1, 2, 3});
    }

    Lu lu(device, by_rows({{2, 1}, {0, 4}}));
    const Vector<double> row_major(device, std::vector{4.0, 100.0, 8.0, 200.0});
    const Vector<double> x(device, 2);
    lu.solve(vector_view(device, row_major.data(), 2, 2), x);
    check_close(x.download(), {1, 2});

    const auto absent =
        entries(3, 3, {{1, 1, 2}, {2, 2, 2}, {3, 1, 1}, {3, 2, 1}}, Symmetry::symmetric);
    const auto [u, report] =
        solve(absent, std::vector{5.0, 7.0, 3.0}, {.device = device.info().id});
    check_close(u, {1, 2, 3});
    CHECK(report.status.inertia == Inertia{2, 1, 0});

    const auto lauchli = solve(by_rows({{1, 1}, {1e-9, 0}, {0, 1e-9}}),
                               std::vector{3.0, 1e-9, 2e-9}, {.device = device.info().id});
    check_close(lauchli.x, {1, 2}, 1e-6);
    CHECK(lauchli.report.status.rank == 2);
  });
}

TEST_CASE("the automatic method goes by the values") {
  on_each_device([](const Device& device) {
    const auto chosen = [&]<Scalar T>(const SparseMatrix<T>& a) {
      return solve(a, std::vector<T>(a.rows(), 1), {.device = device.info().id}).report.method;
    };
    const Complex i(0, 1);
    CHECK(chosen(by_rows({{2, 1}, {1, 2}})) == Method::cholesky);
    CHECK(chosen(by_rows({{1, 2}, {2, 1}})) == Method::ldlt);
    CHECK(chosen(by_rows({{-2, 1}, {1, -2}})) == Method::ldlt);
    CHECK(chosen(by_rows({{2, 1}, {0, 2}})) == Method::lu);
    CHECK(chosen(entries(2, 2, {{2, 1, 1}}, Symmetry::skew_symmetric)) == Method::lu);
    CHECK(chosen(by_rows({{1, 2}})) == Method::qr);
    CHECK(chosen(by_rows<Complex>({{2, i}, {-i, 2}})) == Method::cholesky);
    CHECK(chosen(by_rows<Complex>({{2, i}, {i, 2}})) == Method::ldlt);
    CHECK(chosen(by_rows<Complex>({{2, i}, {1, 2}})) == Method::lu);
    check_contains(failure<InvalidArgument>([&] { Ldlt(device, by_rows({{2, 1}, {3, 2}})); }),
                   "use lu");
    check_contains(failure<InvalidArgument>([&] { Lu(device, by_rows({{1, 2}})); }), "square");
    check_contains(
        failure<InvalidArgument>([&] { Lu<double>(device, Analysis(Method::qr, by_rows({{1}}))); }),
        "for qr");
  });
}

TEST_CASE("least squares and minimum norm, in one call or two") {
  on_each_device([](const Device& device) {
    const auto line = by_rows({{1, 0}, {1, 1}, {1, 2}});
    const auto [x, report] = solve(line, std::vector{6.0, 0.0, 0.0}, {.device = device.info().id});
    check_close(x, {5, -3});
    CHECK(report.accuracy.residual_norm == doctest::Approx(2));
    CHECK(report.accuracy.least_squares_error.value_or(1) < 1e-15);
    Qr qr(device, line);
    CHECK(solution(qr, {6, 0, 0}) == x);

    Qr wide(device, by_rows({{1, 1, 1}, {0, 1, 2}}));
    check_close(solution(wide, {6, 8}), {1, 2, 3});
    Qr dependent_rows(device, by_rows({{1, 1, 0}, {2, 2, 0}}));
    CHECK(dependent_rows.status().rank == 1);
    check_close(solution(dependent_rows, {0, 5}), {1, 1, 0});
  });
}

TEST_CASE("QR finds a dependence that no small pivot shows") {
  // Ones on the diagonal and -1 above it: all pivots are 1, yet the least singular value is 2^-n.
  constexpr Index n = 90;
  Triplets<double> a{n + 1, n};
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i <= j; ++i) a.add(i, j, i == j ? 1 : -1);
  }
  const std::vector<double> b = Random(3).values<double>(n + 1);
  on_each_device([&](const Device& device) {
    const auto [x, report] =
        solve(a.matrix(), b, {.device = device.info().id, .ordering = Ordering::none});
    CHECK(report.status.rank == n - 1);
    CHECK(report.accuracy.solution_norm < 10);
    CHECK(errors_of(a.matrix(), x, b).least_squares < 1e-14);
  });
}

TEST_CASE("NaN and Inf are refused with their position") {
  on_each_device([](const Device& device) {
    for (const double bad : {not_a_number<double>, HUGE_VAL}) {
      for (const Method method : {Method::automatic, Method::lu, Method::qr}) {
        const SolveOptions options{.device = device.info().id, .method = method};
        check_contains(failure<InvalidArgument>([&] {
                         solve(entries(2, 2, {{2, 1, 1}, {1, 2, bad}}), std::vector{1.0, 1.0},
                               options);
                       }),
                       "row 1, column 2");
      }
      check_contains(
          failure<InvalidArgument>([&] { Qr(device, entries(2, 3, {{2, 1, 1}, {1, 3, bad}})); }),
          "row 1, column 3");
    }
  });
}

TEST_CASE("determinant, condition number, pivot order and memory") {
  const Complex i(0, 1);
  on_each_device([&](const Device& device) {
    const auto check_determinant = [&](Method method, const SparseMatrix<Complex>& a,
                                       Complex expected) {
      const auto [log_modulus, sign] = factored(device, method, a).log_determinant();
      check_close<Complex>({sign * std::exp(log_modulus)}, {expected}, 1e-13);
    };
    for (const Method method : {Method::cholesky, Method::ldlt, Method::lu, Method::qr}) {
      check_determinant(method, by_rows<Complex>({{4, i, 0}, {-i, 3, 1}, {0, 1, 2}}), 18);
      const double estimate =
          factored(device, method, by_rows({{1, 0.999}, {0.999, 1}})).condition();
      CHECK(estimate == doctest::Approx(1999));
      if (method == Method::cholesky) continue;
      check_determinant(method, by_rows<Complex>({{0, 2, 0}, {2, 0, 1}, {0, 1, 5}}), -20);
      check_determinant(method, by_rows<Complex>({{0, 1. + i}, {1. + i, 3}}), -2. * i);
      if (method != Method::ldlt)
        check_determinant(method, by_rows<Complex>({{0, 0, 2. * i}, {3e4, 0, 1}, {1, 1e-4, 7}}),
                          6. * i);
    }

    const auto antidiagonal = entries(3, 3, {{1, 3, 1}, {2, 2, 2}, {3, 1, 3}});
    for (const Method method : {Method::lu, Method::qr}) {
      const PivotOrder order = factored(device, method, antidiagonal).pivot_order();
      for (int k = 0; k < 3; ++k) CHECK(order.rows[k] + order.columns[k] == 4);
    }

    const auto cube = laplacian<double>(grid(20, 20, 20), 6);
    for (const Method method : {Method::cholesky, Method::ldlt, Method::lu, Method::qr}) {
      const Analysis analysis(method, cube);
      CHECK(analysis.memory<double>(device) > 8 * analysis.factor_entries());
      CHECK(analysis.memory<double>(device) < 300 * analysis.factor_entries());
      CHECK(analysis.memory<float>(device) < analysis.memory<double>(device));
    }
  });
}

TEST_CASE("LU and QR agree on the sign of a determinant that takes many exchanges") {
  Random random(1);
  on_each_device([&](const Device& device) {
    for (int trial = 0; trial < 10; ++trial) {
      const SparseMatrix<double> a =
          unsymmetric<double>(random_graph(200, 400, random), random).matrix();
      Factorization<double> unmatched(device, Analysis(Method::lu, a.pattern()));
      unmatched.refactor(a);
      const LogDeterminant<double> expected = Qr(device, a).log_determinant();
      for (const auto& [log_modulus, sign] :
           {unmatched.log_determinant(), Lu(device, a).log_determinant()}) {
        CHECK(sign == expected.sign);
        CHECK(log_modulus == doctest::Approx(expected.log_modulus));
      }
    }
  });
}

TEST_CASE("refactor recovers from values that spoil the old pivots and scaling") {
  Random random(2);
  const Edges edges = grid(24, 24);
  Triplets<double> first = unsymmetric<double>(edges, random, false);
  Triplets<double> second = unsymmetric<double>(edges, random);
  const auto scales = random.values<double>(2 * edges.vertices);
  for (std::size_t e = 0; e < second.values.size(); ++e) {
    second.values[e] *=
        std::pow(1e15, scales[second.row[e]] + scales[edges.vertices + second.column[e]]);
  }
  // One pattern that holds both, with zeros where only the other has an entry.
  Triplets<double> both = first;
  for (std::size_t e = 0; e < second.values.size(); ++e)
    both.add(second.row[e], second.column[e], 0);
  second.values.insert(second.values.begin(), first.values.size(), 0);
  const SparseMatrix<double> spoiled(both.matrix().pattern(), second.values);
  const std::vector<double> b = random.values<double>(edges.vertices);
  on_each_device([&](const Device& device) {
    for (const Method method : {Method::lu, Method::qr}) {
      Factorization<double> factors = factored(device, method, both.matrix());
      factors.refactor(spoiled);
      CHECK(backward_error(spoiled, solution(factors, b), b) < 1e-14);
      CHECK(factors.status().replans == 1);
      CHECK(factors.status().rank == edges.vertices);
      factors.refactor(spoiled);
      CHECK(factors.status().replans == 0);
    }
  });
}

TEST_CASE("a cascade of delays makes a new plan, which refactor keeps, unless the plan is fixed" *
          doctest::skip(is_sanitized())) {
  // A path whose first vertices are joined only by tiny entries to their neighbours, and by far
  // larger ones to its last vertex. Those find no pivot, and ride up through every front.
  constexpr Index n = 6000;
  constexpr Index weak = 300;
  Triplets<double> a{n, n};
  for (Index v = 0; v + 1 < n; ++v) {
    a.add(v, v, v < weak ? 1e-4 : 1);
    a.add(n - 1, v, v < weak ? 1 : 0);
    a.add(v + 1, v, 1e-6);
  }
  const SparseMatrix<double> matrix = a.matrix(Symmetry::symmetric);
  const std::vector b(n, 1.0);
  on_each_device([&](const Device& device) {
    for (const Method method : {Method::ldlt, Method::lu}) {
      const Analysis analysis(method, matrix.pattern(), {Ordering::none});
      Factorization<double> factors(device, analysis, {.fixed_plan = true});
      CHECK(factors.try_refactor(matrix.values()).outcome == Outcome::plan_exceeded);
      check_contains(failure<NumericalError>([&] { factors.refactor(matrix); }), "fixed plan");
      factors.set_options({});
      factors.refactor(matrix);
      CHECK(factors.status().replans >= 1);
      CHECK(factors.status().replans <= 2);
      CHECK(backward_error(matrix, solution(factors, b), b) < 1e-14);
      factors.refactor(matrix);
      CHECK(factors.status().replans == 0);
    }
  });
}

TEST_CASE("fronts of many megabytes factor rightly again and again" *
          doctest::skip(is_sanitized())) {
  on_each_device([](const Device& device) {
    Random random(21);
    const Edges edges = grid(49, 47, 45);
    const std::vector<double> b = random.values<double>(edges.vertices);
    for (const Method method : {Method::cholesky, Method::ldlt, Method::lu}) {
      Factorization<double> factors(device, Analysis(method, dominant<double>(edges, random)),
                                    {.refinements = 0});
      for (int round = 0; round < 2; ++round) {
        const SparseMatrix<double> a = dominant<double>(edges, random);
        factors.refactor(a.values());
        CHECK(backward_error(a, solution(factors, b), b) < 1e-14);
      }
    }
  });
}

TEST_SUITE_END;

}  // namespace
}  // namespace carya::test
