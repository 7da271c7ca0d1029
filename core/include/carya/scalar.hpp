// The scalar types that Carya computes with.
#pragma once

#include <carya/types.h>

#include <carya/double_double.hpp>
#include <carya/half.hpp>
#include <complex>
#include <concepts>
#include <cstdint>

namespace carya {

template <class T>
concept RealScalar = std::same_as<T, float> || std::same_as<T, double>;

template <class T>
concept ComplexScalar =
    std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

/// What the sparse solvers take.
template <class T>
concept Scalar = RealScalar<T> || ComplexScalar<T>;

/// What the dense kernels take.
template <class T>
concept DenseScalar = Scalar<T> || std::same_as<T, Half> || std::same_as<T, DoubleDouble> ||
                      std::same_as<T, ComplexDoubleDouble>;

template <class T>
constexpr bool has_imaginary_part = requires(T value) { value.imag(); };

template <class T>
constexpr auto real_part(T value) {
  if constexpr (has_imaginary_part<T>) {
    return value.real();
  } else {
    return Computed<T>(value);
  }
}

/// The real type underneath Computed<T>.
template <class T>
using Real = decltype(real_part(T{}));

/// Sizes, strides and positions.
using Index = std::int64_t;

/// The complex conjugate, which keeps a real number real.
template <class T>
constexpr T conjugate(T value) {
  if constexpr (has_imaginary_part<T>) {
    return conj(value);
  } else {
    return value;
  }
}

/// Whether a call works with a matrix, its transpose, or its conjugate transpose.
enum class Transpose : std::uint8_t { no, yes, conjugate };

namespace detail {

/// The scalars, in the order of the backends' carya_scalar.
enum class Type : std::uint8_t { s, d, c, z, dd, zz, h };

constexpr int type_count = static_cast<int>(Type::h) + 1;

template <DenseScalar T>
constexpr Type type_of = std::same_as<T, float>                  ? Type::s
                         : std::same_as<T, double>               ? Type::d
                         : std::same_as<T, std::complex<float>>  ? Type::c
                         : std::same_as<T, std::complex<double>> ? Type::z
                         : std::same_as<T, DoubleDouble>         ? Type::dd
                         : std::same_as<T, ComplexDoubleDouble>  ? Type::zz
                                                                 : Type::h;

}  // namespace detail
}  // namespace carya
