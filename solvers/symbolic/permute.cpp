// Renumbers a pattern, so that the numeric phases work in the order of elimination throughout.
#include <algorithm>

#include "message.hpp"
#include "symbolic/symbolic.hpp"

namespace carya::detail {

namespace {

/// Builds a pattern row by row from the entries of another.
class Builder {
 public:
  Builder(const Pattern& from, Int rows, Int columns)
      : from_(from), result_{rows, columns, from.given, from.storage, {0}, {}, {0}, {}} {
    result_.column.reserve(from.column.size());
    result_.source_start.reserve(from.source_start.size());
    result_.source.reserve(from.source.size());
  }

  /// An `entry` of -1 is a zero, which has no sources.
  void add(Int column, Int entry) {
    result_.column.push_back(column);
    if (entry >= 0) std::ranges::copy(from_.sources(entry), std::back_inserter(result_.source));
    result_.source_start.push_back(static_cast<Int>(result_.source.size()));
  }

  void end_row() { result_.row_start.push_back(static_cast<Int>(result_.column.size())); }
  Pattern finish() && { return std::move(result_); }

 private:
  const Pattern& from_;
  Pattern result_;
};

}  // namespace

Pattern permute(const Pattern& pattern, const Permutation& rows, const Permutation& columns) {
  const Permutation position = inverse(columns);
  Builder builder(pattern, pattern.rows, pattern.columns);
  std::vector<std::pair<Int, Int>> row;
  for (const Int i : rows) {
    row.clear();
    for (Int e = pattern.row_start[i]; e < pattern.row_start[i + 1]; ++e)
      row.emplace_back(position[pattern.column[e]], e);
    std::ranges::sort(row);
    for (const auto& [j, e] : row) builder.add(j, e);
    builder.end_row();
  }
  return std::move(builder).finish();
}

Pattern transpose(const Pattern& pattern) {
  const Graph columns = columns_of(pattern);
  std::vector<Int> next = pattern.row_start;
  Builder builder(pattern, pattern.columns, pattern.rows);
  for (Int j = 0; j < pattern.columns; ++j) {
    for (const Int i : columns.neighbours(j)) builder.add(i, next[i]++);
    builder.end_row();
  }
  return std::move(builder).finish();
}

Pattern symmetrize(Pattern pattern) {
  const Graph graph = graph_of(pattern);
  const Index entries = std::ssize(graph.adjacent) + pattern.rows;
  if (entries == std::ssize(pattern.column)) return pattern;
  if (entries > max_sparse_size)
    fail("A and its transpose together exceed the limit of ", max_sparse_size, " entries");
  Builder builder(pattern, pattern.rows, pattern.columns);
  for (Int i = 0, e = 0; i < pattern.rows; ++i) {
    const auto add = [&](Int j) {
      builder.add(j, e < pattern.row_start[i + 1] && pattern.column[e] == j ? e++ : -1);
    };
    const auto row = graph.neighbours(i);
    const auto diagonal = std::ranges::lower_bound(row, i);
    std::for_each(row.begin(), diagonal, add);
    add(i);
    std::for_each(diagonal, row.end(), add);
    builder.end_row();
  }
  return std::move(builder).finish();
}

std::vector<Int> mirror_entries(const Pattern& pattern) {
  // Rows are sorted and taken in turn, so the entries of row j are met in their order.
  std::vector<Int> next = pattern.row_start;
  std::vector<Int> mirror(pattern.column.size());
  std::ranges::transform(pattern.column, mirror.begin(), [&](Int j) { return next[j]++; });
  return mirror;
}

}  // namespace carya::detail
