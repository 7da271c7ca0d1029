// Renumbers a pattern, so that the numeric phases work in the order of elimination throughout.
#include <algorithm>
#include <atomic>

#include "message.hpp"
#include "parallel.hpp"
#include "symbolic/symbolic.hpp"

namespace carya::detail {

namespace {

/// A column, and the entry of another pattern that goes there; -1 is a zero, which has no sources.
using Link = std::pair<Int, Int>;

/// The pattern whose row i has `length(i)` entries, which fill(i, links) gives in order.
template <class Length, class Fill>
Pattern build(const Pattern& from, Int rows, Int columns, const Length& length, const Fill& fill) {
  Pattern result{rows, columns, from.given, from.storage, starts_of(rows, length), {}, {}, {}};
  std::vector<Int> entry(result.row_start.back());
  result.column.resize(entry.size());
  for_runs_with(
      rows, light_step, [] { return std::vector<Link>(); },
      [&](std::vector<Link>& links, Index first, Index end) {
        for (auto i = static_cast<Int>(first); i < end; ++i) {
          links.clear();
          fill(i, links);
          for (Int e = result.row_start[i]; const Link& link : links) {
            std::tie(result.column[e], entry[e]) = link;
            ++e;
          }
        }
      });
  const auto entries = static_cast<Int>(entry.size());
  if (from.is_one_to_one() && entry.size() == from.source.size()) {
    for_each_index(entries, [&](Int e) { entry[e] = from.source[entry[e]]; }, 8 * light_step);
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

}  // namespace

Pattern permute(const Pattern& pattern, const Permutation& rows, const Permutation& columns) {
  const Permutation position = inverse(columns);
  return build(
      pattern, pattern.rows, pattern.columns, [&](Int k) { return pattern.row(rows[k]).size(); },
      [&](Int k, std::vector<Link>& links) {
        for (Int e = pattern.row_start[rows[k]]; e < pattern.row_start[rows[k] + 1]; ++e)
          links.emplace_back(position[pattern.column[e]], e);
        std::ranges::sort(links, {}, &Link::first);
      });
}

Pattern transpose(const Pattern& pattern) {
  const Graph columns = columns_of(pattern);
  return build(
      pattern, pattern.columns, pattern.rows, [&](Int j) { return columns.degree(j); },
      [&](Int j, std::vector<Link>& links) {
        for (const Int i : columns.neighbours(j)) links.emplace_back(i, pattern.find(i, j));
      });
}

Pattern symmetrize(const Pattern& pattern) {
  const Graph graph = graph_of(pattern);
  if (std::ssize(graph.adjacent) + pattern.rows > max_sparse_size) {
    fail("A, its transpose and its diagonal together exceed the limit of ", max_sparse_size,
         " entries");
  }
  return build(
      pattern, pattern.rows, pattern.columns, [&](Int i) { return graph.degree(i) + 1; },
      [&](Int i, std::vector<Link>& links) {
        for (const Int j : graph.neighbours(i)) links.emplace_back(j, pattern.find(i, j));
        links.emplace(std::ranges::lower_bound(links, i, {}, &Link::first), i, pattern.find(i, i));
      });
}

std::vector<Int> mirror_entries(const Pattern& pattern) {
  std::vector<Int> mirror(pattern.column.size());
  std::atomic<bool> is_whole = true;
  for_each_index(pattern.rows, [&](Int i) {
    bool has_all = pattern.find(i, i) >= 0;
    for (Int e = pattern.row_start[i]; e < pattern.row_start[i + 1]; ++e) {
      mirror[e] = pattern.find(pattern.column[e], i);
      has_all &= mirror[e] >= 0;
    }
    if (!has_all) is_whole.store(false, std::memory_order_relaxed);
  });
  if (!is_whole) mirror.clear();
  return mirror;
}

}  // namespace carya::detail
