// The conformance checks in full, and each device directly against the CPU.
#include "checks.hpp"
#include "support.hpp"

namespace carya::test {
namespace {

TEST_SUITE_BEGIN("device");

TEST_CASE("conformance") {
  on_each_device([](const Device& device) {
    for (const Check& check : all_checks()) {
      INFO(check.name);
      REQUIRE(check.applies_to(device));
      CHECK_NOTHROW(check.run(device, is_sanitized() ? Depth::brief : Depth::full));
    }
  });
}

TEST_CASE_TEMPLATE("backends agree", T, float, double, std::complex<float>, Complex) {
  constexpr Index n = 1500;
  Random random(1);
  const std::vector<T> dense = random.values<T>(n * n);
  const auto sparse = dominant<T>(grid(15, 10, 10), random, 1);
  const std::vector<T> b = random.values<T>(n);
  const auto results = [&](const Device& device) {
    const Vector<T> y(device, n);
    hemv(T{1} / T{n}, upper(Matrix<T>(device, n, n, dense)), Vector<T>(device, b), 0, y);
    Cholesky<T> cholesky(device, sparse);
    return std::pair(y.download(), solution(cholesky, b));
  };
  const auto expected = results(Device::open("cpu"));
  on_each_device([&](const Device& device) {
    const auto actual = results(device);
    check_close(actual.first, expected.first, epsilon<T>);
    check_close(actual.second, expected.second, 16 * epsilon<T>);
  });
}

TEST_CASE_TEMPLATE("backends agree within what the condition number allows", T, float, double,
                   std::complex<float>, Complex) {
  Random random(2);
  const Edges edges = grid(12, 11, 10);
  const SparseMatrix<T> general = unsymmetric<T>(edges, random).matrix();
  const SparseMatrix<T> indefinite =
      saddle_point<T>(edges, 400, random).matrix(Symmetry::hermitian);
  for (const Method method : {Method::ldlt, Method::lu, Method::qr}) {
    const SparseMatrix<T>& a = method == Method::ldlt ? indefinite : general;
    const std::vector<T> b = random.values<T>(a.rows());
    const auto expected =
        solve(a, b, {.device = "cpu", .method = method, .estimate_condition = true});
    on_each_device([&](const Device& device) {
      const auto actual = solve(a, b, {.device = device.info().id, .method = method});
      check_close(actual.x, expected.x, 16 * expected.report.condition * epsilon<T>);
      CHECK(actual.report.status.inertia == expected.report.status.inertia);
    });
  }
}

TEST_SUITE_END;

}  // namespace
}  // namespace carya::test
