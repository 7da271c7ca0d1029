// The SYMV and HEMV kernels. They load one scalar for each lane, so any address and leading
// dimension run the same code, and they add in a fixed order, so every run gives the same bits.
#pragma once

#include "cuda/launch.cuh"

namespace carya::backend::cuda {

template <class T>
struct Symv {
  const T* a;
  Index leading;
  int n;
  bool is_lower, is_hermitian;
  T alpha, beta;
  Block<const T> x;
  Block<T> y;

  /// An entry of the whole matrix, from either triangle.
  __device__ T entry(int i, int j) const {
    const bool is_mirrored = is_lower ? j > i : j < i;
    const T stored = a[is_mirrored ? i * leading + j : j * leading + i];
    return is_hermitian && i == j ? from_real<T>(real(stored))
                                  : conj_if(is_hermitian && is_mirrored, stored);
  }
};

/// The cut of the matrix into tiles, and their partial results: for each column of tiles a vector
/// of row sums, and for each row of tiles a vector of column sums, all `stride` apart.
template <class T>
struct SymvTiles {
  int height, width;
  Index stride;
  T* row_sums;
  T* column_sums;
};

constexpr int symv_warps = 8;

template <class T>
__device__ T load_once(const T* address) {
  if constexpr (is_complex<T>) {
    using Pair = std::conditional_t<sizeof(T) == sizeof(float2), float2, double2>;
    const Pair pair = __ldcs(reinterpret_cast<const Pair*>(address));
    return {pair.x, pair.y};
  } else {
    return __ldcs(address);
  }
}

/// A warp's share of a tile: `Rows` rows for each lane, 32 apart, by `Columns` columns at a time.
template <class T, int Rows, int Columns>
class SymvStrip {
 public:
  __device__ SymvStrip(const Symv<T>& p, int top) : p_(p), row_(top + lane_index()) {
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      const int i = row_ + r * warp_size;
      x_[r] = i < p.n ? conj_if(p.is_hermitian, p.x(i)) : T{};
    }
  }

  /// Takes in the columns from j, and returns the sums of the columns as transposed_sum does. An
  /// edge meets the diagonal or the end of the matrix.
  template <bool Edge>
  __device__ T take(int j) {
    const auto is_stored = [&](int r, int c) {
      const int i = row_ + r * warp_size;
      return !Edge || (p_.is_lower ? j + c <= i && i < p_.n : i <= j + c && j + c < p_.n);
    };
    const T* const corner = p_.a + j * p_.leading + row_;
    T a[Columns][Rows];
    T x[Columns];
#pragma unroll
    for (int c = 0; c < Columns; ++c) {
#pragma unroll
      for (int r = 0; r < Rows; ++r)
        a[c][r] = is_stored(r, c) ? load_once(corner + c * p_.leading + r * warp_size) : T{};
      x[c] = !Edge || j + c < p_.n ? p_.x(j + c) : T{};
    }
    T dots[Columns]{};
#pragma unroll
    for (int c = 0; c < Columns; ++c) {
#pragma unroll
      for (int r = 0; r < Rows; ++r) {
        const bool is_diagonal = Edge && row_ + r * warp_size == j + c;
        if (is_diagonal && p_.is_hermitian) a[c][r] = from_real<T>(real(a[c][r]));
        if (is_stored(r, c)) sums[r] = multiply_add(a[c][r], x[c], sums[r]);
        if (is_stored(r, c) && !is_diagonal) dots[c] = multiply_add(a[c][r], x_[r], dots[c]);
      }
    }
    // conj(a) x = conj(a conj(x)), which keeps the conjugation out of the loop.
    return conj_if(p_.is_hermitian, transposed_sum(dots));
  }

  T sums[Rows]{};

 private:
  const Symv<T>& p_;
  int row_;
  T x_[Rows];
};

/// The first pass: one block for each tile of 32 Rows by `width`, whose warps take its columns in
/// turn. It reads each stored entry once, and writes the tile's row sums and column sums.
template <class T, int Rows, int Columns>
__global__ void __launch_bounds__(symv_warps* warp_size)
    symv_tiles(const __grid_constant__ Symv<T> p, SymvTiles<T> tiles) {
  constexpr int height = Rows * warp_size;
  __shared__ T by_warp[symv_warps][height];
  follow_previous_kernel();
  // The longest columns of tiles go first.
  const int tile_column = static_cast<int>(p.is_lower ? blockIdx.y : gridDim.y - 1 - blockIdx.y);
  const int top = static_cast<int>(blockIdx.x) * height;
  const int left = tile_column * tiles.width;
  const int first = p.is_lower ? left : max(left, top);
  const int end = min(min(left + tiles.width, p.n), p.is_lower ? top + height : p.n);
  if (first >= end) return;

  SymvStrip<T, Rows, Columns> strip(p, top);
  constexpr int lanes_per_column = warp_size / Columns;
  for (int j = first + warp_index() * Columns; j < end; j += symv_warps * Columns) {
    const bool is_inner = p.is_lower ? j + Columns <= top && top + height <= p.n
                                     : top + height <= j && j + Columns <= p.n;
    const T sum = is_inner ? strip.template take<false>(j) : strip.template take<true>(j);
    if (lane_index() % lanes_per_column == 0) {
      tiles.column_sums[blockIdx.x * tiles.stride + j + lane_index() / lanes_per_column] = sum;
    }
  }

#pragma unroll
  for (int r = 0; r < Rows; ++r)
    by_warp[warp_index()][r * warp_size + lane_index()] = strip.sums[r];
  __syncthreads();
  for (int i = thread_index(); i < height; i += symv_warps * warp_size) {
    T sum = by_warp[0][i];
#pragma unroll
    for (int w = 1; w < symv_warps; ++w) sum += by_warp[w][i];
    tiles.row_sums[tile_column * tiles.stride + top + i] = sum;
  }
}

constexpr int symv_gather_warps = 16;

/// The second pass: a block adds the partial results of 32 rows, each warp every 16th of them.
template <class T>
__global__ void __launch_bounds__(symv_gather_warps* warp_size)
    symv_gather(Symv<T> p, SymvTiles<T> tiles) {
  __shared__ T by_warp[symv_gather_warps][warp_size];
  const int i = static_cast<int>(blockIdx.x) * warp_size + lane_index();
  const int tile_row = i / tiles.height;
  const int top = tile_row * tiles.height;
  // The tiles of this row of tiles that hold stored entries, then those of column i.
  const int left = p.is_lower ? 0 : top / tiles.width;
  const int across = ceil_div(p.is_lower ? min(top + tiles.height, p.n) : p.n, tiles.width) - left;
  const int above = p.is_lower ? tile_row : 0;
  const int down = (p.is_lower ? ceil_div(p.n, tiles.height) : tile_row + 1) - above;
  follow_previous_kernel();
  T sum{};
  if (i < p.n) {
#pragma unroll 4
    for (int t = warp_index(); t < across + down; t += symv_gather_warps) {
      sum += (t < across ? tiles.row_sums + (left + t) * tiles.stride
                         : tiles.column_sums + (above + t - across) * tiles.stride)[i];
    }
  }
  by_warp[warp_index()][lane_index()] = sum;
  __syncthreads();
  if (warp_index() > 0 || i >= p.n) return;
#pragma unroll
  for (int w = 1; w < symv_gather_warps; ++w) sum += by_warp[w][lane_index()];
  scale_into(p.y(i), p.alpha, sum, p.beta);
}

constexpr int symv_direct_warps = 16;

/// For small matrices, where a second launch costs more than reading the matrix twice: a block
/// makes `Rows` entries of y from the stored part of their rows and the stored part of their
/// columns.
template <class T, int Rows>
__global__ void __launch_bounds__(symv_direct_warps* warp_size) symv_direct(Symv<T> p) {
  constexpr int threads = symv_direct_warps * warp_size;
  __shared__ T by_warp[symv_direct_warps][Rows];
  const int top = static_cast<int>(blockIdx.x) * Rows;
  // Along the stored rows a warp reads Rows x (32 / Rows) entries, and down a column 32.
  const int along = top + thread_index() % Rows;
  const int down = top + warp_index() % Rows;
  const int along_start = thread_index() / Rows;
  const int down_start = warp_index() / Rows * warp_size + lane_index();
  follow_previous_kernel();
  T row_sum{};
  T column_sum{};
  constexpr int batch = 64 / sizeof(T);
  for (int base = 0; base < p.n; base += batch * threads / Rows) {
    T a[batch];
    T x[batch];
    bool is_column[batch];
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      // Each run of threads / Rows positions lies on one side of the diagonal, except for one.
      const int start = base + k * threads / Rows;
      is_column[k] = p.is_lower ? start > top : start + threads / Rows <= top;
      const int i = is_column[k] ? down : along;
      const int j = start + (is_column[k] ? down_start : along_start);
      const bool exists = i < p.n && j < p.n;
      a[k] = exists ? p.entry(i, j) : T{};
      x[k] = exists ? p.x(j) : T{};
    }
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      if (is_column[k]) {
        column_sum = multiply_add(a[k], x[k], column_sum);
      } else {
        row_sum = multiply_add(a[k], x[k], row_sum);
      }
    }
  }
  column_sum = lane_sum(column_sum);
#pragma unroll
  for (int distance = warp_size / 2; distance >= Rows; distance /= 2)
    row_sum += shuffle(row_sum, lane_index() ^ distance);
  if (lane_index() < Rows)
    by_warp[warp_index()][lane_index()] = along == down ? row_sum + column_sum : row_sum;
  __syncthreads();
  if (thread_index() >= Rows || along >= p.n) return;
  T sum{};
#pragma unroll
  for (const auto& sums : by_warp) sum += sums[thread_index()];
  scale_into(p.y(along), p.alpha, sum, p.beta);
}

}  // namespace carya::backend::cuda
