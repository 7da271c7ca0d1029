// What CsrMatrix and the preconditioners do with matrices that are bad or awkward.
#include "support.hpp"

namespace carya::test {
namespace {

std::vector<double> applied(const Device& device, Preconditioning kind,
                            const SparseMatrix<double>& a, const std::vector<double>& r) {
  const Vector<double> z(device, r);
  Preconditioner(kind, CsrMatrix(device, a)).apply(z, z);
  return z.download();
}

template <class Expected>
Index failed_row(const Device& device, Preconditioning kind, const SparseMatrix<double>& a) {
  try {
    Preconditioner(kind, CsrMatrix(device, a));
  } catch (const Expected& error) {
    check_contains(error.what(), "row " + std::to_string(error.row()));
    return error.row();
  }
  return -1;
}

TEST_SUITE_BEGIN("device");

TEST_CASE("bad CSR arrays and operands are refused") {
  on_each_device([](const Device& device) {
    using Ints = std::vector<std::int32_t>;
    const auto refusal = [&](const Ints& start, const Ints& column, Index values = 3) {
      return failure<InvalidArgument>([&] {
        CsrMatrix<double>(2, 3, Vector<std::int32_t>(device, start),
                          Vector<std::int32_t>(device, column),
                          Vector<double>(device, std::vector<double>(values)));
      });
    };
    check_contains(refusal({0, 1, 3}, {2, 0, 1}), "nothing");
    check_contains(refusal({0, 3}, {0, 1, 2}), "row_start must be 3 x 1");
    check_contains(refusal({1, 2, 4}, {1, 1, 2}), "from 1 to 4");
    check_contains(refusal({0, 1, 3}, {0, 1, 2}, 2), "values must be 3 x 1");
    for (const Ints& column : {Ints{0, 2, 1}, Ints{0, 1, 1}, Ints{0, 1, 3}, Ints{0, -1, 1}})
      check_contains(refusal({0, 1, 3}, column), "row 1 ");
    for (const std::int32_t middle : {-5, 1 << 30})
      check_contains(refusal({0, middle, 3}, {0, 1, 2}), "row 0 ");

    const CsrMatrix a(device, entries(2, 2, {{1, 1, 1}}));
    const Vector<double> x(device, 2);
    check_contains(failure<InvalidArgument>([&] { spmv(1, a, x, 0, x); }), "same memory");
    check_contains(failure<InvalidArgument>([&] { spmv(1, a, x, 0, Vector<double>(device, 3)); }),
                   "y is 3 x 1");
    check_contains(
        failure<InvalidArgument>([&] { spmv(1, a, Vector<double>(Device::open("cpu"), 2), 0, x); }),
        "another Device");
  });
}

TEST_CASE("a zero or absent diagonal entry is handled or named") {
  on_each_device([](const Device& device) {
    const auto saddle =
        entries(3, 3, {{1, 1, 2}, {2, 2, 2}, {3, 1, 1}, {3, 2, -4}}, Symmetry::symmetric);
    check_close(applied(device, Preconditioning::jacobi, saddle, {2, 4, 12}), {1, 2, 3});
    check_close(applied(device, Preconditioning::ilu0, saddle, {5, -8, -7}), {1, 2, 3});
    CHECK(failed_row<NotPositiveDefinite>(device, Preconditioning::ic0, saddle) == 3);
    check_close(solve(saddle, std::vector{5.0, -8.0, -7.0},
                      {.device = device.info().id, .method = Method::minres})
                    .x,
                {1, 2, 3});

    CHECK(failed_row<PivotError>(device, Preconditioning::ilu0,
                                 entries(2, 2, {{1, 2, 1}, {2, 1, 1}})) == 1);
    CHECK(failed_row<PivotError>(
              device, Preconditioning::ilu0,
              entries(2, 2, {{1, 1, 0.1}, {1, 2, 0.3}, {2, 1, 0.7}, {2, 2, 2.1}})) == 2);
    for (const auto kind : {Preconditioning::jacobi, Preconditioning::ilu0, Preconditioning::ic0})
      CHECK(failed_row<SingularMatrix>(device, kind,
                                       entries(3, 3, {{1, 1, 1}, {2, 2, 0}, {3, 3, 1}})) == 2);
  });
}

TEST_CASE("IC(0) enlarges the diagonal where a positive definite matrix needs it") {
  // Its eigenvalues are 3 +- 2 sqrt(2), and its last incomplete pivot is -5.
  const auto a = entries(
      4, 4,
      {{1, 1, 3}, {2, 2, 3}, {3, 3, 3}, {4, 4, 3}, {2, 1, -2}, {3, 2, -2}, {4, 3, -2}, {4, 1, 2}},
      Symmetry::symmetric);
  on_each_device([&](const Device& device) {
    CsrMatrix matrix(device, a);
    Preconditioner m(Preconditioning::ic0, matrix);
    CHECK(m.shift() == doctest::Approx(0.256));
    IterativeSolver solver(Method::cg, matrix, m);
    const std::vector<double> b{7, -2, -3, 8};
    std::vector<double> x(4);
    solver.solve(b, x);
    check_close(x, {1, 2, 3, 4}, 1e-12);

    matrix.set_values(std::vector<double>{3, 3, 3, 3, -2, -2, -2, 200});
    CHECK_THROWS_AS(m.refresh(), NotPositiveDefinite);
    check_contains(failure<InvalidArgument>([&] { solver.solve(b, x); }), "refresh failed");
    matrix.set_values(std::vector<double>{3, 3, 3, 3, -1, -1, -1, -1});
    m.refresh();
    CHECK(m.shift() == 0);
    matrix.set_values(std::vector<double>{-3, -3, -3, -3, 2, 2, 2, -2});
    m.refresh();
    CHECK(m.shift() == doctest::Approx(0.256));
    solver.solve(b, x);
    check_close(x, {-1, -2, -3, -4}, 1e-12);
    check_contains(failure<InvalidArgument>([&] {
                     applied(device, Preconditioning::ic0,
                             entries(2, 2, {{1, 1, 2}, {2, 2, 2}, {2, 1, 1}}), {1, 1});
                   }),
                   "not symmetric");
  });
}

TEST_SUITE_END;

}  // namespace
}  // namespace carya::test
