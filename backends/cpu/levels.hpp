// The levels of a triangle, and the order of its chunks, as common/incomplete.hpp describes them.
#pragma once

#include <algorithm>
#include <climits>
#include <numeric>
#include <span>
#include <vector>

#include "array.hpp"
#include "common/incomplete.hpp"

namespace carya::backend::cpu {

class Levels {
 public:
  /// A chunk's size is a multiple of this.
  static constexpr int block_rows = 256;

  /// The upper triangle is solved from its last row.
  Levels(const Triangles& pattern, bool is_upper)
      : rows_(pattern.a.rows), is_upper_(is_upper), level_(rows_) {
    for (Index first = 0; first < rows_; first += block_rows) {
      LevelSpan span{INT_MAX, 0};
      for (Index p = first; p < std::min<Index>(rows_, first + block_rows); ++p) {
        const Entries entries = pattern.part(row_at(p), is_upper);
        int level = 0;
        for (int e = entries.first; e < entries.end; ++e)
          level = std::max(level, level_[pattern.a.column[e]] + 1);
        level_[row_at(p)] = level;
        span = {std::min(span.least, level), std::max(span.most, level)};
      }
      spans_.push_back(span);
    }
  }

  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] Index count() const { return LevelSpan::of(spans_).size(); }
  [[nodiscard]] int level(int row) const { return level_[row]; }
  [[nodiscard]] Index total_span(Index chunk_rows) const {
    return LevelSpan::total(spans_, chunk_rows / block_rows);
  }

  /// A chunk's rows by level, and within one as they come.
  [[nodiscard]] detail::Array<int> order(Index chunk, Index chunk_rows) const {
    const Index first = chunk * chunk_rows;
    detail::Array<int> result(std::min(chunk_rows, rows_ - first));
    const LevelSpan span = LevelSpan::of(
        std::span(spans_).subspan(first / block_rows, ceil_div(std::ssize(result), block_rows)));
    if (span.size() > 8 * std::ssize(result)) {
      for (Index p = first; int& row : result) row = row_at(p++);
      std::ranges::stable_sort(result, {}, [&](int row) { return level_[row]; });
      return result;
    }
    std::vector<int> next(span.size() + 1);
    const Index end = first + std::ssize(result);
    for (Index p = first; p < end; ++p) ++next[level_[row_at(p)] - span.least + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    for (Index p = first; p < end; ++p) result[next[level_[row_at(p)] - span.least]++] = row_at(p);
    return result;
  }

 private:
  [[nodiscard]] int row_at(Index position) const {
    return static_cast<int>(is_upper_ ? rows_ - 1 - position : position);
  }

  int rows_;
  bool is_upper_;
  detail::Array<int> level_;
  std::vector<LevelSpan> spans_;
};

}  // namespace carya::backend::cpu
