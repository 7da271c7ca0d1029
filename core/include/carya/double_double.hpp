// Real and complex numbers with about 32 decimal digits, for host code and CUDA device code.
#pragma once

#include <cmath>

#ifdef __CUDACC__
#define CARYA_SHARED __host__ __device__
#else
/// Marks code that runs on the host and on a GPU.
#define CARYA_SHARED
#endif

namespace carya {

/// The unevaluated sum hi + lo, where hi is that sum rounded to a double. Each operation is within
/// a few times 2^-106 of its result, for sizes from 1e-290 to 1e308. An overflow or an infinite
/// operand gives NaN.
struct DoubleDouble {
  double hi;
  double lo;

  DoubleDouble() = default;
  CARYA_SHARED constexpr DoubleDouble(double high, double low = 0) : hi(high), lo(low) {}
  CARYA_SHARED constexpr explicit operator double() const { return hi; }

  /// a + b and a b, exactly.
  CARYA_SHARED static DoubleDouble sum(double a, double b) {
    const double high = rounded(a + b);
    const double from_b = rounded(high - a);
    return {high, rounded(a - rounded(high - from_b)) + rounded(b - from_b)};
  }

  CARYA_SHARED static DoubleDouble product(double a, double b) {
#ifdef __CUDA_ARCH__
    const double high = __dmul_rn(a, b);  // Never fused with a later addition.
#else
    const double high = rounded(a * b);
#endif
    return {high, rounded(std::fma(a, b, -high))};
  }

  /// `sum` for an `a` that is no smaller than b.
  CARYA_SHARED static DoubleDouble ordered_sum(double a, double b) {
    const double high = rounded(a + rounded(b));
    return {high, rounded(b - rounded(high - a))};
  }

  /// a b, with a low part that may be a few roundings of the high one.
  CARYA_SHARED static DoubleDouble loose_product(DoubleDouble a, DoubleDouble b) {
    const DoubleDouble p = product(a.hi, b.hi);
    return {p.hi, std::fma(a.lo, b.hi, std::fma(a.hi, b.lo, p.lo))};
  }

  friend CARYA_SHARED DoubleDouble operator-(DoubleDouble a) { return {-a.hi, -a.lo}; }
  friend CARYA_SHARED DoubleDouble operator-(DoubleDouble a, DoubleDouble b) { return a + -b; }

  friend CARYA_SHARED DoubleDouble operator+(DoubleDouble a, DoubleDouble b) {
    const DoubleDouble high = sum(a.hi, b.hi);
    const DoubleDouble low = sum(a.lo, b.lo);
    const DoubleDouble most = ordered_sum(high.hi, high.lo + low.hi);
    return ordered_sum(most.hi, most.lo + low.lo);
  }

  friend CARYA_SHARED DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
    const DoubleDouble p = loose_product(a, b);
    return ordered_sum(p.hi, p.lo);
  }

  /// Long division, one double at a time.
  friend CARYA_SHARED DoubleDouble operator/(DoubleDouble a, DoubleDouble b) {
    const double first = a.hi / b.hi;
    a -= b * first;
    const double second = a.hi / b.hi;
    a -= b * second;
    return ordered_sum(first, second) + a.hi / b.hi;
  }

  CARYA_SHARED DoubleDouble& operator+=(DoubleDouble b) { return *this = *this + b; }
  CARYA_SHARED DoubleDouble& operator-=(DoubleDouble b) { return *this = *this - b; }
  CARYA_SHARED DoubleDouble& operator*=(DoubleDouble b) { return *this = *this * b; }
  CARYA_SHARED DoubleDouble& operator/=(DoubleDouble b) { return *this = *this / b; }

  friend CARYA_SHARED bool operator==(DoubleDouble a, DoubleDouble b) {
    return a.hi == b.hi && a.lo == b.lo;
  }
  friend CARYA_SHARED bool operator<(DoubleDouble a, DoubleDouble b) {
    return a.hi < b.hi || (a.hi == b.hi && a.lo < b.lo);
  }
  friend CARYA_SHARED bool operator>(DoubleDouble a, DoubleDouble b) { return b < a; }
  friend CARYA_SHARED bool operator<=(DoubleDouble a, DoubleDouble b) { return a < b || a == b; }
  friend CARYA_SHARED bool operator>=(DoubleDouble a, DoubleDouble b) { return b <= a; }

  friend CARYA_SHARED DoubleDouble abs(DoubleDouble a) { return a.hi < 0 ? -a : a; }

  /// One Newton step from the root of hi.
  friend CARYA_SHARED DoubleDouble sqrt(DoubleDouble a) {
    const double root = std::sqrt(a.hi);
    if (root == 0) return root;
    return ordered_sum(root, (a - product(root, root)).hi / (2 * root));
  }

 private:
  /// Under -ffast-math a compiler would simplify the rounding errors away.
  CARYA_SHARED static double rounded(double value) {
#if (defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__)) && !defined(__CUDA_ARCH__)
    const volatile double kept = value;
    return kept;
#else
    return value;
#endif
  }
};

/// std::complex is defined for the built-in types alone, and not for device code.
struct ComplexDoubleDouble {
  DoubleDouble re;
  DoubleDouble im;

  ComplexDoubleDouble() = default;
  CARYA_SHARED constexpr ComplexDoubleDouble(double real_part) : re(real_part), im(0) {}
  CARYA_SHARED constexpr ComplexDoubleDouble(DoubleDouble real_part, DoubleDouble imaginary = 0)
      : re(real_part), im(imaginary) {}

  [[nodiscard]] CARYA_SHARED DoubleDouble real() const { return re; }
  [[nodiscard]] CARYA_SHARED DoubleDouble imag() const { return im; }

 private:
  using Self = ComplexDoubleDouble;

  /// A power of two near the larger part. Dividing by it keeps the squares within range.
  [[nodiscard]] CARYA_SHARED double unit() const {
    int exponent = 0;
    std::frexp(std::fmax(std::fmax(std::fabs(re.hi), std::fabs(im.hi)), 1e-300), &exponent);
    return std::ldexp(0.5, exponent);
  }
  [[nodiscard]] CARYA_SHARED Self times(DoubleDouble b) const { return {re * b, im * b}; }

 public:
  friend CARYA_SHARED Self operator-(Self a) { return {-a.re, -a.im}; }
  friend CARYA_SHARED Self operator+(Self a, Self b) { return {a.re + b.re, a.im + b.im}; }
  friend CARYA_SHARED Self operator-(Self a, Self b) { return a + -b; }
  friend CARYA_SHARED Self operator*(Self a, Self b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  friend CARYA_SHARED Self operator/(Self a, Self b) {
    const double shrink = 1 / b.unit();
    b = b.times(shrink);
    return a.times(shrink) * conj(b).times(1 / norm(b));
  }

  CARYA_SHARED Self& operator+=(Self b) { return *this = *this + b; }
  CARYA_SHARED Self& operator-=(Self b) { return *this = *this - b; }
  CARYA_SHARED Self& operator*=(Self b) { return *this = *this * b; }
  CARYA_SHARED Self& operator/=(Self b) { return *this = *this / b; }

  friend CARYA_SHARED bool operator==(Self a, Self b) { return a.re == b.re && a.im == b.im; }
  friend CARYA_SHARED Self conj(Self a) { return {a.re, -a.im}; }
  /// The square of the modulus, as std::norm.
  friend CARYA_SHARED DoubleDouble norm(Self a) { return a.re * a.re + a.im * a.im; }
  friend CARYA_SHARED DoubleDouble abs(Self a) {
    return sqrt(norm(a.times(1 / a.unit()))) * a.unit();
  }

  /// The root whose real part is not negative.
  friend CARYA_SHARED Self sqrt(Self a) {
    const DoubleDouble larger = sqrt(abs(a) * 0.5 + abs(a.re) * 0.5);
    if (larger == 0) return a;
    const DoubleDouble other = a.im / (larger * 2);
    if (a.re >= 0) return {larger, other};
    return {abs(other), std::signbit(a.im.hi) ? -larger : larger};
  }
};

}  // namespace carya
