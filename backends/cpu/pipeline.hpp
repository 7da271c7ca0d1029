// Runs the units of a triangular solve, which are rows or runs of them, by the chunks and levels of
// common/incomplete.hpp. Threads take the chunks in turn, and each follows the one before it.
#pragma once

#include <climits>
#include <span>
#include <vector>

#include "array.hpp"
#include "common/incomplete.hpp"
#include "cpu/team.hpp"

namespace carya::backend::cpu {

class Pipeline {
 public:
  /// Positions [first, end) of the order, whose levels are at most `last`. The next has level
  /// `next`.
  struct Stage {
    int first, end, last, next;
    Index values_at;
  };

  /// Each unit has a level and a number of values, and `chunk_start` ends with their count.
  Pipeline(const carya_queue& queue, std::span<const int> level, std::span<const int> values,
           std::span<const int> chunk_start, bool is_upper, bool is_shared);

  /// The units by chunk, and then by level.
  [[nodiscard]] std::span<const int> order() const { return order_; }
  /// Of all units, which lie in that order.
  [[nodiscard]] Index values() const { return values_; }
  [[nodiscard]] Team team(const carya_queue& queue) const { return {queue, is_shared_}; }

  /// Calls work(rank, stage) for each stage, once the units that it needs are done.
  void run(const Team& team, const std::function<void(int, const Stage&)>& work);
  /// The same without waiting, and for work that may throw. One thread has a chunk's stages.
  void for_stages(const carya_queue& queue, const std::function<void(const Stage&)>& work) const;

 private:
  struct alignas(64) Chunk {
    std::vector<Stage> stages;
    /// All units below this level are done, here and in the chunks before.
    alignas(64) std::atomic<int> progress = 0;
    std::atomic<bool> is_taken = false;
  };

  void run_chunk(int c, int rank, const std::function<void(int, const Stage&)>& work);

  detail::Array<int> order_;
  std::vector<Chunk> chunks_;
  Index values_ = 0;
  bool is_upper_, is_shared_;
};

}  // namespace carya::backend::cpu
