// Finds the rows of each front, and where the matrix and the children go in it.
#include <algorithm>

#include "parallel.hpp"
#include "symbolic/forest.hpp"
#include "symbolic/symbolic.hpp"

namespace carya::detail {
namespace {

constexpr Index fronts_per_run = 256;

/// For each front, the rows beyond its pivots of its pivot columns and of its children's updates.
/// Fronts of one height are independent.
std::vector<std::vector<Int>> find_updates(const Graph& ordered, const FrontTree& tree) {
  const Int fronts = tree.children.size();
  std::vector<Int> height(fronts);
  for (Int f = 0; f < fronts; ++f) {
    if (tree.parent[f] >= 0)
      height[tree.parent[f]] = std::max(height[tree.parent[f]], height[f] + 1);
  }
  const Graph by_height = children_of(height);
  std::vector<std::vector<Int>> updates(fronts);
  const auto find = [&](Int f, std::vector<Int>& rows, std::vector<Int>& merged) {
    constexpr int few_children = 4;
    const Int end = tree.pivot_start[f + 1];
    const bool merges = tree.children.degree(f) <= few_children;
    const auto beyond = [&](Int c) {
      return std::span(std::ranges::lower_bound(updates[c], end), updates[c].end());
    };
    rows.assign(ordered.adjacent.begin() + ordered.start[tree.pivot_start[f]],
                ordered.adjacent.begin() + ordered.start[end]);
    std::erase_if(rows, [end](Int row) { return row < end; });
    for (const Int c : merges ? std::span<const Int>() : tree.children.neighbours(f))
      std::ranges::copy(beyond(c), std::back_inserter(rows));
    std::ranges::sort(rows);
    rows.erase(std::ranges::unique(rows).begin(), rows.end());
    for (const Int c : merges ? tree.children.neighbours(f) : std::span<const Int>()) {
      merged.resize(rows.size() + updates[c].size());
      merged.erase(std::ranges::set_union(rows, beyond(c), merged.begin()).out, merged.end());
      rows.swap(merged);
    }
    updates[f] = rows;
  };
  using Scratch = std::pair<std::vector<Int>, std::vector<Int>>;
  for (Int h = 0; h < fronts && by_height.degree(h) > 0; ++h) {
    const auto level = by_height.neighbours(h);
    for_runs_with(
        std::ssize(level), fronts_per_run / 4, [] { return Scratch(); },
        [&](Scratch& scratch, Index first, Index end) {
          for (const Int f : level.subspan(first, end - first))
            find(f, scratch.first, scratch.second);
        });
  }
  return updates;
}

}  // namespace

FrontTree::FrontTree(const Graph& graph, const Pattern& permuted, const Supernodes& supernodes,
                     std::vector<Int> rows)
    : parent(supernodes.parent),
      children(children_of(parent)),
      pivot_start(supernodes.pivot_start),
      row_start(std::move(rows)),
      update_start{0},
      entry_row(permuted.column.size()) {
  const bool takes_whole_rows = !row_start.empty();
  if (!takes_whole_rows) row_start = pivot_start;
  const std::vector<std::vector<Int>> updates =
      find_updates(renumber(graph, supernodes.order), *this);
  for (const std::vector<Int>& update : updates)
    update_start.push_back(update_start.back() + std::ssize(update));
  update_row.resize(update_start.back());
  parent_row.resize(update_start.back());

  const auto make_places = [&] { return std::vector<Int>(graph.size()); };
  for_runs_with(children.size(), fronts_per_run, make_places,
                [&](std::vector<Int>& place, Index first, Index end) {
                  for (auto f = static_cast<Int>(first); f < end; ++f) {
                    std::ranges::copy(updates[f], update_row.begin() + update_start[f]);
                    Int next = 0;
                    for (Int j = pivot_start[f]; j < pivot_start[f + 1]; ++j) place[j] = next++;
                    for (const Int row : updates[f]) place[row] = next++;
                    for (const Int c : children.neighbours(f)) {
                      std::ranges::transform(updates[c], parent_row.begin() + update_start[c],
                                             [&](Int row) { return place[row]; });
                    }
                    for (Int i = row_start[f]; i < row_start[f + 1]; ++i) {
                      std::ranges::transform(
                          permuted.row(i), entry_row.begin() + permuted.row_start[i],
                          [&](Int j) { return takes_whole_rows || j >= i ? place[j] : -1; });
                    }
                  }
                });
}

carya_front_tree FrontTree::view(const Pattern& permuted, const std::vector<Int>& mirror) const {
  return {.rows = permuted.rows,
          .order = permuted.columns,
          .fronts = children.size(),
          .parent = parent.data(),
          .child_start = children.start.data(),
          .child = children.adjacent.data(),
          .pivot_start = pivot_start.data(),
          .update_start = update_start.data(),
          .update_row = update_row.data(),
          .parent_row = parent_row.data(),
          .row_start = row_start.data(),
          .entry_start = permuted.row_start.data(),
          .entry_row = entry_row.data(),
          .mirror = mirror.empty() ? nullptr : mirror.data()};
}

}  // namespace carya::detail
