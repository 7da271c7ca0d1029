// Renumbers a pattern, so that the numeric phases work in the order of elimination throughout.
#include <algorithm>

#include "symbolic/symbolic.hpp"

namespace carya::detail {

Pattern permute(const Pattern& pattern, const Permutation& order) {
  const Permutation position = inverse(order);
  Pattern result{pattern.rows, pattern.columns, pattern.given, pattern.storage, {0}, {}, {0}, {}};
  result.column.reserve(pattern.column.size());
  result.source_start.reserve(pattern.source_start.size());
  result.source.reserve(pattern.source.size());
  std::vector<std::pair<Int, Int>> row;
  for (const Int i : order) {
    row.clear();
    for (Int e = pattern.row_start[i]; e < pattern.row_start[i + 1]; ++e) {
      row.emplace_back(position[pattern.column[e]], e);
    }
    std::ranges::sort(row);
    for (const auto& [j, e] : row) {
      result.column.push_back(j);
      std::ranges::copy(pattern.sources(e), std::back_inserter(result.source));
      result.source_start.push_back(static_cast<Int>(result.source.size()));
    }
    result.row_start.push_back(static_cast<Int>(result.column.size()));
  }
  return result;
}

std::vector<Int> mirror_entries(const Pattern& pattern) {
  std::vector<Int> mirror(pattern.column.size(), -1);
  // Rows are sorted and taken in turn, so the search in row j only ever moves forwards.
  std::vector<Int> next = pattern.row_start;
  for (Int i = 0, e = 0; i < pattern.rows; ++i) {
    for (const Int j : pattern.row(i)) {
      Int& at = next[j];
      while (at < pattern.row_start[j + 1] && pattern.column[at] < i) ++at;
      if (at < pattern.row_start[j + 1] && pattern.column[at] == i) mirror[e] = at;
      ++e;
    }
  }
  return mirror;
}

}  // namespace carya::detail
