// One triangle of ILU(0) on the CPU, in the order of cpu/levels.hpp. Threads take the chunks in
// turn, and each follows the one before it level by level. A row's sum has one order, so threads
// change no bit.
#pragma once

#include <array>
#include <climits>
#include <thread>
#include <utility>

#include "cpu/kernels.hpp"
#include "cpu/levels.hpp"
#include "cpu/team.hpp"

namespace carya::backend::cpu {

template <class T>
class Sweep {
 public:
  /// Rows of a chunk whose levels are at most `last`. Those after them start at level `next`.
  struct Stage {
    std::span<const SweepRow> rows;
    int last, next;
    Index values_at;  ///< Within the chunk's.
  };

  struct alignas(64) Chunk {
    std::span<SweepRow> rows;
    std::vector<Stage> stages;
    /// A length, and then that many columns, counted from the row. Rows may share one.
    std::vector<int> patterns;
    Index values_at = 0;
    /// All rows below this level are done, here and in the chunks before.
    alignas(64) std::atomic<int> progress = 0;
  };

  Sweep(const carya_queue& queue, const Triangles& lu, const Levels& levels, bool is_upper)
      : is_upper_(is_upper),
        chunk_rows_(wide_enough(levels)),
        rows_(levels.rows()),
        chunks_(ceil_div<Index>(levels.rows(), chunk_rows_)),
        is_shared_(2 * levels.total_span(chunk_rows_) >= 3 * levels.count()) {
    for_chunks(queue, [&](Chunk& chunk, Index c) { lay_out(chunk, c, lu, levels); });
    Index size = 0;
    for (Chunk& chunk : chunks_) size += std::exchange(chunk.values_at, size);
    values_.reserve(size);
  }

  void take_values(const carya_queue& queue, const IncompleteLu<T>& lu) {
    for_chunks(queue, [&](const Chunk& chunk, Index /*c*/) {
      T* to = values_.data() + chunk.values_at;
      for (const SweepRow& row : chunk.rows) {
        const Entries entries = lu.part(row.number, is_upper_);
        for (int e = entries.first; e < entries.end; ++e) *to++ = lu.values[e];
        if (is_upper_) *to++ = lu.inverse[row.number];
      }
    });
  }

  [[nodiscard]] Team team(const carya_queue& queue) const { return {queue, is_shared_}; }

  /// Calls work(rank, chunk, stage) for each stage, once the rows that it needs are done.
  template <class Work>
  void in_order(const Team& team, const Work& work) {
    for (Chunk& chunk : chunks_) chunk.progress.store(0, std::memory_order_relaxed);
    std::atomic<Index> next = 0;
    team.run([&](int rank) {
      for (Index c = next++; c < std::ssize(chunks_); c = next++) {
        Chunk& chunk = chunks_[c];
        int seen = c == 0 ? INT_MAX : 0;
        int level = 0;
        for (const Stage& stage : chunk.stages) {
          follow(c, stage.last, level, seen);
          work(rank, chunk, stage);
          level = stage.next;
        }
        follow(c, INT_MAX, level, seen);
      }
    });
  }

  /// x may be b.
  void solve(const carya_queue& queue, const T* b, T* x) {
    const auto substitute = kernels<T>().substitute[is_upper_ ? 1 : 0];
    in_order(team(queue), [&](int /*rank*/, const Chunk& chunk, const Stage& stage) {
      substitute(
          {stage.rows, chunk.patterns.data(), values_.data() + chunk.values_at + stage.values_at},
          b, x);
    });
  }

 private:
  /// Levels this wide keep a core busy, and are few enough streams for its prefetcher.
  static Index wide_enough(const Levels& levels) {
    constexpr Index width = 8;
    Index rows = 1024;
    while (rows < 65536 && levels.rows() < width * levels.total_span(rows) && rows < levels.rows())
      rows *= 2;
    return rows;
  }

  /// Tells the next chunk of this one's `level`, until the chunk before has reached `needed`.
  void follow(Index c, int needed, int level, int& seen) {
    constexpr int patience = 2000;
    for (int tries = 0, told = -1;; ++tries) {
      if (seen < needed) seen = chunks_[c - 1].progress.load(std::memory_order_acquire);
      if (const int reached = std::min(level, seen); reached != std::exchange(told, reached))
        chunks_[c].progress.store(reached, std::memory_order_release);
      if (seen >= needed) return;
      if (tries > patience) std::this_thread::yield();
    }
  }

  template <class Work>
  void for_chunks(const carya_queue& queue, const Work& work) {
    Team(queue, chunks_.size() > 2).try_each(std::ssize(chunks_), [&](Index c) {
      work(chunks_[c], c);
    });
  }

  void lay_out(Chunk& chunk, Index c, const Triangles& lu, const Levels& levels) {
    constexpr int stage_entries = 1000;  // Enough to hide a word from another core.
    const detail::Array<int> order = levels.order(c, chunk_rows_);
    chunk.rows = {rows_.data() + c * chunk_rows_, order.size()};
    Recent recent;
    recent.fill(-1);
    int first = 0;
    Index first_value = 0;
    for (int k = 0; k < std::ssize(order); ++k) {
      const int i = order[k];
      chunk.rows[k] = {
          i, share_pattern(chunk.patterns, recent, i, lu.part(i, is_upper_), lu.a.column)};
      chunk.values_at += lu.part(i, is_upper_).size() + (is_upper_ ? 1 : 0);
      const int next = k + 1 < std::ssize(order) ? levels.level(order[k + 1]) : INT_MAX;
      if (next == INT_MAX || chunk.values_at - first_value + 2 * (k - first) >= stage_entries) {
        chunk.stages.push_back(
            {chunk.rows.subspan(first, k + 1 - first), levels.level(i), next, first_value});
        first = k + 1;
        first_value = chunk.values_at;
      }
    }
  }

  /// Where some of the latest patterns start, by a hash.
  using Recent = std::array<int, 61>;

  static int share_pattern(std::vector<int>& patterns, Recent& recent, int i, Entries entries,
                           const int* column) {
    const std::span columns(column + entries.first, entries.size());
    unsigned hash = 0;
    for (const int j : columns) hash = 31 * hash + static_cast<unsigned>(j - i);
    int& at = recent[hash % recent.size()];
    if (at >= 0 && patterns[at] == entries.size() &&
        std::equal(columns.begin(), columns.end(), patterns.begin() + at + 1,
                   [&](int j, int offset) { return j - i == offset; }))
      return at;
    at = static_cast<int>(patterns.size());
    patterns.push_back(entries.size());
    for (const int j : columns) patterns.push_back(j - i);
    return at;
  }

  bool is_upper_;
  Index chunk_rows_;
  Buffer<SweepRow> rows_;
  std::vector<Chunk> chunks_;
  bool is_shared_;
  Buffer<T> values_;  ///< Each row's entries, and in U its inverse pivot.
};

}  // namespace carya::backend::cpu
