// The scalar types that Carya computes with.
#pragma once

#include <complex>
#include <concepts>
#include <cstdint>

/// Marks what libcarya exports.
#define CARYA_API __attribute__((visibility("default")))

namespace carya {

template <class T>
concept RealScalar = std::same_as<T, float> || std::same_as<T, double>;

template <class T>
concept ComplexScalar =
    std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

template <class T>
concept Scalar = RealScalar<T> || ComplexScalar<T>;

/// The real type underneath T.
template <class T>
using Real = decltype(std::real(T{}));

/// Sizes, strides and positions.
using Index = std::int64_t;

/// The complex conjugate, which keeps a real number real.
template <class T>
constexpr T conjugate(T value) {
  if constexpr (std::floating_point<T>) {
    return value;
  } else {
    return std::conj(value);
  }
}

}  // namespace carya
