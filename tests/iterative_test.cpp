// The iterative solvers: their operators, and every way in which they can end.
#include "support.hpp"

namespace carya::test {
namespace {

constexpr std::array methods{Method::cg, Method::bicgstab, Method::gmres, Method::minres};

void for_methods(const std::function<void(const Device&, Method)>& test) {
  on_each_device([&](const Device& device) {
    for (const Method method : methods) {
      INFO(std::string(to_string(method)));
      test(device, method);
    }
  });
}

template <Scalar T>
struct Poisson {
  SparseMatrix<T> a = laplacian<T>(grid(20, 17), 4);
  std::vector<T> b = Random(1).values<T>(a.rows());
  std::vector<T> x = std::vector<T>(b.size(), not_a_number<T>);

  [[nodiscard]] double residual() const { return relative_residual(a, x, b); }
};

Convergence attempt(const Device& device, Method method, const SparseMatrix<double>& a,
                    const std::vector<double>& b, std::vector<double>& x,
                    const IterationOptions& options = {}) {
  x.resize(b.size());
  return IterativeSolver(method, CsrMatrix(device, a)).try_solve(b, x, options);
}

TEST_SUITE_BEGIN("device");

TEST_CASE("the iterative methods reproduce the published solution") {
  const auto a = laplacian<double>(grid(20, 20, 20), 6);
  for_methods([&](const Device& device, Method method) {
    const auto [x, report] = solve(a, std::vector(8000, 1.0),
                                   {.device = device.info().id,
                                    .method = method,
                                    .preconditioning = Preconditioning::ic0,
                                    .iteration = {.tolerance = 1e-13}});
    check_close(std::vector{x[0], x[1], std::ranges::max(x)},
                {0.666997357463, 1.00066138159, 24.58019372584}, 1e-11);
    CHECK(report.accuracy.backward_error < 1e-13);
    CHECK(report.convergence.value().residual <= 1e-13);
  });
}

TEST_CASE("a matrix with five eigenvalues takes five iterations") {
  Triplets<Complex> a{200, 200};
  for (Index i = 0; i < 200; i += 2) {
    const auto centre = static_cast<double>(2 + i % 3 * 2);  // With 1, these give 1, 3, 5 and 7.
    for (const Index k : {i, i + 1}) a.add(k, k, i == 0 ? 10 : centre);
    a.add(i + 1, i, i == 0 ? Complex() : Complex(0.6, 0.8));
  }
  const std::vector<Complex> b = Random(1).values<Complex>(200);
  for_methods([&](const Device& device, Method method) {
    std::vector<Complex> x(200);
    CHECK(IterativeSolver(method, CsrMatrix(device, a.matrix(Symmetry::hermitian)))
              .solve(b, x)
              .iterations == 5);
  });
}

TEST_CASE_TEMPLATE("backends agree in their iterations", T, float, double, std::complex<float>,
                   Complex) {
  for_methods([](const Device& device, Method method) {
    for (const auto kind : {Preconditioning::jacobi, Preconditioning::ic0}) {
      const Poisson<T> p;
      const auto on = [&](const std::string& id) {
        return solve(p.a, p.b, {.device = id, .method = method, .preconditioning = kind});
      };
      const auto [expected, actual] = std::pair(on("cpu"), on(device.info().id));
      const std::vector<double>& history = actual.report.convergence.value().history;
      CHECK(history.at(5) == doctest::Approx(expected.report.convergence.value().history.at(5))
                                 .epsilon(1000 * epsilon<T>)
                                 .scale(0));
      check_close(actual.x, expected.x, std::same_as<Real<T>, float> ? 1e-2 : 1e-7);
    }
  });
}

TEST_CASE_TEMPLATE("the scale of A and b changes only that of x", T, float, double) {
  for_methods([](const Device& device, Method method) {
    for (const auto kind :
         {Preconditioning::none, Preconditioning::jacobi, Preconditioning::ilu0}) {
      const auto scaled = [&](int of_a, int of_b) {
        Poisson<T> p;
        for (T& value : p.a.values()) value = std::ldexp(value, of_a);
        for (T& value : p.b) value = std::ldexp(value, of_b);
        auto x =
            solve(p.a, p.b, {.device = device.info().id, .method = method, .preconditioning = kind})
                .x;
        for (T& value : x) value = std::ldexp(value, of_a - of_b);
        return x;
      };
      for (const auto& [of_a, of_b] : {std::pair(-100, 0), {100, 100}, {0, -100}})
        check_close(scaled(of_a, of_b), scaled(0, 0), std::same_as<T, float> ? 1e-2 : 1e-12);
    }
  });
}

TEST_CASE("a zero right-hand side, an exact guess and an empty system need no iteration") {
  for_methods([](const Device& device, Method method) {
    Poisson<double> p;
    IterativeSolver solver(method, CsrMatrix(device, p.a));
    const std::vector<double> zeros(p.b.size());
    CHECK(solver.solve(zeros, p.x, {.has_guess = true}).history == std::vector{0.0});
    CHECK(p.x == zeros);
    const Index from_zero = solver.solve(p.b, p.x, {.tolerance = 1e-6}).iterations;
    CHECK(solver.solve(p.b, p.x, {.tolerance = 1e-7, .has_guess = true}).iterations <
          from_zero / 2);
    const std::vector<double> found = p.x;
    CHECK(solver.solve(p.b, p.x, {.tolerance = 1e-7, .has_guess = true}).iterations == 0);
    CHECK(p.x == found);
    std::vector<double> x{1, 2};
    CHECK(attempt(device, method, entries(2, 2, {{1, 1, 2}, {2, 2, 3}}), {2, 6}, x,
                  {.tolerance = 0, .has_guess = true})
              .history == std::vector{0.0});
    CHECK(solve(entries(0, 0, {}), std::vector<double>(),
                {.device = device.info().id, .method = method})
              .x.empty());
  });
}

TEST_CASE("the callback sees every iteration, and stops the run where it asks") {
  for_methods([](const Device& device, Method method) {
    Poisson<double> p;
    IterativeSolver solver(method, CsrMatrix(device, p.a), std::nullopt, 10);
    std::vector<double> seen{1};
    IterationOptions options{.on_iteration = [&](Index iteration, double residual) {
      CHECK(iteration == std::ssize(seen));
      seen.push_back(residual);
      return iteration < 13;
    }};
    const Convergence stopped = solver.solve(p.b, p.x, options);
    CHECK(stopped.termination == Termination::stopped);
    CHECK(stopped.iterations == 13);
    check_close(stopped.history, seen, 1e-12);
    CHECK(stopped.residual == doctest::Approx(p.residual()));

    std::vector<double> limited(p.b.size());
    CHECK(solver.try_solve(p.b, limited, {.max_iterations = 13}).termination ==
          Termination::iteration_limit);
    CHECK(limited == p.x);
    seen = {1};
    options.lag = 3;
    CHECK(solver.solve(p.b, p.x, options).iterations <= 16);
  });
}

TEST_CASE("converged means the true residual, so a tolerance out of reach is stagnation") {
  for_methods([](const Device& device, Method method) {
    Poisson<float> p;
    IterativeSolver solver(method, CsrMatrix(device, p.a));
    for (const double tolerance : {1e-9, 0.0}) {
      const Convergence result = solver.try_solve(p.b, p.x, {.tolerance = tolerance});
      CHECK(result.termination == Termination::stagnation);
      CHECK(result.iterations < 2000);
      CHECK(p.residual() < 1e-5);
    }
    check_contains(failure<NotConverged>([&] { solver.solve(p.b, p.x, {.tolerance = 1e-9}); }),
                   "stagnation");
  });
}

TEST_CASE("a singular system without a solution never converges") {
  const auto a = neumann(grid(12, 9), 1);
  for_methods([&](const Device& device, Method method) {
    std::vector<double> x;
    std::vector<double> b = Random(1).values<double>(a.rows());
    CHECK(attempt(device, method, a, b, x, {.max_iterations = 600}).termination !=
          Termination::converged);
    CHECK(std::ranges::all_of(x, [](double value) { return std::isfinite(value); }));
    b[0] -= std::reduce(b.begin(), b.end());
    CHECK(attempt(device, method, a, b, x).termination == Termination::converged);
  });
}

TEST_CASE("breakdown, stagnation and NaN are told apart") {
  on_each_device([](const Device& device) {
    std::vector<double> x;
    const auto ending = [&](Method method, const SparseMatrix<double>& a,
                            const std::vector<double>& b) {
      return attempt(device, method, a, b, x).termination;
    };
    const auto exchange = entries(2, 2, {{1, 2, 1}, {2, 1, 1}});
    CHECK(ending(Method::cg, exchange, {1, 0}) == Termination::breakdown);
    CHECK(x == std::vector{0.0, 0.0});
    CHECK(ending(Method::bicgstab, exchange, {1, 0}) == Termination::breakdown);
    CHECK(ending(Method::cg, laplacian<double>(grid(9, 9), 1), Random(1).values<double>(81)) ==
          Termination::breakdown);
    for (const Method method : {Method::gmres, Method::minres}) {
      CHECK(ending(method, exchange, {1, 0}) == Termination::converged);
      CHECK(x == std::vector{0.0, 1.0});
      CHECK(ending(method, entries(2, 2, {{1, 1, 1}}), {0, 1}) == Termination::breakdown);
    }
    Triplets<double> shift{40, 40};
    for (Index i = 0; i < 40; ++i) shift.add((i + 1) % 40, i, 1);
    std::vector<double> first(40);
    first[0] = 1;
    CHECK(ending(Method::gmres, shift.matrix(), first) == Termination::stagnation);
    CHECK(IterativeSolver(Method::gmres, CsrMatrix(device, shift.matrix()), std::nullopt, 40)
              .solve(first, x)
              .iterations == 40);
    for (const Method method : methods) {
      CHECK(ending(method, exchange, {1, NAN}) == Termination::not_finite);
      CHECK(ending(method, entries(2, 2, {{1, 1, 1}, {2, 2, INFINITY}}), {1, 1}) ==
            Termination::not_finite);
      CHECK(x == std::vector{0.0, 0.0});
    }
  });
}

TEST_CASE_TEMPLATE("every kind of operator gives the matrix's iterations", T, float, Complex) {
  for_methods([](const Device& device, Method method) {
    Poisson<T> p;
    const Index n = p.a.rows();
    const CsrMatrix csr(device, p.a);
    const std::vector<double> expected = IterativeSolver(method, csr).solve(p.b, p.x).history;
    std::vector<T> triangle(n * n);
    for_entries(p.a, [&](Index i, Index j, T value) {
      triangle[i + j * n] = i >= j ? value : not_a_number<T>;
    });
    const Matrix<T> dense(device, n, n, triangle);
    const auto on_device = [&](const View<const T>& x, const View<T>& y) { spmv(1, csr, x, 0, y); };
    const auto waiting = [&](const View<const T>& x, const View<T>& y) {
      on_device(x, y);
      device.synchronize();
    };
    const auto on_host = [&](std::span<const T> x, std::span<T> y) {
      std::ranges::fill(y, 0);
      for_entries(p.a, [&](Index i, Index j, T value) { y[i] += value * x[j]; });
    };
    for (const Operator<T>& a : {Operator<T>(lower(dense)), Operator<T>(device, n, on_device),
                                 Operator<T>(device, n, on_device, Replay::allowed),
                                 Operator<T>(device, n, waiting, Replay::allowed),
                                 Operator<T>::on_host(device, n, on_host)}) {
      const Convergence result = IterativeSolver(method, a).solve(p.b, p.x);
      CHECK(result.history.at(8) == doctest::Approx(expected.at(8)).epsilon(1e-3).scale(0));
      CHECK(result.iterations < std::ssize(expected) * 5 / 4);
      CHECK(p.residual() < (std::same_as<T, float> ? 1.1e-5 : 1.1e-10));
    }
  });
}

TEST_CASE("an older factorization, or one in single precision, preconditions") {
  for_methods([](const Device& device, Method method) {
    Poisson<double> p;
    Cholesky<float> single(device, laplacian<float>(grid(20, 17), 4));
    CHECK(IterativeSolver(method, CsrMatrix(device, p.a), single).solve(p.b, p.x).iterations <= 3);
    CHECK(p.residual() <= 1e-10);
    for (const Method direct : {Method::cholesky, Method::ldlt, Method::lu, Method::qr}) {
      const auto old = laplacian<double>(grid(20, 17), 5);
      Factorization<double> factors(device, Analysis(direct, old));
      factors.refactor(old);
      IterativeSolver solver(method, CsrMatrix(device, p.a), factors);
      CHECK(solver.solve(p.b, p.x).iterations > 10);
      CHECK(p.residual() <= 1e-10);
      factors.refactor(p.a);
      CHECK(solver.solve(p.b, p.x).iterations == 1);
    }
  });
}

TEST_CASE("GMRES takes a preconditioner that changes, and survives one that throws") {
  on_each_device([](const Device& device) {
    Poisson<double> p;
    const CsrMatrix a(device, p.a);
    IterativeSolver inner(Method::cg, a);
    Index calls = 0;
    IterativeSolver outer(
        Method::gmres, a, Operator<double>(device, a.rows(), [&](const auto& r, const auto& z) {
          if (++calls == 3) throw std::runtime_error("the caller's own");
          CHECK(inner.try_solve(r, z, {.max_iterations = 4 + calls % 5}).residual < 2);
        }));
    check_contains(failure<std::runtime_error>([&] { outer.solve(p.b, p.x); }), "the caller's own");
    const Index iterations = outer.solve(p.b, p.x).iterations;
    CHECK(iterations < 25);
    CHECK(calls == 3 + iterations);
    CHECK(p.residual() <= 1e-10);
  });
}

TEST_CASE("a solver follows new values, and takes strided vectors") {
  for_methods([](const Device& device, Method method) {
    Poisson<double> p;
    CsrMatrix a(device, p.a);
    Preconditioner m(Preconditioning::ilu0, a);
    IterativeSolver solver(method, a, m);
    const Vector<double> room(device, 3 * a.rows());
    const View<double> b = vector_view(device, room.data(), a.rows(), -3);
    const View<double> x = vector_view(device, room.data() + 1, a.rows(), 3);
    b.upload(p.b);
    for (const double diagonal : {4.0, 4.0, 4.0, 4.5, 1e6}) {
      p.a = laplacian<double>(grid(20, 17), diagonal);
      a.set_values(p.a.values());
      m.refresh();
      CHECK((solver.solve(b, x).iterations <= 2) == (diagonal == 1e6));
      x.download(p.x);
      CHECK(p.residual() <= 1e-10);
    }
  });
}

TEST_CASE("misuse of an iterative solver is an error") {
  on_each_device([](const Device& device) {
    Poisson<double> p;
    const CsrMatrix a(device, p.a);
    const CsrMatrix small(device, entries(1, 1, {{1, 1, 1}}));
    IterativeSolver solver(Method::cg, a);
    const auto refuses = [](const std::string& cause, const std::function<void()>& work) {
      check_contains(failure<InvalidArgument>(work), cause);
    };
    refuses("no iterative", [&] { IterativeSolver(Method::lu, a); });
    refuses("no analysis", [&] { Analysis(Method::cg, p.a); });
    refuses("square",
            [&] { IterativeSolver(Method::gmres, CsrMatrix(device, entries(2, 3, {}))); });
    refuses("restart", [&] { IterativeSolver(Method::gmres, a, std::nullopt, 0); });
    refuses("preconditioner has 1", [&] { IterativeSolver(Method::cg, a, small); });
    refuses("another Device",
            [&] { IterativeSolver(Method::cg, a, CsrMatrix(Device::open("cpu"), p.a)); });
    refuses("340 rows", [&] { solver.solve(std::span(p.b).first(3), p.x); });
    refuses("same memory", [&] { solver.solve(p.x, p.x); });
    refuses("tolerance is nan", [&] { solver.solve(p.b, p.x, {.tolerance = NAN}); });
    const SolveOptions options{.device = device.info().id, .method = Method::cg};
    refuses("not symmetric", [&] {
      solve(entries(2, 2, {{1, 1, 1}, {2, 2, 1}, {2, 1, 1}}), std::vector{1.0, 1.0}, options);
    });
    refuses("row 2 of the matrix holds NaN", [&] {
      solve(entries(2, 2, {{1, 1, 1}, {2, 2, NAN}}), std::vector{1.0, 1.0}, options);
    });
    refuses("NaN or Inf at row 1",
            [&] { solve(entries(1, 1, {{1, 1, 1}}), std::vector<double>{NAN}, options); });
  });
}

TEST_SUITE_END;

}  // namespace
}  // namespace carya::test
