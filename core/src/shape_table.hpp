// A queue's choice of SYMV's kernel shape for each type, triangle and class of sizes.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <carya/scalar.hpp>
#include <mutex>

namespace carya::detail {

struct ShapeTable {
  /// Class k has the sizes nearest to 2^(k/2).
  static constexpr int classes = 41;

  /// The backend's number for the shape, where 0 is its default.
  std::atomic<std::uint8_t>& at(Type type, bool is_lower, Index size) {
    const auto n = static_cast<std::uint64_t>(std::clamp<Index>(size, 1, Index{1} << 20));
    const auto size_class = std::bit_width(n * n * 181 / 128) - 1;
    return shapes[(2 * static_cast<int>(type) + (is_lower ? 1 : 0)) * classes + size_class];
  }

  std::array<std::atomic<std::uint8_t>, std::size_t{2} * type_count * classes> shapes{};
  std::atomic<bool> is_filled = false;
  std::mutex mutex;  ///< For filling it.
};

}  // namespace carya::detail
