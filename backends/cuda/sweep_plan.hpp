// How a GPU goes through one triangle of ILU(0). Narrow levels want a block for each chunk of
// common/incomplete.hpp, within which a level follows another ten times sooner than between blocks.
// Wide ones are spread over all blocks, as one chunk.
#pragma once

#include "common/incomplete.hpp"
#include "cuda/arena.hpp"
#include "cuda/queue.hpp"

namespace carya::backend::cuda {

/// A step is up to this many slots, whose rows are of one level. Each slot is one lane's work.
constexpr int step_slots = 64;
constexpr int slot_entries = 3;
/// A row's slots are adjacent, and of one warp. Entries beyond those stay in the matrix.
constexpr int most_row_slots = 32;

CARYA_SHARED inline int slots_for(int entries) {
  return lesser(greater(ceil_div(entries, slot_entries), 1), most_row_slots);
}

/// A triangle's rows, counted from where its solve starts.
struct SweepOrder {
  Triangles pattern;
  bool is_upper;
  bool is_spread = false;
  int chunk_rows = 0;
  int* order = nullptr;        ///< The rows by chunk, and then by level.
  int* slot_of = nullptr;      ///< Each row's first.
  int* chunk_start = nullptr;  ///< Into step_start.
  int* step_start = nullptr;   ///< Slots.

  /// From a row to its position in the count, and back.
  [[nodiscard]] CARYA_SHARED int turned(int i) const { return pattern.row_at(i, is_upper); }
  [[nodiscard]] CARYA_SHARED Entries entries(int row) const { return pattern.part(row, is_upper); }
  [[nodiscard]] CARYA_SHARED int chunks() const { return (pattern.a.rows - 1) / chunk_rows + 1; }
};

class SweepPlan {
 public:
  SweepPlan(carya_queue& queue, const Triangles& pattern, bool is_upper);

  [[nodiscard]] const SweepOrder& order() const { return order_; }
  [[nodiscard]] int slots() const { return slots_; }
  [[nodiscard]] int steps() const { return steps_; }

 private:
  SweepOrder order_;
  int slots_ = 0;
  int steps_ = 0;
  Arena arena_;
};

}  // namespace carya::backend::cuda
