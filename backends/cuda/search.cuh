// A block's search for the largest entry of a column.
#pragma once

#include <climits>
#include <cstring>

#include "cuda/launch.cuh"

namespace carya::backend::cuda {

__device__ inline unsigned warp_max(unsigned value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(whole_warp, value);
#else
  for (int distance = warp_size / 2; distance > 0; distance /= 2)
    value = max(value, shuffle_across(value, distance));
  return value;
#endif
}

/// Numbers that are not negative are ordered as their bits are.
__device__ inline float warp_max(float value) {
  return __uint_as_float(warp_max(__float_as_uint(value)));
}

__device__ inline double warp_max(double value) {
  const auto own = static_cast<unsigned>(__double2hiint(value));
  const unsigned high = warp_max(own);
  const unsigned low = warp_max(own == high ? static_cast<unsigned>(__double2loint(value)) : 0);
  return __hiloint2double(static_cast<int>(high), static_cast<int>(low));
}

/// The block must have passed a barrier since its last call.
template <class Number>
__device__ Number block_max(Number value) {
  __shared__ Number by_warp[warp_size];
  value = warp_max(value);
  if (lane_index() == 0) by_warp[warp_index()] = value;
  __syncthreads();
  return warp_max(by_warp[min(lane_index(), warp_count() - 1)]);
}

/// Magnitudes, with NaN as Inf. Each warp searches a short column by itself.
template <class T>
struct Search {
  using R = Real<T>;

  const T* x;
  int size, skip, other_skip;

  [[nodiscard]] __device__ R largest() const {
    return greatest<R>([&](int i) { return magnitude_at(i); });
  }

  /// -1 if every entry is skipped.
  [[nodiscard]] __device__ int locate() const {
    const R most = largest();
    const auto from_end =
        greatest<unsigned>([&](int i) { return magnitude_at(i) == most ? size - i : 0; });
    return from_end == 0 ? -1 : size - static_cast<int>(from_end);
  }

 private:
  [[nodiscard]] __device__ R magnitude_at(int i) const {
    const R value = magnitude(x[i]);
    return value < HUGE_VAL ? value : static_cast<R>(HUGE_VAL);
  }

  template <class Number, class Value>
  [[nodiscard]] __device__ Number greatest(const Value& value) const {
    const bool is_short = size <= 4 * warp_size;
    Number most = 0;
    __syncthreads();
#pragma unroll 4
    for (int i = is_short ? lane_index() : thread_index(); i < size;
         i += is_short ? warp_size : thread_count()) {
      if (i != skip && i != other_skip) most = greater<Number>(most, value(i));
    }
    return is_short ? warp_max(most) : block_max(most);
  }
};

}  // namespace carya::backend::cuda
