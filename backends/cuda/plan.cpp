#include "cuda/plan.hpp"

#include <algorithm>
#include <climits>
#include <numeric>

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

std::vector<Run> runs_of(std::span<const int> parent_rows, const Front& parent, int tile) {
  std::vector<Run> runs;
  for (int r = 0; r < std::ssize(parent_rows); ++r) {
    const int i = parent_rows[r];
    const int t = i < parent.pivots ? i / tile : parent.pivot_tiles + (i - parent.pivots) / tile;
    if (runs.empty() || runs.back().tile != t) runs.push_back({t, r, r});
    ++runs.back().bottom;
  }
  return runs;
}

/// Appends the pieces of front f, grouped by tile in packed order with the children in theirs, and
/// returns where each tile's pieces start.
std::vector<int> append_pieces(const Tree& tree, Plan& plan, int f, int tiles, int tile) {
  std::vector<std::pair<Index, Piece>> found;
  for (const int c : tree.children(f)) {
    const Front& child = plan.fronts[c];
    const std::vector<Run> runs = runs_of(tree.parent_rows(c), plan.fronts[f], tile);
    for (auto column = runs.begin(); column != runs.end(); ++column) {
      for (auto row = column; row != runs.end(); ++row) {
        found.emplace_back(packed_column<Index>(tiles, column->tile) + row->tile,
                           Piece{child.update, child.update_start, child.updates, row->top,
                                 row->bottom, column->top, column->bottom});
      }
    }
  }
  if (plan.pieces.size() + found.size() > INT_MAX) {
    throw Failure(CARYA_UNSUPPORTED, "the fronts have more than 2^31 parts");
  }
  std::vector<int> start(packed_size<Index>(tiles) + 2);
  start[0] = start[1] = static_cast<int>(plan.pieces.size());
  for (const auto& [at, piece] : found) {
    if (at + 2 < std::ssize(start)) ++start[at + 2];
  }
  std::partial_sum(start.begin() + 1, start.end(), start.begin() + 1);
  plan.pieces.resize(plan.pieces.size() + found.size());
  for (const auto& [at, piece] : found) plan.pieces[start[at + 1]++] = piece;
  return start;
}

}  // namespace

Plan::Plan(const Tree& tree, const Geometry& geometry)
    : fronts(tree.fronts), entry_target(tree.entry_start[tree.order], -1) {
  lay_out_fronts(tree, geometry);
  const std::vector<Index> sizes = packed_update_sizes(tree);
  const Placement placement = place_updates({tree.parent, sizes.size()}, sizes);
  arena_size = placement.size;
  for (int f = 0; f < tree.fronts; ++f) {
    Front& front = fronts[f];
    front.update = placement.offset[f];
    for (int j = 0; j < front.pivots; ++j) {
      const int i = front.first_pivot + j;
      for (int e = tree.entry_start[i]; e < tree.entry_start[i + 1]; ++e) {
        const int row = tree.entry_row[e];
        if (row < 0) continue;
        entry_target[e] = front.panel + Index{j} * front.leading +
                          (row < front.pivots ? row : row - front.pivots + front.update_offset);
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
  std::vector<std::vector<int>> piece_start(tree.fronts);
  const auto tiles_of = [&](const Front& front) {
    return front.pivot_tiles + ceil_div(front.updates, tile);
  };
  for (int f = tree.fronts - 1; f >= 0; --f) {
    const Front& front = fronts[f];
    if (front.tier != tiled) continue;
    chain[f] = front.parent < 0 ? 0 : chain[front.parent];
    for (int number = 2 * front.pivot_tiles; number >= 0; --number)
      stages.push_back({++chain[f], f, number});
    piece_start[f] = append_pieces(tree, *this, f, tiles_of(front), tile);
  }
  std::ranges::sort(stages, {}, [](const Stage& s) { return std::pair(-s.chain, s.front); });

  for (const Stage& stage : stages) {
    const Front& front = fronts[stage.front];
    const int tiles = tiles_of(front);
    const auto add = [&](int i, int j) {
      const int* const start = &piece_start[stage.front][packed_column<Index>(tiles, j) + i];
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
