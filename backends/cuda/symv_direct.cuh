// SYMV and HEMV in one launch.
#pragma once

#include "cuda/operands.cuh"

namespace carya::backend::cuda {

template <class S>
struct Symv : MatrixProduct<S> {
  int n;
  int vectors;
  bool is_lower, is_hermitian;

  /// An entry of the whole matrix, from either triangle.
  __device__ Computed<S> entry(int i, int j) const {
    const bool is_mirrored = is_lower ? j > i : j < i;
    const Computed<S> stored =
        widened(this->a[is_mirrored ? i * this->leading + j : j * this->leading + i]);
    return is_hermitian && i == j ? from_real<Computed<S>>(real(stored))
                                  : conj_if(is_hermitian && is_mirrored, stored);
  }
};

constexpr int symv_direct_warps = 16;

/// For small matrices, where a second launch costs more than reading the matrix twice: a block
/// makes `Rows` entries of y from the stored part of their rows and the stored part of their
/// columns.
template <class S, int Rows>
__global__ void __launch_bounds__(symv_direct_warps* warp_size) symv_direct(Symv<S> p) {
  using T = Computed<S>;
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
      x[k] = exists ? widened(p.x(j)) : T{};
    }
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      if (is_column[k]) {
        column_sum = multiply_add(a[k], p.turned(x[k]), column_sum);
      } else {
        row_sum = multiply_add(a[k], p.turned(x[k]), row_sum);
      }
    }
  }
  column_sum = lane_sum(column_sum);
#pragma unroll
  for (int distance = warp_size / 2; distance >= Rows; distance /= 2)
    row_sum += shuffle_across(row_sum, distance);
  if (lane_index() < Rows)
    by_warp[warp_index()][lane_index()] = along == down ? row_sum + column_sum : row_sum;
  __syncthreads();
  if (thread_index() >= Rows || along >= p.n) return;
  T sum{};
#pragma unroll
  for (const auto& sums : by_warp) sum += sums[thread_index()];
  p.y.set(along, 0, p.turned(sum));
}

}  // namespace carya::backend::cuda
