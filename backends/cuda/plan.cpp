#include "cuda/plan.hpp"

#include <algorithm>
#include <climits>
#include <utility>

#include "common/boundary.hpp"

namespace carya::backend::cuda {
namespace {

/// Update tiles run in bands this many tiles wide, so that those running together share most of
/// their operands in the second-level cache.
constexpr int band_tiles = 16;

/// Rows [top, bottom) of a child's update, which all fall into one row of its parent's tiles.
struct Run {
  int tile, top, bottom;
};

/// The pieces of one tiled front after another, grouped by tile in packed order, with the children
/// in theirs.
class PieceLister {
 public:
  PieceLister(const Tree& tree, Plan& plan, int tile) : tree_(tree), plan_(plan), tile_(tile) {}

  /// Appends to `start` where each tile's pieces start, and where the last end.
  void append(int f, int tiles, detail::Array<int>& start) {
    runs_.clear();
    run_start_.assign(1, 0);
    for (const int c : tree_.children(f)) list_runs(c, plan_.fronts[f]);
    next_.assign(packed_size<Index>(tiles), 0);
    for_pieces(f, tiles, [](int& count, const Piece& /*piece*/) { ++count; });
    Index end = std::ssize(plan_.pieces);
    for (int& next : next_) {
      start.push_back(static_cast<int>(end));
      end += std::exchange(next, start.back());
    }
    if (end > INT_MAX) throw Failure(CARYA_UNSUPPORTED, "the fronts have more than 2^31 parts");
    start.push_back(static_cast<int>(end));
    plan_.pieces.resize(end);
    for_pieces(f, tiles, [&](int& next, const Piece& piece) { plan_.pieces[next++] = piece; });
  }

 private:
  void list_runs(int child, const Front& parent) {
    const std::span<const int> rows = tree_.parent_rows(child);
    for (auto top = rows.begin(); top != rows.end();) {
      const bool is_pivot = *top < parent.pivots;
      const int t = (is_pivot ? *top : *top - parent.pivots) / tile_;
      const int end =
          is_pivot ? std::min(parent.pivots, (t + 1) * tile_) : parent.pivots + (t + 1) * tile_;
      const auto bottom = std::find_if(top, rows.end(), [end](int i) { return i >= end; });
      runs_.push_back({is_pivot ? t : parent.pivot_tiles + t, static_cast<int>(top - rows.begin()),
                       static_cast<int>(bottom - rows.begin())});
      top = bottom;
    }
    run_start_.push_back(std::ssize(runs_));
  }

  template <class Visit>
  void for_pieces(int f, int tiles, const Visit& visit) {
    for (int k = 0; const int c : tree_.children(f)) {
      const Front& child = plan_.fronts[c];
      const auto end = runs_.begin() + run_start_[k + 1];
      for (auto column = runs_.begin() + run_start_[k++]; column != end; ++column) {
        for (auto row = column; row != end; ++row) {
          visit(next_[packed_column<Index>(tiles, column->tile) + row->tile],
                Piece{child.update, child.update_start, child.updates, row->top, row->bottom,
                      column->top, column->bottom});
        }
      }
    }
  }

  const Tree& tree_;
  Plan& plan_;
  int tile_;
  std::vector<Run> runs_;
  std::vector<Index> run_start_;
  std::vector<int> next_;
};

}  // namespace

Plan::Plan(const Tree& tree, const Geometry& geometry)
    : fronts(tree.fronts, Front{}), entry_target(tree.entry_start[tree.order]) {
  lay_out_fronts(tree, geometry);
  const std::vector<Index> sizes = packed_update_sizes(tree);
  const Placement placement = place_updates({tree.parent, sizes.size()}, sizes);
  arena_size = placement.size;
  for (int f = 0; f < tree.fronts; ++f) {
    Front& front = fronts[f];
    front.update = placement.offset[f];
    const int pivots = front.pivots;
    const int gap = front.update_offset - pivots;
    for (int j = 0; j < front.pivots; ++j) {
      const int i = front.first_pivot + j;
      const Index column = front.panel + Index{j} * front.leading;
      for (int e = tree.entry_start[i]; e < tree.entry_start[i + 1]; ++e) {
        const int row = tree.entry_row[e];
        const Index target = column + row + (row < pivots ? 0 : gap);
        entry_target[e] = target | -static_cast<Index>(row < 0);
      }
    }
  }
  list_small_fronts(tree);
  list_tasks(tree, geometry.tile);
}

void Plan::lay_out_fronts(const Tree& tree, const Geometry& geometry) {
  for (int f = 0; f < tree.fronts; ++f) {
    Front& front = fronts[f];
    while (front.tier < tiled && tree.variables(f) > geometry.tiers[front.tier].rows) ++front.tier;
    const bool is_tiled = front.tier == tiled;
    const int alignment = is_tiled ? geometry.alignment : 1;
    front.update_start = tree.update_start[f];
    front.first_pivot = tree.pivot_start[f];
    front.pivots = tree.pivots(f);
    front.updates = tree.updates(f);
    front.update_offset = round_up(front.pivots, alignment);
    front.leading = front.update_offset + round_up(front.updates, alignment);
    front.panel = round_up(factor_size, alignment);
    factor_size = front.panel + Index{front.leading} * front.pivots;
    front.parent = tree.parent[f];
    front.first_child = tree.child_start[f];
    front.end_child = tree.child_start[f + 1];
    front.pivot_tiles = is_tiled ? ceil_div(front.pivots, geometry.tile) : 1;
    const int update_tiles = is_tiled ? ceil_div(front.updates, geometry.tile) : 1;
    front.first_tile_row = tile_rows;
    if (is_tiled) tile_rows += front.pivot_tiles + update_tiles;
    if (front.parent < 0) continue;
    Front& parent = fronts[front.parent];
    parent.tier = std::max(parent.tier, front.tier);
    parent.factor_arrivals += packed_size(update_tiles);
    parent.solve_arrivals += update_tiles;
  }
}

void Plan::list_small_fronts(const Tree& tree) {
  for (int f = 0; f < tree.fronts; ++f) {
    const int tier = fronts[f].tier;
    if (tier == tiled) continue;
    if (std::ranges::none_of(tree.children(f), [&](int c) { return fronts[c].tier == tier; })) {
      starts[tier].push_back(f);
    }
    if (tree.children(f).empty()) small_leaves.push_back(f);
    if (tree.parent[f] < 0 || fronts[tree.parent[f]].tier == tiled) small_downward.push_back(f);
  }
  for (std::size_t next = 0; next < small_downward.size();) {
    std::ranges::copy(tree.children(small_downward[next++]), std::back_inserter(small_downward));
  }
}

/// A stage is a diagonal tile, the tiles below it, or all the update tiles of a front. Stages go in
/// the order of the longest chain that waits for them, so that few blocks start early and wait.
void Plan::list_tasks(const Tree& tree, int tile) {
  struct Stage {
    int chain, front, number;
  };
  std::vector<Stage> stages;
  std::vector<int> chain(tree.fronts);
  PieceLister lister(tree, *this, tile);
  detail::Array<int> piece_start;
  std::vector<Index> first_tile(tree.fronts);
  const auto tiles_of = [&](const Front& front) {
    return front.pivot_tiles + ceil_div(front.updates, tile);
  };
  for (int f = tree.fronts - 1; f >= 0; --f) {
    const Front& front = fronts[f];
    if (front.tier != tiled) continue;
    chain[f] = front.parent < 0 ? 0 : chain[front.parent];
    for (int number = 2 * front.pivot_tiles; number >= 0; --number)
      stages.push_back({++chain[f], f, number});
    first_tile[f] = std::ssize(piece_start);
    lister.append(f, tiles_of(front), piece_start);
  }
  std::ranges::sort(stages, {}, [](const Stage& s) { return std::pair(-s.chain, s.front); });

  factor_tasks.reserve(piece_start.size());
  for (const Stage& stage : stages) {
    const Front& front = fronts[stage.front];
    const int tiles = tiles_of(front);
    const auto add = [&](int i, int j) {
      const int* const start =
          &piece_start[first_tile[stage.front] + packed_column<Index>(tiles, j) + i];
      const Task task{stage.front, i, j, start[0], start[1]};
      factor_tasks.push_back(task);
      if (i == j) forward_tasks.push_back(task);
      if (i == j && j < front.pivot_tiles) backward_tasks.push_back(task);
    };
    const int j = stage.number / 2;
    if (j == front.pivot_tiles) {
      for (int left = j; left < tiles; left += band_tiles) {
        for (int i = left; i < tiles; ++i) {
          for (int column = left; column <= std::min(i, left + band_tiles - 1); ++column)
            add(i, column);
        }
      }
    } else if (stage.number % 2 == 0) {
      add(j, j);
    } else {
      for (int i = j + 1; i < tiles; ++i) add(i, j);
    }
  }
  std::ranges::reverse(backward_tasks);
}

}  // namespace carya::backend::cuda
