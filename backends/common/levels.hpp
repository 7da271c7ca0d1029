// The order of a sparse triangular solve. A row's level is the longest chain of rows that it waits
// for. The rows are cut into chunks as they come, so that a chunk waits only for earlier ones, and
// each chunk takes its rows by level. Then a chunk has independent rows to work on, and the next
// can follow a few levels behind it.
#pragma once

#include <algorithm>
#include <climits>
#include <numeric>
#include <span>
#include <vector>

#include "array.hpp"
#include "common/scalar.hpp"

namespace carya::backend {

class Levels {
 public:
  /// A chunk's size is a multiple of this.
  static constexpr int block_rows = 256;

  /// For a pattern on the host. The upper triangle is solved from its last row.
  Levels(const carya_csr& a, bool is_upper)
      : rows_(a.rows), is_upper_(is_upper), level_(a.rows), length_(a.rows) {
    for (Index first = 0; first < rows_; first += block_rows) {
      Span span;
      for (Index p = first; p < std::min<Index>(rows_, first + block_rows); ++p) {
        const int i = row_at(p);
        const int level = is_upper ? find_level<-1>(a, i) : find_level<1>(a, i);
        span.join({level, level});
        longest_ = std::max(longest_, length_[i]);
      }
      count_ = std::max(count_, span.most + 1);
      spans_.push_back(span);
    }
  }

  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] int level(int row) const { return level_[row]; }
  /// A row's entries in the triangle, off the diagonal, and the most that any has.
  [[nodiscard]] int length(int row) const { return length_[row]; }
  [[nodiscard]] int longest() const { return longest_; }

  /// The levels that chunks of this size go through, in all.
  [[nodiscard]] Index total_span(Index chunk_rows) const {
    Index total = 0;
    for (Index first = 0; first < rows_; first += chunk_rows)
      total += span_of(first, chunk_rows).size();
    return total;
  }

  /// A chunk's rows by level, and within one as they come.
  [[nodiscard]] detail::Array<int> order(Index chunk, Index chunk_rows) const {
    const Index first = chunk * chunk_rows;
    detail::Array<int> result(std::min(chunk_rows, rows_ - first));
    const Span span = span_of(first, chunk_rows);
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
  struct Span {
    int least = INT_MAX;
    int most = 0;

    void join(Span other) { *this = {std::min(least, other.least), std::max(most, other.most)}; }
    [[nodiscard]] Index size() const { return most - least + 1; }
  };

  [[nodiscard]] int row_at(Index position) const {
    return static_cast<int>(is_upper_ ? rows_ - 1 - position : position);
  }

  /// Goes from the row's outer end to its diagonal.
  template <int Step>
  int find_level(const carya_csr& a, int i) {
    const int size = a.row_start[i + 1] - a.row_start[i];
    const Index outer = Step > 0 ? a.row_start[i] : a.row_start[i + 1] - 1;
    int level = 0;
    int k = 0;
    for (; k < size && Step * (i - a.column[outer + Step * k]) > 0; ++k)
      level = std::max(level, level_[a.column[outer + Step * k]] + 1);
    length_[i] = k;
    return level_[i] = level;
  }

  [[nodiscard]] Span span_of(Index first, Index rows) const {
    Span span;
    const Index end = std::min((first + rows) / block_rows, std::ssize(spans_));
    for (Index block = first / block_rows; block < end; ++block) span.join(spans_[block]);
    return span;
  }

  int rows_;
  bool is_upper_;
  detail::Array<int> level_;
  detail::Array<int> length_;
  std::vector<Span> spans_;
  int count_ = 0;
  int longest_ = 0;
};

}  // namespace carya::backend
