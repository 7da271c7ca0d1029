// What the kernels of a sweep see of a front tree, and the shapes that they work in.
#pragma once

#include "cuda/plan.hpp"
#include "cuda/warp_sums.cuh"

namespace carya::backend::cuda {

template <class T>
constexpr int tile_side = 2 * WarpSums<T>::side;

/// Columns start on a 32-byte sector. Small fronts take up to 7, 17 and 37 KB of shared memory.
template <class T>
constexpr Geometry geometry = [] {
  Geometry made{};
  made.tiers = {Tier{40, 32}, Tier{64, 64}, Tier{96, 128}};
  if (sizeof(T) > 8) made.tiers = {Tier{28, 32}, Tier{44, 64}, Tier{67, 128}};
  made.tile = tile_side<T>;
  made.alignment = 32 / sizeof(T);
  return made;
}();

template <class T>
struct DeviceTree {
  const Front* fronts;
  const int* child;
  const int* update_row;
  const int* parent_row;
  const Piece* pieces;
  T* factor;
  Real<T>* inverse_root;  ///< 1 / L(j, j).
};

/// One row, or column, of a front's tiles.
template <class T>
struct TileSpan {
  __device__ TileSpan(const Front& front, int index) : is_pivots(index < front.pivot_tiles) {
    start = (is_pivots ? index : index - front.pivot_tiles) * tile_side<T>;
    size = min(tile_side<T>, (is_pivots ? front.pivots : front.updates) - start);
    in_front = start + (is_pivots ? 0 : front.pivots);
    in_panel = start + (is_pivots ? 0 : front.update_offset);
  }

  bool is_pivots;
  int start;  ///< Among the pivots, or among the update rows.
  int size;
  int in_front;
  int in_panel;
};

/// A column-major matrix.
template <class T>
struct Columns {
  T* data;
  int leading;

  __device__ T& operator()(int i, int j) const { return data[j * leading + i]; }
};

/// A packed lower triangle.
template <class T>
struct Packed {
  T* data;
  int order;

  __device__ T& operator()(int i, int j) const { return data[packed_column(order, j) + i]; }
};

struct Position {
  int row, column;
};

/// The position of the e-th entry of a small packed triangle.
__device__ inline Position unpack(int order, int e) {
  const int from_end = packed_size(order) - 1 - e;
  const int length = static_cast<int>((sqrtf(static_cast<float>(8 * from_end + 2)) - 1) / 2);
  return {order - 1 - (from_end - packed_size(length)), order - 1 - length};
}

}  // namespace carya::backend::cuda
