// Finds the rows of each front, and where the matrix and the children go in it.
#include <algorithm>
#include <utility>

#include "symbolic/forest.hpp"
#include "symbolic/symbolic.hpp"

namespace carya::detail {

FrontTree::FrontTree(const Graph& graph, const Pattern& permuted, const Supernodes& supernodes,
                     std::vector<Int> rows)
    : parent(supernodes.parent),
      children(children_of(parent)),
      pivot_start(supernodes.pivot_start),
      row_start(std::move(rows)),
      update_start{0},
      entry_row(permuted.column.size(), -1) {
  const bool takes_whole_rows = !row_start.empty();
  if (!takes_whole_rows) row_start = pivot_start;
  const Permutation position = inverse(supernodes.order);
  std::vector<Int> seen_in(graph.size(), -1);
  std::vector<Int> place(graph.size());
  for (Int f = 0; f < children.size(); ++f) {
    const Int first = pivot_start[f];
    const Int end = pivot_start[f + 1];

    // The update rows: those beyond the pivots, of the pivot columns and of the children's updates.
    const auto include = [&](Int row) {
      if (row >= end && std::exchange(seen_in[row], f) != f) update_row.push_back(row);
    };
    for (const Int c : children.neighbours(f)) {
      for (Index r = update_start[c]; r < update_start[c + 1]; ++r) include(update_row[r]);
    }
    for (Int j = first; j < end; ++j) {
      for (const Int v : graph.neighbours(supernodes.order[j])) include(position[v]);
    }
    std::sort(update_row.begin() + update_start[f], update_row.end());
    update_start.push_back(std::ssize(update_row));
    parent_row.resize(update_row.size());

    Int next = 0;
    for (Int j = first; j < end; ++j) place[j] = next++;
    for (Index r = update_start[f]; r < update_start[f + 1]; ++r) place[update_row[r]] = next++;
    for (const Int c : children.neighbours(f)) {
      for (Index r = update_start[c]; r < update_start[c + 1]; ++r)
        parent_row[r] = place[update_row[r]];
    }
    for (Int i = row_start[f]; i < row_start[f + 1]; ++i) {
      for (Int e = permuted.row_start[i]; e < permuted.row_start[i + 1]; ++e) {
        if (permuted.column[e] >= (takes_whole_rows ? first : i))
          entry_row[e] = place[permuted.column[e]];
      }
    }
  }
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
