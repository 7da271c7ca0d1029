// SYR2 and HER2 on a GPU.
#pragma once

#include "cuda/operands.cuh"

namespace carya::backend::cuda {

template <class S>
struct Syr2 {
  static constexpr int rows = 128;
  static constexpr int columns = sizeof(S) > 16 ? 4 : (sizeof(S) > 8 ? 8 : 16);

  Coefficient<Computed<S>> alpha;
  Block<S> a;
  Block<const S> x, y;
  int n;
  bool is_lower, is_hermitian, is_conjugated;

  __device__ Computed<S> entry(Block<const S> vector, int i) const {
    return conj_if(is_conjugated, widened(vector(i)));
  }
};

/// A block updates one tile, with a row for each thread.
template <class S>
__global__ void __launch_bounds__(Syr2<S>::rows) syr2_kernel(const __grid_constant__ Syr2<S> p) {
  using T = Computed<S>;
  constexpr int columns = Syr2<S>::columns;
  __shared__ RankTwoColumn<T> factors[columns];
  const int top = static_cast<int>(blockIdx.x) * Syr2<S>::rows;
  const int left = static_cast<int>(blockIdx.y) * columns;
  const int i = top + thread_index();
  follow_previous_kernel();
  if (p.is_lower ? left >= top + Syr2<S>::rows : top >= left + columns) return;
  const T alpha = *p.alpha;
  if (alpha == T{}) return;
  const auto is_stored = [&](int j) { return p.is_lower ? j <= i && i < p.n : i <= j && j < p.n; };
  S* const row = p.a.data + i + left * p.a.column_stride;
  S old[columns];
#pragma unroll
  for (int c = 0; c < columns; ++c)
    old[c] = is_stored(left + c) ? load_once(row + c * p.a.column_stride) : S{};
  const T x = p.entry(p.x, min(i, p.n - 1));
  const T y = p.entry(p.y, min(i, p.n - 1));
  if (const int j = left + thread_index(); j < min(left + columns, p.n))
    factors[j - left] =
        RankTwoColumn<T>::of(alpha, p.entry(p.x, j), p.entry(p.y, j), p.is_hermitian);
  __syncthreads();
#pragma unroll
  for (int c = 0; c < columns; ++c) {
    if (!is_stored(left + c)) continue;
    const T value =
        multiply_add(y, factors[c].of_y, multiply_add(x, factors[c].of_x, widened(old[c])));
    row[c * p.a.column_stride] =
        narrowed<S>(p.is_hermitian && i == left + c ? from_real<T>(real(value)) : value);
  }
}

template <class S>
void syr2(carya_queue& queue, const carya_syr2& request) {
  const Syr2<S> p{checked_coefficient<Computed<S>>(request.alpha),
                  checked_block<S>(request.a),
                  checked_block<const S>(request.x),
                  checked_block<const S>(request.y),
                  static_cast<int>(request.a.rows),
                  request.triangle == CARYA_LOWER,
                  request.symmetry == CARYA_HERMITIAN,
                  request.is_conjugated != 0};
  launch(
      queue,
      {{blocks_for(p.n, Syr2<S>::rows), blocks_for(p.n, Syr2<S>::columns)}, Syr2<S>::rows, 0, true},
      syr2_kernel<S>, p);
}

}  // namespace carya::backend::cuda
