// SYMV and HEMV in two passes, which read each stored entry once and add in a fixed order.
#pragma once

#include <cuda/annotated_ptr>

#include "cuda/symv_strip.cuh"

namespace carya::backend::cuda {

constexpr int symv_warps = 8;

/// The cut of the matrix into tiles. Their columns count from the triangle's long side, and those
/// from `fine` on are narrower, so that all processors finish together.
struct SymvCut {
  int down;  ///< The warps of a block that lie one below another. The rest lie side by side.
  int height, width, fine_width;
  int fine;
  int padded;  ///< The order, rounded up to whole steps.
  /// The first tiles start while the call before is ending, and ask for their first columns then.
  int early_columns = 0, early_width = 0;

  /// How far from the long side a column of tiles starts.
  [[nodiscard]] CARYA_SHARED int start(int column) const {
    return min(column, fine) * width + max(column - fine, 0) * fine_width;
  }

  /// The columns of tiles that start less far than that.
  [[nodiscard]] CARYA_SHARED int columns_within(int distance) const {
    return distance <= fine * width ? ceil_div(distance, width)
                                    : fine + ceil_div(distance - fine * width, fine_width);
  }
};

/// The partial results: a vector of row sums for each column of tiles, and one of column sums for
/// each row of tiles. Each has a part for each of x's columns.
template <class T>
struct SymvSums {
  T* of_rows;
  T* of_columns;
  Index stride;
  int vectors;

  __device__ Index at(int tiles, int k) const { return (Index{tiles} * vectors + k) * stride; }

  /// The cache is asked to keep them: writing them back would interrupt the reading of the matrix.
  template <int Vectors>
  __device__ void put(T* sums, int tiles, int i, const Several<T, Vectors>& row) const {
    T* const kept = ::cuda::associate_access_property(sums, ::cuda::access_property::persisting{});
#pragma unroll
    for (int k = 0; k < Vectors; ++k) {
      if (k == 0 || k < vectors) kept[at(tiles, k) + i] = row.of[k];
    }
  }
};

/// The column sums that a warp keeps in shared memory until those of the warps below are added.
template <class Row>
constexpr int symv_kept = sizeof(Row) > 32 ? 16 : 64;

/// The first pass: one block for each tile, which writes the tile's row sums and column sums. Warps
/// that lie side by side take the columns in turn, and add their row sums in dynamic shared memory.
template <class S, int Rows, int Columns, int Vectors>
__global__ void __launch_bounds__(symv_warps* warp_size)
    symv_tiles(const __grid_constant__ Symv<S> p, SymvCut cut, SymvSums<Computed<S>> sums) {
  using Row = Several<Computed<S>, Vectors>;
  using Strip = SymvStrip<S, Rows, Columns, Vectors>;
  __shared__ Row column_sums[symv_warps * symv_kept<Row>];
  const auto tile_row = static_cast<int>(blockIdx.x);
  const auto tile_column = static_cast<int>(blockIdx.y);
  const int top = tile_row * cut.height;
  const int near = cut.start(tile_column);
  const int far = cut.start(tile_column + 1);
  const int first = p.is_lower ? near : max(cut.padded - far, top);
  const int end = p.is_lower ? min(min(far, cut.padded), top + cut.height) : cut.padded - near;
  const int across = symv_warps / cut.down;
  const int level = warp_index() % cut.down;
  const int side = warp_index() / cut.down;
  const int run = across * symv_kept<Row>;
  const int lane = lane_index();
  if (first >= end) return;

  Strip strip(p, top + level * Strip::height);
  if (tile_column < cut.early_columns) {
    for (int j = first + side * Columns; j < min(end, first + cut.early_width);
         j += across * Columns)
      strip.prefetch(j);
  }
  follow_previous_kernel();
  strip.start();
  Row* const row_sums = dynamic_shared<Row>();
  for (int left = first; left < end; left += run) {
    if (left > first) __syncthreads();
    const int count = min(run, end - left);
    for (int j = side * Columns; j < count; j += across * Columns) {
      constexpr int lanes_per_column = warp_size / Columns;
      const Row sum = strip.take(left + j);
      if (lane % lanes_per_column == 0)
        column_sums[level * run + j + lane / lanes_per_column] = sum;
    }
    if (left + run >= end) {
      strip.for_sums([&](int i, const Row& sum) {
        across == 1 ? sums.put(sums.of_rows, tile_column, top + level * Strip::height + i, sum)
                    : void(row_sums[warp_index() * Strip::height + i] = sum);
      });
    }
    __syncthreads();
    for (int j = thread_index(); j < count; j += symv_warps * warp_size) {
      Row sum = column_sums[j];
      for (int w = 1; w < cut.down; ++w) sum += column_sums[w * run + j];
      sums.put(sums.of_columns, tile_row, left + j, sum);
    }
  }
  for (int i = thread_index(); i < cut.height && across > 1; i += symv_warps * warp_size) {
    Row sum = row_sums[i];
    for (int w = 1; w < across; ++w) sum += row_sums[w * cut.height + i];
    sums.put(sums.of_rows, tile_column, top + i, sum);
  }
}

/// The second pass: a block adds the partial results of 32 rows, which its warps take in turn.
template <class S>
__global__ void __launch_bounds__(512)
    symv_gather(Symv<S> p, SymvCut cut, SymvSums<Computed<S>> sums) {
  using T = Computed<S>;
  __shared__ T by_warp[512 / warp_size][warp_size];
  const int i = static_cast<int>(blockIdx.x) * warp_size + lane_index();
  const auto k = static_cast<int>(blockIdx.y);
  const int tile_row = i / cut.height;
  const int top = tile_row * cut.height;
  // The tiles of this row of tiles that hold stored entries, then those of column i.
  const int across =
      cut.columns_within(p.is_lower ? min(top + cut.height, cut.padded) : cut.padded - top);
  const int above = p.is_lower ? tile_row : 0;
  const int down = (p.is_lower ? ceil_div(p.n, cut.height) : tile_row + 1) - above;
  const T* const of_rows = sums.of_rows + sums.at(0, k) + i;
  const T* const of_columns = sums.of_columns + sums.at(above - across, k) + i;
  const auto address = [&](int t) { return (t < across ? of_rows : of_columns) + sums.at(t, 0); };
  admit_next_kernel();
  follow_previous_kernel();
  T sum = batched_sum<sizeof(T) <= 8 ? 8 : 4>(warp_index(), i < p.n ? across + down : 0,
                                              warp_count(), [&](int t) { return *address(t); });
  by_warp[warp_index()][lane_index()] = sum;
  __syncthreads();
  // The partial results are read once, so the cache need never write them back.
  constexpr int line = 128;
  constexpr int lines = warp_size * sizeof(T) / line;
  for (int e = thread_index(); e < (across + down) * lines; e += thread_count())
    discard_line(address(e / lines) - lane_index() + e % lines * (line / sizeof(T)));
  if (warp_index() > 0 || i >= p.n) return;
#pragma unroll 4
  for (int w = 1; w < warp_count(); ++w) sum += by_warp[w][lane_index()];
  p.y.set(i, k, p.turned(sum));
}

}  // namespace carya::backend::cuda
