// How a GPU goes through one triangle of ILU(0): one block for each chunk of common/levels.hpp.
#pragma once

#include <array>
#include <vector>

#include "array.hpp"
#include "common/scalar.hpp"

namespace carya::backend::cuda {

/// A step is up to this many slots, whose rows are of one level. Each slot is one lane's work.
constexpr int step_slots = 64;
/// The most entries in a slot.
constexpr int slot_entries = 4;

// A row has a slot that holds its number, and then as many followers as it needs, within one warp.
constexpr int follower_slot = -2;
constexpr int idle_slot = -1;

/// The slots of a row with that many entries. Those beyond a warp's stay in the matrix.
CARYA_SHARED inline int slots_for(int entries) {
  return lesser(greater(ceil_div(entries, slot_entries), 1), 32);
}

struct SweepPlan {
  /// The lower triangle's and the upper's, for a pattern on the host.
  static std::array<SweepPlan, 2> for_both(const carya_csr& a, int processors);

  int chunk_rows = 0;
  int depth = 0;                  ///< The entries in a slot.
  std::vector<int> chunk_start;   ///< Into step_start.
  detail::Array<int> step_start;  ///< Into slot_row.
  detail::Array<int> slot_row;
};

}  // namespace carya::backend::cuda
