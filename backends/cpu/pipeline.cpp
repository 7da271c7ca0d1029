#include "cpu/pipeline.hpp"

#include <algorithm>
#include <numeric>
#include <thread>
#include <utility>

namespace carya::backend::cpu {
namespace {

/// A stable sort by a key from 0 to `most`.
template <class Key>
void sort_by(std::span<int> units, Index most, const Key& key) {
  if (most > 8 * std::ssize(units) + 64) {
    std::ranges::stable_sort(units, {}, key);
    return;
  }
  const std::vector<int> given(units.begin(), units.end());
  std::vector<int> next(most + 2);
  for (const int unit : given) ++next[key(unit) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (const int unit : given) units[next[key(unit)]++] = unit;
}

/// The units from `first` by level. Within one the small go by size, so that the processor can
/// predict their ends.
void sort_chunk(std::span<const int> level, std::span<const int> values, int first,
                std::span<int> order) {
  constexpr int small = 12;
  const auto [least, most] = std::ranges::minmax(level.subspan(first, order.size()));
  std::ranges::iota(order, first);
  sort_by(order, small, [&](int unit) { return std::min(values[unit], small); });
  sort_by(order, most - least, [&](int unit) { return level[unit] - least; });
}

}  // namespace

Pipeline::Pipeline(const carya_queue& queue, std::span<const int> level,
                   std::span<const int> values, std::span<const int> chunk_start, bool is_upper,
                   bool is_shared)
    : order_(level.size()),
      chunks_(chunk_start.size() - 1),
      is_upper_(is_upper),
      is_shared_(is_shared) {
  constexpr int stage_values = 1000;  // Enough to hide a word from another core.
  std::vector<Index> sizes(chunks_.size());
  team(queue).try_each(std::ssize(chunks_), [&](Index c) {
    const int end = chunk_start[c + 1];
    sort_chunk(level, values, chunk_start[c], std::span(order_).first(end).subspan(chunk_start[c]));
    Index size = 0;
    Stage stage{chunk_start[c], 0, 0, 0, 0};
    for (int k = stage.first; k < end; ++k) {
      size += values[order_[k]];
      if (k + 1 < end && size - stage.values_at + k - stage.first < stage_values) continue;
      chunks_[c].stages.push_back({stage.first, k + 1, level[order_[k]],
                                   k + 1 < end ? level[order_[k + 1]] : INT_MAX, stage.values_at});
      stage.first = k + 1;
      stage.values_at = size;
    }
    sizes[c] = size;
  });
  for (std::size_t c = 0; c < chunks_.size(); ++c) {
    for (Stage& stage : chunks_[c].stages) stage.values_at += values_;
    values_ += sizes[c];
  }
}

/// A rank has the same rows in both triangles, and as far as can be in the other passes.
void Pipeline::run(const Team& team, const std::function<void(int, const Stage&)>& work) {
  for (Chunk& chunk : chunks_) {
    chunk.progress.store(0, std::memory_order_relaxed);
    chunk.is_taken.store(false, std::memory_order_relaxed);
  }
  const auto count = static_cast<int>(chunks_.size());
  team.run([&](int rank) {
    for (int c = is_upper_ ? team.size() - 1 - rank : rank; c < count; c += team.size())
      run_chunk(c, rank, work);
  });
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than the ranks that have not started.
void Pipeline::run_chunk(int c, int rank, const std::function<void(int, const Stage&)>& work) {
  constexpr int patience = 20000;
  Chunk& chunk = chunks_[c];
  if (chunk.is_taken.exchange(true)) return;
  int seen = c == 0 ? INT_MAX : 0;
  int level = 0;
  int told = 0;
  for (std::size_t s = 0; s <= chunk.stages.size(); ++s) {
    const int needed = s < chunk.stages.size() ? chunk.stages[s].last : INT_MAX;
    for (int tries = 0;; tries = std::min(tries + 1, patience)) {
      if (seen < needed) seen = chunks_[c - 1].progress.load(std::memory_order_acquire);
      if (std::min(level, seen) > told)
        chunk.progress.store(told = std::min(level, seen), std::memory_order_release);
      if (seen >= needed) break;
      if (tries < patience) continue;
      run_chunk(c - 1, rank, work);
      std::this_thread::yield();
    }
    if (s == chunk.stages.size()) return;
    work(rank, chunk.stages[s]);
    level = chunk.stages[s].next;
  }
}

void Pipeline::for_stages(const carya_queue& queue,
                          const std::function<void(const Stage&)>& work) const {
  team(queue).try_each(std::ssize(chunks_), [&](Index c) {
    std::ranges::for_each(chunks_[is_upper_ ? chunks_.size() - 1 - c : c].stages, work);
  });
}

}  // namespace carya::backend::cpu
