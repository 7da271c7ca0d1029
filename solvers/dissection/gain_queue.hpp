// The vertices of a separator by what moving them would gain.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "lists.hpp"

namespace carya::detail {

/// One stack for each of 64 ranges of the gain. Among equals the latest comes first, which keeps a
/// run of moves together. A vertex whose gain rises is pushed again, and so comes out again later.
class GainQueue {
 public:
  /// Tells gains apart to a fraction of `typical_weight`.
  void reset(Int typical_weight) {
    entries_.clear();
    occupied_ = 0;
    top_.fill(-1);
    shift_ = std::max(std::bit_width(static_cast<unsigned>(typical_weight)) - 3, 0);
  }

  [[nodiscard]] bool empty() const { return occupied_ == 0; }

  void push(Int vertex, Int gain) {
    constexpr int no_gain = 48;
    const int range = std::clamp(gain >> shift_, -no_gain, ranges - 1 - no_gain) + no_gain;
    entries_.push_back({vertex, std::exchange(top_[range], static_cast<Int>(entries_.size()))});
    occupied_ |= std::uint64_t{1} << range;
  }

  Int pop() {
    const int range = std::bit_width(occupied_) - 1;
    const auto [vertex, below] = entries_[top_[range]];
    top_[range] = below;
    occupied_ ^= std::uint64_t{below < 0} << range;
    return vertex;
  }

 private:
  static constexpr int ranges = 64;

  struct Entry {
    Int vertex;
    Int below;
  };

  std::vector<Entry> entries_;
  std::array<Int, ranges> top_{};
  std::uint64_t occupied_ = 0;
  int shift_ = 0;
};

}  // namespace carya::detail
