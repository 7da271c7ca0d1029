// Renumbers a pattern, so that the numeric phases work in the order of elimination throughout.
#include <algorithm>
#include <array>
#include <vector>

#include "symbolic/symbolic.hpp"

namespace carya::detail {
namespace {

/// The pattern whose row i has `length(i)` entries. fill(i, column, entry) writes their columns in
/// order, and for each the entry of `from` that goes there, or -1 for a zero, which has no sources.
template <class Length, class Fill>
Pattern build(const Pattern& from, Int rows, Int columns, const Length& length, const Fill& fill) {
  Pattern result{rows, columns, from.given, from.storage, starts_of(rows, length), {}, {}, {}};
  const Int entries = result.row_start.back();
  const bool is_one_to_one = from.is_one_to_one() && entries == std::ssize(from.source);
  Array<Int> entry(entries);
  result.column.resize(entries);
  for_each_index(
      rows,
      [&](Int i) {
        const std::span own(entry.data() + result.row_start[i], result.row(i).size());
        fill(i, result.column.data() + result.row_start[i], own.data());
        if (is_one_to_one)
          std::ranges::transform(own, own.begin(), [&](Int e) { return from.source[e]; });
      },
      rows_per_run(from));
  if (is_one_to_one) {
    result.source = std::move(entry);
    return result;
  }
  const auto sources = [&](Int e) {
    return entry[e] < 0 ? std::span<const Int>() : from.sources(entry[e]);
  };
  result.source_start = starts_of(entries, [&](Int e) { return sources(e).size(); });
  result.source.resize(from.source.size());
  for_each_index(entries, [&](Int e) {
    std::ranges::copy(sources(e), result.source.begin() + result.source_start[e]);
  });
  return result;
}

/// Sorts distinct columns, and numbers them from `first` as they were before. A short row counts
/// the lesser columns for each, which takes no branch that depends on them.
void sort_row(std::span<Int> column, Int* entry, Int first) {
  constexpr Int short_row = 96;
  constexpr Int lanes = 4;
  const auto size = static_cast<Int>(column.size());
  if (size > short_row) {
    std::vector<std::pair<Int, Int>> links(size);
    for (Int k = 0; k < size; ++k) links[k] = {column[k], first + k};
    std::ranges::sort(links, {}, &std::pair<Int, Int>::first);
    for (Int k = 0; k < size; ++k) std::tie(column[k], entry[k]) = links[k];
    return;
  }
  std::array<Int, short_row + lanes> old;
  std::ranges::copy(column, old.begin());
  std::fill_n(old.begin() + size, lanes, 0);
  for (Int k = 0; k < size; k += lanes) {
    std::array<Int, lanes> rank{};
    for (Int other = 0; other < size; ++other) {
#pragma omp simd
      for (Int lane = 0; lane < lanes; ++lane) rank[lane] += old[other] < old[k + lane] ? 1 : 0;
    }
    for (Int lane = 0; lane < std::min(lanes, size - k); ++lane) {
      column[rank[lane]] = old[k + lane];
      entry[rank[lane]] = first + k + lane;
    }
  }
}

}  // namespace

Pattern permute(const Pattern& pattern, const Permutation& rows, const Permutation& columns) {
  const Permutation position = inverse(columns);
  return build(
      pattern, pattern.rows, pattern.columns, [&](Int k) { return pattern.row(rows[k]).size(); },
      [&](Int k, Int* column, Int* entry) {
        prefetch_list(pattern.row_start, pattern.column, rows, k);
        prefetch_list(pattern.row_start, pattern.source, rows, k);
        const auto row = pattern.row(rows[k]);
        std::ranges::transform(row, column, [&](Int j) { return position[j]; });
        sort_row({column, row.size()}, entry, pattern.row_start[rows[k]]);
      });
}

Pattern transpose(const Pattern& pattern) {
  const Graph columns = columns_of(pattern);
  return build(
      pattern, pattern.columns, pattern.rows, [&](Int j) { return columns.degree(j); },
      [&](Int j, Int* column, Int* entry) {
        std::ranges::copy(columns.neighbours(j), column);
        std::ranges::transform(columns.neighbours(j), entry,
                               [&](Int i) { return pattern.find(i, j); });
      });
}

Pattern symmetrize(const Pattern& pattern) {
  const Graph graph = graph_of(pattern);
  return build(
      pattern, pattern.rows, pattern.columns, [&](Int i) { return graph.degree(i) + 1; },
      [&](Int i, Int* column, Int* entry) {
        Int* const end = std::ranges::merge(graph.neighbours(i), std::array{i}, column).out;
        Int e = pattern.row_start[i];
        std::transform(column, end, entry, [&](Int j) {
          return e < pattern.row_start[i + 1] && pattern.column[e] == j ? e++ : -1;
        });
      });
}

bool has_diagonal(const Pattern& pattern) {
  return for_all(pattern.rows, [&](Int i) { return pattern.find(i, i) >= 0; });
}

Array<Int> mirror_entries(const Pattern& pattern) {
  Array<Int> mirror = filled<Int>(std::ssize(pattern.column), -1);
  const auto pair_row = [&](Int i) {
    const Int diagonal = pattern.find(i, i);
    for (Int e = diagonal; diagonal >= 0 && e < pattern.row_start[i + 1]; ++e) {
      mirror[e] = pattern.find(pattern.column[e], i);
      if (mirror[e] < 0) return false;
      mirror[mirror[e]] = e;
    }
    return diagonal >= 0;
  };
  const bool is_whole =
      for_all(pattern.rows, pair_row, rows_per_run(pattern)) &&
      for_all(std::ssize(mirror), [&](Index e) { return mirror[e] >= 0; }, 16 * light_step);
  return is_whole ? std::move(mirror) : Array<Int>();
}

}  // namespace carya::detail
