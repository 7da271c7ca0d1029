// Finds the rows of each front, and where the matrix and the children go in it.
#include <algorithm>
#include <functional>

#include "symbolic/symbolic.hpp"

namespace carya::detail {
namespace {

constexpr Index fronts_per_run = 256;

/// For each front, the columns beyond its pivots in its rows of the matrix and in its children's
/// updates.
class Updates {
 public:
  Updates(const Pattern& permuted, const Supernodes& supernodes, const FrontTree& tree)
      : start_(starts_of<Index>(supernodes.tree.size(),
                                [&](Int f) { return supernodes.most_updates[f]; })),
        size_(supernodes.tree.size()),
        rows_(start_.back()) {
    supernodes.tree.upward<Scratch>([&](Scratch& scratch, Int f) {
      scratch.seen_by.resize(permuted.columns, -1);
      const Int end = tree.pivot_start[f + 1];
      const auto take_new = [&](std::span<const Int> rows, Int* to) {
        for (auto row = rows.rbegin(); row != rows.rend() && *row >= end; ++row) {
          if (std::exchange(scratch.seen_by[*row], f) != f) *to++ = *row;
        }
        return to;
      };
      // The new rows fall. Those of a few children are merged in turn, and the others sorted.
      Int* const first = rows_.data() + start_[f];
      Int* middle = first;
      Int* last = first;
      const auto merge = [&] {
        scratch.merged.resize(last - first);
        std::merge(first, middle, middle, last, scratch.merged.begin(), std::greater());
        middle = std::ranges::copy(scratch.merged, first).out;
      };
      for (const Int c : tree.children.neighbours(f)) {
        last = take_new(of(c), last);
        if (tree.children.degree(f) <= few_children) merge();
      }
      for (Int i = tree.row_start[f]; i < tree.row_start[f + 1]; ++i)
        last = take_new(permuted.row(i), last);
      std::sort(middle, last, std::greater());
      merge();
      std::reverse(first, last);
      size_[f] = static_cast<Int>(last - first);
    });
  }

  [[nodiscard]] std::span<const Int> of(Int f) const {
    return {rows_.data() + start_[f], static_cast<std::size_t>(size_[f])};
  }

 private:
  static constexpr int few_children = 4;

  struct Scratch {
    Array<Int> seen_by;
    Array<Int> merged;
  };

  Array<Index> start_;
  Array<Int> size_;
  Array<Int> rows_;
};

}  // namespace

FrontTree::FrontTree(const Pattern& permuted, const Supernodes& supernodes, Array<Int> rows)
    : parent(supernodes.tree.parent),
      children(children_of(parent)),
      pivot_start(supernodes.pivot_start),
      row_start(std::move(rows)),
      entry_row(permuted.column.size()) {
  const bool takes_whole_rows = !row_start.empty();
  if (!takes_whole_rows) row_start = pivot_start;
  const Updates updates(permuted, supernodes, *this);
  update_start = starts_of<Index>(children.size(), [&](Int f) { return updates.of(f).size(); });
  update_row.resize(update_start.back());
  parent_row.resize(update_start.back());

  const auto locate = [&](Array<Int>& place, Int f) {
    place.resize(permuted.columns);
    std::ranges::copy(updates.of(f), update_row.begin() + update_start[f]);

    Int next = 0;
    for (Int j = pivot_start[f]; j < pivot_start[f + 1]; ++j) place[j] = next++;
    for (const Int row : updates.of(f)) place[row] = next++;
    for (const Int c : children.neighbours(f)) {
      std::ranges::transform(updates.of(c), parent_row.begin() + update_start[c],
                             [&](Int row) { return place[row]; });
    }
    for (Int i = row_start[f]; i < row_start[f + 1]; ++i) {
      std::ranges::transform(permuted.row(i), entry_row.begin() + permuted.row_start[i],
                             [&](Int j) { return takes_whole_rows || j >= i ? place[j] : -1; });
    }
  };
  for_each_with<Array<Int>>(children.size(), locate, fronts_per_run);
}

carya_front_tree FrontTree::view(const Pattern& permuted, const Array<Int>& mirror) const {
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
