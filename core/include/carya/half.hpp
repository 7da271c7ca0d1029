// IEEE 754's 16-bit numbers, for storage. They convert to and from float, which does the
// arithmetic.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

namespace carya {

/// It has the layout of CUDA's __half.
struct Half {
  std::uint16_t bits;

  Half() = default;

  /// Rounds to the nearest, and ties to even. From 65520 that is infinity.
  constexpr Half(float value) : bits(0) {
    const auto word = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t size = word & 0x7FFFFFFFU;
    std::uint32_t result = size > infinity ? 0x7E00U : 0x7C00U;
    if (size < std::bit_cast<std::uint32_t>(0x1p-14F)) {
      // Beside 0.5 a float has the spacing of the subnormal halves.
      result = std::bit_cast<std::uint32_t>(std::bit_cast<float>(size) + 0.5F) & 0x7FFU;
    } else if (size < std::bit_cast<std::uint32_t>(65536.0F)) {
      result = (size - bias + 0xFFFU + (size >> 13U & 1U)) >> 13U;
    }
    bits = static_cast<std::uint16_t>(result | (word >> 16U & 0x8000U));
  }

  constexpr operator float() const {
    const std::uint32_t size = bits & 0x7FFFU;
    std::uint32_t word = size < 0x7C00U ? (size << 13U) + bias : size << 13U | infinity;
    if (size < 0x400U) word = std::bit_cast<std::uint32_t>(static_cast<float>(size) * 0x1p-24F);
    return std::bit_cast<float>(word | (bits & 0x8000U) << 16U);
  }

 private:
  static constexpr std::uint32_t infinity = 0x7F800000U;
  static constexpr std::uint32_t bias = (127U - 15U) << 23U;
};

/// The type that arithmetic on entries of T is done in.
template <class T>
using Computed =
    std::conditional_t<std::is_same_v<std::remove_const_t<T>, Half>, float, std::remove_const_t<T>>;

}  // namespace carya
