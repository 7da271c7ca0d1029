// Double-double against exact rational arithmetic, and half precision against its definition.
#include <gmpxx.h>

#include <numbers>

#include "../examples/tridiagonal.hpp"
#include "dense_support.hpp"
#include "support.hpp"

namespace carya::test {

/// Compiled with -ffast-math.
DoubleDouble carelessly_compiled(DoubleDouble a, DoubleDouble b);

namespace {

struct Exact {
  Exact() = default;
  Exact(mpq_class real, mpq_class imaginary) : re(std::move(real)), im(std::move(imaginary)) {}
  Exact(DoubleDouble x) : re(mpq_class(x.hi) + x.lo) {}
  Exact(const ComplexDoubleDouble& z) : re(Exact(z.re).re), im(Exact(z.im).re) {}

  friend Exact operator+(const Exact& a, const Exact& b) { return {a.re + b.re, a.im + b.im}; }
  friend Exact operator-(const Exact& a, const Exact& b) { return {a.re - b.re, a.im - b.im}; }
  friend Exact operator*(const Exact& a, const Exact& b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }

  [[nodiscard]] mpq_class size() const { return abs(re) + abs(im); }

  mpq_class re, im;
};

double relative_error(const Exact& actual, const Exact& expected) {
  return expected.size() == 0 ? actual.size().get_d()
                              : mpq_class((actual - expected).size() / expected.size()).get_d();
}

TEST_SUITE_BEGIN("host");

TEST_CASE_TEMPLATE("double-double arithmetic", T, DoubleDouble, ComplexDoubleDouble) {
  static_assert(sizeof(DoubleDouble) == 2 * sizeof(double) && std::is_trivially_copyable_v<T> &&
                std::is_standard_layout_v<T>);
  Random random(1);
  double sums = 0;
  double others = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const T a = random.value<T>() * std::ldexp(1.0, static_cast<int>(random.below(800)) - 400);
    const T near = a * (1 + random.value() * std::ldexp(1.0, -static_cast<int>(random.below(60))));
    const T b = trial % 2 == 0 ? near
                               : random.value<T>() *
                                     std::ldexp(1.0, static_cast<int>(random.below(800)) - 400);
    sums =
        std::max({sums, relative_error(a + b, Exact(a) + b), relative_error(a - b, Exact(a) - b)});
    const T square = has_imaginary_part<T> ? a : T(abs(a));
    const Exact root = sqrt(square);
    others = std::max({others, relative_error(a * b, Exact(a) * b),
                       relative_error(Exact(a / b) * b, a), relative_error(root * root, square)});
    REQUIRE(sgn(root.re) >= 0);
  }
  CHECK(sums <= 3 * 0x1p-106);
  CHECK(others <= (has_imaginary_part<T> ? 32 : 12) * 0x1p-106);
}

TEST_CASE("double-double at its edges") {
  CHECK(sqrt(DoubleDouble(0)) == 0);
  CHECK(std::isnan(sqrt(DoubleDouble(-1)).hi));
  CHECK(sqrt(ComplexDoubleDouble(-4)) == ComplexDoubleDouble(0, 2));
  CHECK(abs(ComplexDoubleDouble(0x3p1000, 0x4p1000)) == 0x5p1000);
  CHECK(ComplexDoubleDouble(0x1p1000, 0x1p1000) / ComplexDoubleDouble(0, 0x1p1000) ==
        ComplexDoubleDouble(1, -1));
  CHECK(DoubleDouble(1, 1e-20) > 1);
  const DoubleDouble third = DoubleDouble(1) / 3;
  const DoubleDouble seventh = DoubleDouble(1) / 7;
  CHECK(relative_error(carelessly_compiled(third, seventh), Exact(third) * seventh + third) <
        1e-31);
}

TEST_CASE("every half converts exactly, and floats round to the nearest even") {
  const auto half = [](int bits) { return std::bit_cast<Half>(static_cast<std::uint16_t>(bits)); };
  const auto rounded = [](float value) -> int { return Half(value).bits; };
  int wrong = 0;
  for (int bits = 0; bits < 0x7C00; ++bits) {
    const int exponent = bits / 1024;
    const float value = std::ldexp(static_cast<float>(bits % 1024 + (exponent > 0 ? 1024 : 0)),
                                   std::max(exponent, 1) - 25);
    const float middle =
        (value + (bits == 0x7BFF ? 65536 : static_cast<float>(half(bits + 1)))) / 2;
    const bool is_right = half(bits) == value && half(bits + 0x8000) == -value &&
                          rounded(-value) == bits + 0x8000 && rounded(middle) == bits + bits % 2 &&
                          rounded(std::nextafter(middle, 0.0F)) == bits &&
                          rounded(std::nextafter(middle, 1e6F)) == bits + 1;
    wrong += is_right ? 0 : 1;
  }
  CHECK(wrong == 0);
  CHECK(std::isinf(static_cast<float>(Half(1e30F))));
  CHECK(std::isnan(static_cast<float>(not_a_number<Half>)));
}

TEST_SUITE_END;

TEST_SUITE_BEGIN("device");

// With u = 2^-53 and S the sum of the terms' sizes: a product is within 6 u^2 of its size. A step
// of a sum rounds twice, each time a low part of at most about 2 u S, so it adds at most 4 u^2 S.
// No term goes through more than n steps, a complex one through twice that, and alpha adds a
// product.
TEST_CASE_TEMPLATE("double-double sums that cancel are within n times 1e-31", T, DoubleDouble,
                   ComplexDoubleDouble) {
  for (const Index n : {50, 1402}) {
    // The columns of A come in nearly equal pairs, and x has opposite signs on them.
    Random random(n);
    std::vector<T> a(n * n);
    std::vector<T> x(n);
    for (Index j = 0; j < n; j += 2) {
      x[j] = random.value<T>();
      x[j + 1] = -x[j];
      for (Index i = j; i < n; i += 2) {
        const T common = i == j ? T(random.value<DoubleDouble>()) : random.value<T>();
        for (const auto& [down, across] : {std::pair(0, 0), {0, 1}, {1, 1}, {1, 0}}) {
          const T entry = common + random.value() * 1e-22;
          a[i + down + (j + across) * n] = entry;
          a[j + across + (i + down) * n] = conjugate(entry);
        }
      }
    }
    std::vector<std::tuple<Index, Exact, double>> rows;
    for (Index i = 0; i < n; i += n / 25) {
      auto& [row, sum, size] = rows.emplace_back(i, Exact(), 0);
      for (Index j = 0; j < n; ++j) {
        sum = sum + Exact(a[i + j * n]) * x[j];
        size += abs(a[i + j * n]).hi * abs(x[j]).hi;
      }
      REQUIRE(sum.size().get_d() < 1e-20 * size);
    }
    on_each_device([&](const Device& device) {
      const Matrix<T> matrix(device, n, n, a);
      const Vector<T> vector(device, x);
      const Matrix<T> y(device, n, 5);
      hemv(1, lower(matrix), vector, 0, y.column(0));
      hemv(1, upper(matrix), vector, 0, y.column(1));
      gemv(1, matrix, vector, 0, y.column(2));
      gemv(1, matrix, vector, 0, y.column(3), Transpose::conjugate);
      for (const auto& [i, sum, size] : rows) dotc(matrix.column(i), vector, y.block(i, 4, 1, 1));
      const std::vector<T> found = y.download();
      double worst = 0;
      for (const auto& [i, sum, size] : rows) {
        for (Index k = 0; k < 5; ++k)
          worst = std::max(worst, (Exact(found[i + k * n]) - sum).size().get_d() / size);
      }
      MESSAGE(device.info().id, ", n = ", n, ": ", worst);
      CHECK(worst <= static_cast<double>(n) * 1e-31);
    });
  }
}

TEST_CASE_TEMPLATE("the tridiagonal example keeps the eigenvalues", T, double, DoubleDouble) {
  // min(i, j) is the inverse of a second difference, whose pivots are known without any reduction.
  constexpr Index n = 150;
  std::vector<T> values;
  for (Index j = 1; j <= n; ++j) {
    for (Index i = 1; i <= n; ++i)
      values.push_back(i < j ? not_a_number<T> : T(static_cast<double>(j)));
  }
  Tridiagonal<DoubleDouble> shifted{std::vector<DoubleDouble>(n, 2),
                                    std::vector<DoubleDouble>(n - 1, 1)};
  shifted.diagonal.back() = 3;
  const DoubleDouble expected = 1 / (4 - least_eigenvalue<DoubleDouble>(shifted, 1));
  REQUIRE(
      expected.hi ==
      doctest::Approx(0.25 / std::pow(std::cos(std::numbers::pi / (2 * n + 1)), 2)).epsilon(1e-14));
  on_each_device([&](const Device& device) {
    const T least = least_eigenvalue<T>(tridiagonalize(Matrix<T>(device, n, n, values)), 1);
    CHECK(abs(least - expected).hi <= n * n * epsilon<T>);
  });
}

TEST_SUITE_END;

}  // namespace
}  // namespace carya::test
