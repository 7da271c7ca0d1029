// How a GPU walks a front tree. Subtrees of small fronts are climbed by one block at a time, with
// the front in shared memory. The other fronts are cut into tiles, each a task that waits only for
// tasks before it in one list, so that a whole sweep over them is one launch.
#pragma once

#include <array>
#include <vector>

#include "array.hpp"
#include "common/tree.hpp"

namespace carya::backend::cuda {

/// A small front has at most `rows` rows, and its block has `threads` threads.
struct Tier {
  int rows, threads;
};

constexpr int small_tiers = 3;
/// The tier of a front that is cut into tiles. No front has a lower tier than its children.
constexpr int tiled = small_tiers;

/// What depends on the scalar type.
struct Geometry {
  std::array<Tier, small_tiers> tiers;
  int tile;
  int alignment;  ///< In scalars, of the pivot rows and the update rows of each tiled column.
};

struct Front {
  Index panel;         ///< Into the factor: `pivots` columns, `leading` apart.
  Index update;        ///< Into the arena.
  Index update_start;  ///< Into the tree's arrays of update rows.
  int first_pivot, pivots, updates;
  int leading;
  int update_offset;  ///< Where the update rows start in a column of the panel.
  int parent;
  int first_child, end_child;
  int tier;
  int pivot_tiles;      ///< 1 for a small front.
  int first_tile_row;   ///< Into the counters that the tile rows of all fronts have.
  int factor_arrivals;  ///< How many parts the children's updates come in,
  int solve_arrivals;   ///< and how many their updates of a right-hand side.
};

/// The part of a child's update that falls into one tile.
struct Piece {
  Index update, update_start;
  int order;
  int top, bottom, left, right;
};

/// A tile of a front. The pivots and the update rows each start a new row and column of tiles.
struct Task {
  int front;
  int row, column;
  int first_piece, end_piece;
};

struct Plan {
  Plan(const Tree& tree, const Geometry& geometry);

  detail::Array<Front> fronts;
  Index factor_size = 0;
  Index arena_size = 0;
  int tile_rows = 0;

  /// For each tier, the fronts that have no child in it.
  std::array<std::vector<int>, small_tiers> starts;
  std::vector<int> small_leaves;
  /// The small fronts by depth.
  std::vector<int> small_downward;

  detail::Array<Piece> pieces;
  detail::Array<Task> factor_tasks;
  /// The diagonal tiles stand for the rows of tiles, and those of the pivots for the columns.
  std::vector<Task> forward_tasks;
  std::vector<Task> backward_tasks;

 private:
  void lay_out_fronts(const Tree& tree, const Geometry& geometry);
  void list_small_fronts(const Tree& tree);
  void list_tasks(const Tree& tree, int tile);
};

}  // namespace carya::backend::cuda
