// Sparse Cholesky through the public interface: known answers, every form of input, and refusals.
#include "support.hpp"

namespace carya::test {
namespace {

TEST_SUITE_BEGIN("device");

TEST_CASE("the published solution of the 20 x 20 x 20 Laplacian") {
  const auto a = laplacian<double>(grid(20, 20, 20), 6);
  on_each_device([&](const Device& device) {
    for (const Ordering ordering :
         {Ordering::automatic, Ordering::none, Ordering::rcm, Ordering::amd, Ordering::nd}) {
      const auto [x, report] =
          solve(a, std::vector(8000, 1.0), {.device = device.info().id, .ordering = ordering});
      CHECK(std::abs(x[0] - 0.666997357463) <= 0.5e-12);
      CHECK(std::abs(x[1] - 1.00066138159) <= 0.5e-11);
      CHECK(std::abs(std::ranges::max(x) - 24.58019372584) <= 0.5e-11);
      CHECK(report.device == device.info().id);
      CHECK(report.accuracy.matrix_norm == 12);
    }
  });
}

TEST_CASE("known small systems") {
  on_each_device([](const Device& device) {
    const SolveOptions options{.device = device.info().id};
    const auto triangle = entries(2, 2, {{1, 1, 2}, {2, 1, 1}, {2, 2, 3}}, Symmetry::symmetric);
    CHECK(triangle.pattern().entries() == 4);
    check_close(solve(triangle, std::vector{4.0, 7.0}, options).x, {1, 2});

    const auto repeats =
        entries(2, 2, {{2, 2, 1}, {1, 1, 1}, {1, 2, 1}, {1, 1, 2}, {2, 2, 3}}, Symmetry::symmetric);
    check_close(solve(repeats, std::vector{5.0, 9.0}, options).x, {1, 2});

    const auto real = entries(2, 2, {{1, 1, 3}, {1, 2, 1}, {2, 1, 1}, {2, 2, 2}});
    check_close(solve(real, std::vector<Complex>{{3, 1}, {1, 2}}, options).x, {1, {0, 1}});

    const auto upper =
        entries<Complex>(2, 2, {{1, 1, 2}, {1, 2, {1, -1}}, {2, 2, 3}}, Symmetry::hermitian);
    check_close(solve(upper, std::vector<Complex>{{3, 1}, {1, 4}}, options).x, {1, {0, 1}});

    CHECK(solve(entries(0, 0, {}), std::vector<double>(), options).x.empty());
    CHECK(solve(real, std::vector{0.0, 0.0}, options).x == std::vector{0.0, 0.0});
    CHECK(solve(real, HostMatrix<double>{2, 0, {}}, options).x.columns == 0);
  });
}

TEST_CASE("refactor takes new values in the caller's order, from any storage") {
  using Wide = std::vector<std::int64_t>;
  const std::vector start{0, 1, 3, 5};
  const std::vector index{0, 1, 0, 2, 1};
  struct Form {
    SparsePattern pattern;
    std::vector<double> first, second;
  };
  const std::vector<double> first{4, 3, 1, 2, 1};
  const std::vector<double> second{5, 6, -2, 4, 3};
  const std::vector<Form> forms{
      {SparsePattern::csr(3, 3, start, index, {Symmetry::symmetric}), first, second},
      {SparsePattern::csc(3, 3, Wide{1, 2, 4, 6}, Wide{1, 2, 1, 3, 2}, {Symmetry::hermitian, 1}),
       first, second},
      {SparsePattern::coo(3, 3, Wide{0, 1, 1, 2, 1}, std::vector{0, 1, 0, 2, 2},
                          {Symmetry::symmetric}),
       first, second},
      {SparsePattern::csr(3, 3, std::vector{0, 2, 5, 7}, std::vector{0, 1, 0, 1, 2, 1, 2}),
       {4, 1, 1, 3, 1, 1, 2},
       {5, -2, -2, 6, 3, 3, 4}},
      {SparsePattern::csc(3, 3, std::vector{0, 2, 5, 7}, std::vector{0, 1, 0, 1, 2, 1, 2},
                          {Symmetry::symmetric}),
       {4, 1, 1, 3, 1, 1, 2},
       {5, -2, -2, 6, 3, 3, 4}}};
  on_each_device([&](const Device& device) {
    for (const Form& form : forms) {
      Cholesky cholesky(device, SparseMatrix(form.pattern, form.first));
      check_close(solution(cholesky, {6, 10, 8}), {1, 2, 3});
      cholesky.refactor(form.second);
      check_close(solution(cholesky, {1, 19, 18}), {1, 2, 3});
      cholesky.refactor(Vector<double>(device, form.first));
      check_close(solution(cholesky, {6, 10, 8}), {1, 2, 3});
    }
  });
}

TEST_CASE("right-hand sides may be strided, padded, or the solution's own memory") {
  on_each_device([](const Device& device) {
    Cholesky cholesky(device,
                      entries(2, 2, {{1, 1, 2}, {2, 1, 1}, {2, 2, 3}}, Symmetry::symmetric));
    const Vector<double> memory(device, std::vector{4.0, 100.0, 7.0, 200.0});
    cholesky.solve(vector_view(device, memory.data(), 2, 2),
                   vector_view(device, memory.data() + 1, 2, -2));
    check_close(memory.download(), {4, 2, 7, 1});
    const Matrix<double> padded(device, 3, 2, std::vector{4.0, 7.0, -1.0, 2.0, 1.0, -1.0});
    cholesky.solve(padded.block(0, 0, 2, 2), padded.block(0, 0, 2, 2));
    check_close(padded.download(), {1, 2, -1, 1, 0, -1});
  });
}

TEST_CASE_TEMPLATE("the scale of A changes only the scale of x", T, float, double, Complex) {
  Random random(1);
  const auto a = dominant<T>(grid(30, 30), random);
  const std::vector<T> b = random.values<T>(a.rows() * 40);
  on_each_device([&](const Device& device) {
    Cholesky cholesky(device, a);
    const std::vector<T> expected = solution(cholesky, b);
    CHECK(backward_error(a, expected, b) <= 20 * epsilon<T>);
    for (const Real<T> scale : {Real<T>(1e-30), Real<T>(1e30)}) {
      SparseMatrix<T> scaled = a;
      for (T& value : scaled.values()) value *= scale;
      cholesky.refactor(scaled);
      std::vector<T> x = solution(cholesky, b);
      for (T& value : x) value *= scale;
      check_close(x, expected, 200 * epsilon<T>);
    }
  });
}

TEST_CASE("triangles that differ by rounding are accepted, and solved as given") {
  const auto a = entries(2, 2, {{1, 1, 2}, {2, 1, 1}, {1, 2, 1 + 1e-14}, {2, 2, 3}});
  on_each_device([&](const Device& device) {
    Cholesky cholesky(device, a);
    CHECK(backward_error(a, solution(cholesky, {4, 7}), {4, 7}) <= 16 * epsilon<double>);
  });
}

TEST_CASE("what Cholesky cannot take is named in the caller's numbering") {
  on_each_device([](const Device& device) {
    const auto factor = [&](const auto& a) { return [&device, a] { Cholesky(device, a); }; };
    const double nan = not_a_number<double>;
    check_contains(
        failure<NotPositiveDefinite>(factor(entries(3, 3, {{1, 1, 2}, {2, 2, -1}, {3, 3, 1}}))),
        "row 2 ");
    check_contains(failure<NotPositiveDefinite>(factor(entries(
                       3, 3, {{1, 1, 2}, {2, 2, 2}, {3, 1, 1}, {3, 2, 1}}, Symmetry::symmetric))),
                   "row 3 ");
    const auto refused = failure<InvalidArgument>;
    check_contains(refused(factor(entries(2, 2, {{1, 1, 2}, {2, 1, 1}, {2, 2, 3}}))),
                   "declare the symmetry");
    check_contains(refused(factor(entries(2, 2, {{1, 1, 2}, {2, 1, 1}, {1, 2, 1.001}, {2, 2, 3}},
                                          Symmetry::symmetric))),
                   "1.001");
    check_contains(refused(factor(entries<Complex>(1, 1, {{1, 1, {2, 1}}}))), "not real");
    check_contains(refused(factor(entries<Complex>(2, 2, {{1, 1, 2}, {2, 1, {0, 1}}, {2, 2, 3}},
                                                   Symmetry::symmetric))),
                   "not Hermitian");
    check_contains(
        refused(factor(entries(2, 2, {{1, 1, 2}, {2, 1, nan}, {2, 2, 3}}, Symmetry::symmetric))),
        "row 2, column 1");
    check_contains(refused(factor(entries(2, 3, {}))), "square");
  });
}

TEST_CASE("misuse of a factorization is an error that leaves x alone") {
  on_each_device([](const Device& device) {
    const auto refused = failure<InvalidArgument>;
    Cholesky cholesky(device, entries(2, 2, {{1, 1, 2}, {2, 2, 1e-300}}));
    std::vector x{8.0, 9.0};
    check_contains(refused([&] { cholesky.solve(std::vector{1.0, not_a_number<double>}, x); }),
                   "row 2, column 1");
    check_contains(refused([&] { cholesky.solve(std::vector{1.0, 2.0, 3.0}, x); }),
                   "whole columns");
    CHECK_THROWS_AS(cholesky.solve(std::vector{1.0, 1e300}, x), NumericalError);
    check_contains(refused([&] { cholesky.refactor(entries(2, 2, {{2, 2, 2}, {1, 1, 1}})); }),
                   "same order");
    check_contains(refused([&] { cholesky.refactor(std::vector{1.0}); }), "2 indices");
    CHECK_THROWS_AS(cholesky.refactor(std::vector{1.0, -1.0}), NotPositiveDefinite);
    check_contains(refused([&] { cholesky.solve(x, x); }), "no factors");
    CHECK(x == std::vector{8.0, 9.0});
  });
}

TEST_SUITE_END;

}  // namespace
}  // namespace carya::test
