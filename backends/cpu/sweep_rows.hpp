// A triangle of any pattern, whose units are its rows.
#pragma once

#include "cpu/kernels.hpp"
#include "cpu/sweep.hpp"

namespace carya::backend::cpu {

template <class T>
class RowSweep : public Sweep<T> {
 public:
  RowSweep(const carya_queue& queue, const Triangles& pattern, bool is_upper)
      : pattern_(pattern),
        is_upper_(is_upper),
        pipeline_(plan(queue)),
        rows_(pattern.a.rows),
        columns_(pipeline_.values()),
        values_(pipeline_.values()) {
    pipeline_.for_stages(queue, [&](const Pipeline::Stage& stage) {
      int* to = columns_.data() + stage.values_at;
      for (int k = stage.first; k < stage.end; ++k) {
        const int row = rows_.data()[k] = row_at(pipeline_.order()[k]);
        const Entries entries = pattern_.part(row, is_upper_);
        *to++ = entries.size();
        for (int e = entries.first; e < entries.end; ++e) *to++ = pattern_.a.column[e];
      }
    });
  }

  [[nodiscard]] Pipeline& pipeline() override { return pipeline_; }

  void for_rows(const Pipeline::Stage& stage,
                const std::function<void(int, int)>& work) const override {
    for (const int row : rows_of(stage)) work(row, row + 1);
  }

  void take_values(const Pipeline::Stage& stage, const IncompleteLu<T>& lu) override {
    T* to = values_.data() + stage.values_at;
    for (const int row : rows_of(stage)) {
      const Entries entries = lu.part(row, is_upper_);
      *to++ = is_upper_ ? lu.inverse[row] : from_real<T>(1);
      for (int e = entries.first; e < entries.end; ++e) *to++ = lu.values[e];
    }
  }

  void solve(const Pipeline::Stage& stage, const T* b, T* x) const override {
    kernels<T>().substitute_rows(rows_of(stage), columns_.data() + stage.values_at,
                                 values_.data() + stage.values_at, b, x);
  }

 private:
  /// The upper triangle is solved from its last row.
  [[nodiscard]] int row_at(int unit) const { return pattern_.row_at(unit, is_upper_); }

  [[nodiscard]] std::span<const int> rows_of(const Pipeline::Stage& stage) const {
    return {rows_.data() + stage.first, rows_.data() + stage.end};
  }

  /// The levels that chunks of `size` blocks go through, in all.
  static Index total_span(std::span<const LevelSpan> blocks, Index size) {
    Index sum = 0;
    for (Index first = 0; first < std::ssize(blocks); first += size) {
      LevelSpan span = blocks[first];
      for (Index b = first; b < std::min(first + size, std::ssize(blocks)); ++b)
        span.join(blocks[b]);
      sum += span.size();
    }
    return sum;
  }

  /// Chunks are as small as leaves their levels wide enough to keep a core busy.
  [[nodiscard]] Pipeline plan(const carya_queue& queue) const {
    constexpr int block = 1024;
    constexpr Index width = 8;
    constexpr Index most_blocks = 64;
    // Below this, moving x between the cores costs more than they gain.
    constexpr Index shared_entries = 500000;
    const int rows = pattern_.a.rows;
    detail::Array<int> level(rows);
    detail::Array<int> values(rows);
    std::vector<LevelSpan> spans(ceil_div<Index>(rows, block), {INT_MAX, 0});
    for (int unit = 0; unit < rows; ++unit) {
      const Entries entries = pattern_.part(row_at(unit), is_upper_);
      int own = 0;
      for (int e = entries.first; e < entries.end; ++e)
        own = std::max(own, level[row_at(pattern_.a.column[e])] + 1);
      level[unit] = own;
      values[unit] = entries.size() + 1;
      spans[unit / block].join({own, own});
    }
    Index blocks = 1;
    while (blocks < most_blocks && rows < width * total_span(spans, blocks)) blocks *= 2;
    std::vector<int> chunk_start;
    for (Index first = 0; first < rows; first += blocks * block)
      chunk_start.push_back(static_cast<int>(first));
    chunk_start.push_back(rows);
    const bool overlaps = 2 * total_span(spans, blocks) >= 3 * total_span(spans, std::ssize(spans));
    return {queue,       level,     values,
            chunk_start, is_upper_, overlaps && pattern_.a.entries >= shared_entries};
  }

  Triangles pattern_;
  bool is_upper_;
  Pipeline pipeline_;
  Buffer<int> rows_;
  /// For each row, its length and its inverse pivot, and then its entries.
  Buffer<int> columns_;
  Buffer<T> values_;
};

}  // namespace carya::backend::cpu
