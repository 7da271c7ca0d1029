// The product of a carya_staircase on a GPU, in two passes that add in a fixed order.
#pragma once

#include "cuda/operands.cuh"

namespace carya::backend::cuda {

/// A warp has a tile of `height` x `width` to itself, and leaves its row sums and its column sums
/// in the workspace. It reads `step` columns at a time, with 256 bytes under way in each lane.
template <class T>
struct StairTiles {
  static constexpr int lane_rows = sizeof(T) == 4 ? 8 : 4;
  static constexpr int step = sizeof(T) == 16 ? 4 : 8;
  static constexpr int height = lane_rows * warp_size;
  static constexpr int warps = 4;

  Stairs<T> stairs;
  const T* x;
  T* y;
  int width;
  int down, across;  ///< The numbers of tiles.
  T *row_sums, *column_sums;

  /// The second pass, for one entry of y.
  __device__ void operator()(Index i, Index /*column*/) const {
    const bool is_row = i < stairs.rows;
    const T* const first = is_row ? row_sums + i : column_sums + (i - stairs.rows);
    const Index stride = is_row ? stairs.rows : stairs.columns;
    y[i] = batched_sum<8>(0, is_row ? across : down, 1, [&](int t) { return first[t * stride]; });
  }
};

template <class T>
class StairTile {
  using Tiles = StairTiles<T>;
  static constexpr int rows = Tiles::lane_rows;
  static constexpr int step = Tiles::step;

 public:
  __device__ StairTile(const Tiles& tiles, int top)
      : stairs_(tiles.stairs), factors_(tiles.x + stairs_.rows), top_(top) {
#pragma unroll
    for (int r = 0; r < rows; ++r) x_[r] = row(r) < stairs_.rows ? tiles.x[row(r)] : T{};
  }

  /// Takes in the columns from j, and returns their sums as transposed_sum does.
  __device__ T take(int j) {
    const int end = min(j + step, stairs_.columns);
    if (top_ >= stairs_.stored(end - 1).end || top_ + Tiles::height <= stairs_.stored(j).first)
      return T{};
    const auto common = stairs_.common(j, end);
    const bool is_inner =
        end == j + step && top_ >= common.first && top_ + Tiles::height <= common.end;
    T dots[step]{};
    is_inner ? add<true>(j, dots) : add<false>(j, dots);
    return transposed_sum(dots);
  }

  __device__ void put_row_sums(T* to) const {
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      if (row(r) < stairs_.rows) to[row(r)] = sums_[r];
    }
  }

 private:
  __device__ int row(int r) const { return top_ + r * warp_size + lane_index(); }

  template <bool Inner>
  __device__ void add(int j, T (&dots)[step]) {
    const auto is_stored = [&](int r, int c) {
      return Inner || (j + c < stairs_.columns && row(r) >= stairs_.stored(j + c).first &&
                       row(r) < stairs_.stored(j + c).end);
    };
    T entries[step][rows];
#pragma unroll
    for (int c = 0; c < step; ++c) {
#pragma unroll
      for (int r = 0; r < rows; ++r)
        entries[c][r] = is_stored(r, c) ? load_once(&stairs_.a(row(r), j + c)) : T{};
    }
#pragma unroll
    for (int c = 0; c < step; ++c) {
      const T factor = factors_[min(j + c, stairs_.columns - 1)];
#pragma unroll
      for (int r = 0; r < rows; ++r) {
        if (Inner) {
          sums_[r] = multiply_add(entries[c][r], factor, sums_[r]);
          dots[c] = multiply_add(conj_if(stairs_.is_hermitian, entries[c][r]), x_[r], dots[c]);
        } else if (is_stored(r, c)) {
          stairs_.take(row(r), j + c, entries[c][r], x_[r], factor, sums_[r], dots[c]);
        }
      }
    }
  }

  const Stairs<T>& stairs_;
  const T* factors_;
  int top_;
  T x_[rows];
  T sums_[rows]{};
};

template <class T>
__global__ void __launch_bounds__(StairTiles<T>::warps* warp_size)
    staircase_kernel(const __grid_constant__ StairTiles<T> tiles) {
  using Tiles = StairTiles<T>;
  const int tile_row = static_cast<int>(blockIdx.x) * Tiles::warps + warp_index();
  if (tile_row >= tiles.down) return;
  const int columns = tiles.stairs.columns;
  const int left = static_cast<int>(blockIdx.y) * tiles.width;
  StairTile<T> tile(tiles, tile_row * Tiles::height);
  for (int j = left; j < min(left + tiles.width, columns); j += Tiles::step) {
    constexpr int lanes = warp_size / Tiles::step;
    const T sum = tile.take(j);
    if (const int column = j + lane_index() / lanes; lane_index() % lanes == 0 && column < columns)
      tiles.column_sums[Index{tile_row} * columns + column] = sum;
  }
  tile.put_row_sums(tiles.row_sums + Index{blockIdx.y} * tiles.stairs.rows);
}

template <class T>
void staircase(carya_queue& queue, const carya_staircase& request) {
  using Tiles = StairTiles<T>;
  for (const void* address :
       {static_cast<const void*>(request.a.data), request.x, static_cast<const void*>(request.y)})
    require_aligned<T>(address);
  const Stairs<T> stairs(request);
  // Narrow tiles keep all processors busy, and wide ones have fewer row sums.
  const int width = round_up(ceil_div(stairs.columns, 128),
                             stairs.columns > 1024 ? 4 * Tiles::step : Tiles::step);
  const int down = ceil_div(stairs.rows, Tiles::height);
  const int across = ceil_div(stairs.columns, width);
  T* const room = queue.scratch<T>(Index{across} * stairs.rows + Index{down} * stairs.columns);
  const Tiles tiles{
      stairs, static_cast<const T*>(request.x),  static_cast<T*>(request.y), width, down, across,
      room,   room + Index{across} * stairs.rows};
  launch(queue, {{blocks_for(down, Tiles::warps), blocks_for(across)}, Tiles::warps * warp_size},
         staircase_kernel<T>, tiles);
  Executor(&queue).for_each(Index{stairs.rows} + stairs.columns, 1, tiles);
}

}  // namespace carya::backend::cuda
