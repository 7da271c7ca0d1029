#include "cuda/plan.hpp"

#include <algorithm>
#include <climits>
#include <numeric>
#include <utility>

#include "common/boundary.hpp"
#include "parallel.hpp"

namespace carya::backend::cuda {
namespace {

/// Update tiles run in bands this many tiles wide, so that those running together share most of
/// their operands in the second-level cache.
constexpr int band_tiles = 16;

/// Rows [top, bottom) of a child's update, which all fall into one row of its parent's tiles.
struct Run {
  int tile, top, bottom;
};

int tiles_of(const Front& front, int tile) {
  return front.pivot_tiles + ceil_div(front.updates, tile);
}

/// The pieces of a tiled front.
class Pieces {
 public:
  Pieces() = default;
  Pieces(const Tree& tree, const Plan& plan, int f, int tile)
      : tiles_(tiles_of(plan.fronts[f], tile)) {
    for (const int c : tree.children(f)) {
      const Index first = std::ssize(runs_);
      list_runs(tree.parent_rows(c), plan.fronts[f], tile);
      children_.push_back({&plan.fronts[c], first, std::ssize(runs_)});
      size_ += packed_size(std::ssize(runs_) - first);
    }
  }

  [[nodiscard]] Index size() const { return size_; }

  /// Writes them from pieces[first], grouped by tile in packed order, with the children in theirs.
  void write(std::span<Piece> pieces, int first) {
    start_.assign(packed_size<Index>(tiles_) + 1, 0);
    for_pieces([](int& count, const Piece& /*piece*/) { ++count; });
    std::exclusive_scan(start_.begin() + 1, start_.end(), start_.begin() + 1, start_[0] = first);
    for_pieces([&](int& next, const Piece& piece) { pieces[next++] = piece; });
  }

  /// Once they are written.
  [[nodiscard]] Task task(int f, int i, int j) const {
    const int* const start = &start_[packed_column<Index>(tiles_, j) + i];
    return {f, i, j, start[0], start[1]};
  }

 private:
  struct Child {
    const Front* front;
    Index first_run, end_run;
  };

  void list_runs(std::span<const int> rows, const Front& parent, int tile) {
    for (auto top = rows.begin(); top != rows.end();) {
      const bool is_pivot = *top < parent.pivots;
      const int t = (is_pivot ? *top : *top - parent.pivots) / tile;
      const int end =
          is_pivot ? std::min(parent.pivots, (t + 1) * tile) : parent.pivots + (t + 1) * tile;
      const auto bottom = std::find_if(top, rows.end(), [end](int i) { return i >= end; });
      runs_.push_back({is_pivot ? t : parent.pivot_tiles + t, static_cast<int>(top - rows.begin()),
                       static_cast<int>(bottom - rows.begin())});
      top = bottom;
    }
  }

  template <class Visit>
  void for_pieces(const Visit& visit) {
    for (const auto [child, first, end] : children_) {
      for (Index j = first; j < end; ++j) {
        const Run column = runs_[j];
        for (const Run row : std::span(runs_).subspan(j, end - j)) {
          visit(start_[packed_column<Index>(tiles_, column.tile) + row.tile + 1],
                Piece{child->update, child->update_start, child->updates, row.top, row.bottom,
                      column.top, column.bottom});
        }
      }
    }
  }

  int tiles_ = 0;
  Index size_ = 0;
  std::vector<Child> children_;
  std::vector<Run> runs_;
  std::vector<int> start_;
};

/// A diagonal tile (an even number), the tiles below it, or all the update tiles of a front.
struct Stage {
  int chain, front, number;
  int tiled_front;  ///< Its place among those.

  [[nodiscard]] Index size(const Front& of, int tiles) const {
    const int rest = tiles - number / 2;
    if (number / 2 == of.pivot_tiles) return packed_size<Index>(rest);
    return number % 2 == 0 ? 1 : rest - 1;
  }

  template <class Visit>
  void for_tiles(const Front& of, int tiles, const Visit& visit) const {
    const int j = number / 2;
    if (j == of.pivot_tiles) {
      for (int left = j; left < tiles; left += band_tiles) {
        for (int i = left; i < tiles; ++i) {
          for (int column = left; column <= std::min(i, left + band_tiles - 1); ++column)
            visit(i, column);
        }
      }
    } else if (number % 2 == 0) {
      visit(j, j);
    } else {
      for (int i = j + 1; i < tiles; ++i) visit(i, j);
    }
  }
};

/// How many fronts or stages a thread takes at once. All, unless there are many.
Index step_for(Index count) { return count < 256 ? 256 : 8; }

/// Where each of `count` lists starts, and where the last ends.
template <class Size>
std::vector<Index> starts_by(Index count, const Size& size) {
  std::vector<Index> start(count + 1);
  for (Index k = 0; k < count; ++k) start[k + 1] = start[k] + size(k);
  if (start.back() > INT_MAX)
    throw Failure(CARYA_UNSUPPORTED, "the fronts have more than 2^31 parts");
  return start;
}

}  // namespace

Plan::Plan(const Tree& tree, const Geometry& geometry) : fronts(tree.fronts, Front{}) {
  lay_out_fronts(tree, geometry);
  const std::vector<Index> sizes = packed_update_sizes(tree);
  const Placement placement = place_updates({tree.parent, sizes.size()}, sizes);
  arena_size = placement.size;
  for (int f = 0; f < tree.fronts; ++f) fronts[f].update = placement.offset[f];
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

/// Stages go in the order of the longest chain that waits for them, so that few blocks start early
/// and wait.
void Plan::list_tasks(const Tree& tree, int tile) {
  std::vector<Stage> stages;
  std::vector<int> chain(tree.fronts);
  std::vector<int> tiled_fronts;
  for (int f = tree.fronts - 1; f >= 0; --f) {
    const Front& front = fronts[f];
    if (front.tier != tiled) continue;
    chain[f] = front.parent < 0 ? 0 : chain[front.parent];
    for (int number = 2 * front.pivot_tiles; number >= 0; --number)
      stages.push_back({++chain[f], f, number, static_cast<int>(tiled_fronts.size())});
    tiled_fronts.push_back(f);
  }
  std::ranges::sort(stages, {}, [](const Stage& s) { return std::pair(-s.chain, s.front); });

  const Index count = std::ssize(tiled_fronts);
  std::vector<Pieces> of(count);
  detail::for_each_index(
      count, [&](Index k) { of[k] = {tree, *this, tiled_fronts[k], tile}; }, step_for(count));
  const std::vector<Index> first_piece = starts_by(count, [&](Index k) { return of[k].size(); });
  pieces.resize(first_piece.back());
  detail::for_each_index(
      count, [&](Index k) { of[k].write(pieces, static_cast<int>(first_piece[k])); },
      step_for(count));

  const std::vector<Index> first_task = starts_by(std::ssize(stages), [&](Index s) {
    const Front& front = fronts[stages[s].front];
    return stages[s].size(front, tiles_of(front, tile));
  });
  factor_tasks.resize(first_task.back());
  const auto list = [&](Index s) {
    const Stage& stage = stages[s];
    Task* next = factor_tasks.data() + first_task[s];
    stage.for_tiles(fronts[stage.front], tiles_of(fronts[stage.front], tile),
                    [&](int i, int j) { *next++ = of[stage.tiled_front].task(stage.front, i, j); });
  };
  detail::for_each_index(std::ssize(stages), list, step_for(count));

  for (const Stage& stage : stages) {
    const Front& front = fronts[stage.front];
    const int first = stage.number / 2;
    if (stage.number % 2 != 0) continue;
    for (int j = first; j < (first < front.pivot_tiles ? first + 1 : tiles_of(front, tile)); ++j)
      forward_tasks.push_back(of[stage.tiled_front].task(stage.front, j, j));
    if (first < front.pivot_tiles) backward_tasks.push_back(forward_tasks.back());
  }
  std::ranges::reverse(backward_tasks);
}

}  // namespace carya::backend::cuda
