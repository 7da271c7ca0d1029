// The dense kernels beyond conformance: known values, special values and misuse.
#include <numeric>

#include "support.hpp"

namespace carya::test {
namespace {

TEST_SUITE_BEGIN("device");

TEST_CASE("beta = 0 overwrites NaN") {
  on_each_device([](const Device& device) {
    const Complex nan = not_a_number<Complex>;
    const Matrix<Complex> a(device, 2, 2, std::vector<Complex>{2, {1, 1}, nan, 3});
    const Vector<Complex> x(device, std::vector<Complex>{1, {0, 1}});
    const Vector<Complex> y(device, std::vector{nan, nan});
    hemv(1, lower(a), x, 0, y);
    CHECK(y.download() == std::vector<Complex>{{3, 1}, {1, 4}});
    symv(1, lower(a), x, 0, y);
    CHECK(y.download() == std::vector<Complex>{{1, 1}, {1, 4}});
  });
}

TEST_CASE("an infinite x gives infinity, not NaN") {
  on_each_device([](const Device& device) {
    const double infinity = std::numeric_limits<double>::infinity();
    for (const Index n : {21, 1101}) {
      const Matrix<double> a(device, n, n, std::vector(n * n, 1.0));
      std::vector x(n, 1.0);
      x[n / 2] = infinity;
      const Vector<double> y(device, n);
      for (const auto& triangle : {lower(a), upper(a)}) {
        symv(1, triangle, Vector<double>(device, x), 0, y);
        CHECK(y.download() == std::vector(n, infinity));
      }
    }
  });
}

TEST_CASE("a matrix large enough for every tile shape") {
  // A(i, j) = (i + j) mod 7, so the sums are exact and repeat every 7 rows.
  on_each_device([](const Device& device) {
    for (const Index n : device.info().is_host ? std::vector<Index>{4500}
                                               : std::vector<Index>{7501, 16503, 23505}) {
      const Matrix<double> a(device, n, n);
      std::vector<double> ramp(2 * n);
      for (Index k = 0; k < 2 * n; ++k) ramp[k] = static_cast<double>(k % 7);
      for (Index j = 0; j < n; ++j) a.column(j).upload(std::span(ramp).subspan(j, n));
      std::vector<double> x(n);
      for (Index j = 0; j < n; ++j) x[j] = static_cast<double>(j % 5 - 1);
      std::vector<double> expected(n);
      for (Index i = 0; i < n; ++i) {
        expected[i] =
            i < 7 ? std::inner_product(x.begin(), x.end(), ramp.begin() + i, 0.0) : expected[i - 7];
      }
      const Vector<double> y(device, n);
      for (const auto& triangle : {lower(a), upper(a)}) {
        symv(1, triangle, Vector<double>(device, x), 0, y);
        CHECK(y.download() == expected);
      }
    }
  });
}

TEST_CASE("misuse of dense operands is an error") {
  on_each_device([](const Device& device) {
    const Matrix<double> a(device, 3, 3);
    const Vector<double> x(device, 3);
    const Vector<double> y(device, 3);
    const Vector<double> foreign(Device::open("cpu"), 3);
    const auto refused = failure<InvalidArgument>;
    check_contains(refused([&] { symv(1, lower(a), x.block(0, 0, 2, 1), 0, y); }), "x is 2 x 1");
    check_contains(refused([&] { symv(1, lower(a.block(0, 0, 3, 2)), x, 0, y); }), "square");
    check_contains(refused([&] { symv(1, lower(a), foreign, 0, y); }), "another Device");
    check_contains(refused([&] { symv(1, lower(a), x, 0, x); }), "same memory");
    check_contains(refused([&] { symv(x, lower(a), x, 0, y); }), "alpha must be one entry");
    check_contains(refused([&] { gemv(1, a.block(0, 0, 3, 2), x, 0, y); }), "x must be 2 x 1");
    check_contains(
        refused([&] { gemv(1, vector_view(device, a.data(), 3, 2), x.block(0, 0, 1, 1), 0, y); }),
        "adjacent");
    check_contains(refused([&] { syr2(1, x, a.column(0), lower(a)); }), "same memory");
    check_contains(refused([&] { axpy(1, x, y.block(0, 0, 2, 1)); }), "y is 2 x 1");
    check_contains(refused([&] { scal(x.block(2, 0, 1, 1), x); }), "same memory as alpha");
    check_contains(refused([&] { (void)nrm2(a); }), "must be a vector");
    check_contains(refused([&] { dot(x, y, foreign.block(0, 0, 1, 1)); }), "another Device");
    check_contains(refused([&] { reserve<double>(device, -1); }), "cannot reserve");
    CHECK_THROWS_AS(reserve<double>(device, 2'000'000'000), OutOfMemory);
    check_contains(refused([&] { vector_view(device, x.data(), 3, 0); }), "stride");
    check_contains(refused([&] { matrix_view(device, a.data(), 3, 3, 2); }), "leading");
    check_contains(refused([&] { (void)a.block(1, 1, 3, 1); }), "does not fit");
    check_contains(refused([&] { x.upload(std::vector{1.0}); }), "1 values");
    check_contains(refused([&] { device.set_threads(0); }), "at least 1");
    CHECK_THROWS_AS(Matrix<double>(device, Index{1} << 40, Index{1} << 40), OutOfMemory);
    CHECK_NOTHROW(device.synchronize());
  });
}

TEST_SUITE_END;

}  // namespace
}  // namespace carya::test
