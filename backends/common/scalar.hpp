// Scalar arithmetic for kernels on the host and on a GPU. Complex has std::complex's layout, and
// multiplies without its slow recovery of infinities.
#pragma once

#include <carya/backend.h>

#include <carya/double_double.hpp>
#include <cmath>
#include <cstdint>
#include <type_traits>

// CARYA_SHARED code runs on the host and the device, CARYA_KERNEL code on the device alone.
#ifdef __CUDACC__
#define CARYA_KERNEL __device__
// So that one instruction loads both parts.
#define CARYA_COMPLEX_ALIGNMENT(R) (sizeof(R) == 4 ? 8 : 16)
#else
#define CARYA_KERNEL
#define CARYA_COMPLEX_ALIGNMENT(R) alignof(R)
#endif

namespace carya::backend {

using Index = std::int64_t;

template <class R>
struct alignas(CARYA_COMPLEX_ALIGNMENT(R)) Complex {
  R re;
  R im;

  friend CARYA_SHARED Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  friend CARYA_SHARED Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  friend CARYA_SHARED Complex operator-(Complex a) { return {-a.re, -a.im}; }
  friend CARYA_SHARED Complex operator*(Complex a, R b) { return {a.re * b, a.im * b}; }
  friend CARYA_SHARED Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  friend CARYA_SHARED bool operator==(Complex a, Complex b) { return a.re == b.re && a.im == b.im; }
  CARYA_SHARED Complex& operator+=(Complex b) { return *this = *this + b; }
  CARYA_SHARED Complex& operator-=(Complex b) { return *this = *this - b; }
};

template <class T>
constexpr bool is_complex = requires(T a) { a.im; };

template <class T>
CARYA_SHARED auto real(T a) {
  if constexpr (is_complex<T>) {
    return a.re;
  } else {
    return a;
  }
}

template <class T>
using Real = decltype(real(T{}));

template <class T>
CARYA_SHARED T from_real(Real<T> a) {
  if constexpr (is_complex<T>) {
    return {a, 0};
  } else {
    return a;
  }
}

template <class T>
CARYA_SHARED T conj(T a) {
  if constexpr (is_complex<T>) a.im = -a.im;
  return a;
}

template <class T>
CARYA_SHARED T conj_if(bool condition, T a) {
  return condition ? conj(a) : a;
}

/// c + a b, in an order that compiles to fused multiply-adds alone.
template <class T>
CARYA_SHARED T multiply_add(T a, T b, T c) {
  if constexpr (is_complex<T>) {
    return {c.re + a.re * b.re - a.im * b.im, c.im + a.re * b.im + a.im * b.re};
  } else {
    return c + a * b;
  }
}

// In double-double a sum's error is relative to the sizes of its terms, not to its own, as in any
// sum of products. That saves a third of the operations.

/// a + b, with a low part that may be a few roundings of the terms' high parts.
CARYA_SHARED inline DoubleDouble loose_sum(DoubleDouble a, DoubleDouble b) {
  const DoubleDouble high = DoubleDouble::sum(a.hi, b.hi);
  return {high.hi, high.lo + (a.lo + b.lo)};
}

CARYA_SHARED inline DoubleDouble tightened(DoubleDouble a) {
  return DoubleDouble::ordered_sum(a.hi, a.lo);
}

CARYA_SHARED inline DoubleDouble multiply_add(DoubleDouble a, DoubleDouble b, DoubleDouble c) {
  return tightened(loose_sum(c, DoubleDouble::loose_product(a, b)));
}

CARYA_SHARED inline Complex<DoubleDouble> multiply_add(Complex<DoubleDouble> a,
                                                       Complex<DoubleDouble> b,
                                                       Complex<DoubleDouble> c) {
  return {multiply_add(-a.im, b.im, loose_sum(c.re, DoubleDouble::loose_product(a.re, b.re))),
          multiply_add(a.im, b.re, loose_sum(c.im, DoubleDouble::loose_product(a.re, b.im)))};
}

/// |a| without overflow. NaN becomes Inf, so that a maximum cannot lose it.
template <class T>
CARYA_SHARED double modulus(T a) {
  double size = std::fabs(static_cast<double>(real(a)));
  if constexpr (is_complex<T>) {
    constexpr double safe = 1e140;
    const auto im = static_cast<double>(a.im);
    const double square = size * size + im * im;
    size = square < safe && square > 1 / safe ? std::sqrt(square) : std::hypot(size, im);
  }
  return size <= HUGE_VAL ? size : HUGE_VAL;
}

/// |re| + |im|: a cheap size for choosing pivots.
template <class T>
CARYA_SHARED Real<T> magnitude(T a) {
  if constexpr (is_complex<T>) {
    return magnitude(a.re) + magnitude(a.im);
  } else {
    using std::abs;
    return abs(a);
  }
}

template <class T>
CARYA_SHARED T reciprocal(T a) {
  if constexpr (is_complex<T>) {
    const Real<T> shrink = 1 / magnitude(a);
    a = a * shrink;
    return conj(a) * (shrink / (a.re * a.re + a.im * a.im));
  } else {
    return 1 / a;
  }
}

/// a in another precision. A real To drops the imaginary part.
template <class To, class T>
CARYA_SHARED To converted(T a) {
  To result = from_real<To>(static_cast<Real<To>>(real(a)));
  if constexpr (is_complex<To> && is_complex<T>) result.im = static_cast<Real<To>>(a.im);
  return result;
}

/// T with parts of type R.
template <class T, class R>
using WithParts = std::conditional_t<is_complex<T>, Complex<R>, R>;

/// a times a factor that may be outside the range of T.
template <class T>
CARYA_SHARED T scaled(T a, double factor) {
  if constexpr (is_complex<T>) {
    return {scaled(a.re, factor), scaled(a.im, factor)};
  } else {
    return static_cast<T>(a * factor);
  }
}

template <class Number>
CARYA_SHARED constexpr Number lesser(Number a, Number b) {
  return b < a ? b : a;
}

template <class Number>
CARYA_SHARED constexpr Number greater(Number a, Number b) {
  return b > a ? b : a;
}

template <class Item>
CARYA_SHARED void exchange(Item& a, Item& b) {
  const Item kept = a;
  a = b;
  b = kept;
}

/// alpha a + beta y, where y is not read if beta is 0.
template <class T>
CARYA_SHARED void scale_into(T& y, T alpha, T a, T beta) {
  if (beta == T{}) {
    y = alpha * a;
  } else {
    y = alpha * a + (beta == from_real<T>(1) ? y : beta * y);
  }
}

/// A typed carya_block.
template <class T>
struct Block {
  explicit Block(const carya_block& block)
      : data(static_cast<T*>(block.data)),
        row_stride(block.row_stride),
        column_stride(block.column_stride) {}

  CARYA_SHARED T& operator()(Index i, Index j = 0) const {
    return data[i * row_stride + j * column_stride];
  }

  T* data;
  Index row_stride;
  Index column_stride;
};

template <class Integer>
CARYA_SHARED constexpr Integer ceil_div(Integer a, std::type_identity_t<Integer> b) {
  return (a + b - 1) / b;
}

template <class Integer>
CARYA_SHARED constexpr Integer round_up(Integer a, std::type_identity_t<Integer> b) {
  return ceil_div(a, b) * b;
}

}  // namespace carya::backend
