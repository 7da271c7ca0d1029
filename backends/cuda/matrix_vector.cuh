// A block's products of a rectangle with vectors. No sum depends on how many vectors there are.
#pragma once

#include "common/fronts/crew.hpp"
#include "cuda/launch.cuh"

namespace carya::backend::cuda {

/// by_row -= A by_column, for `Group` vectors at once. Where there are threads to spare, several
/// lanes share a row, so that more of the loads are under way together.
template <int Group, class T>
__device__ void subtract_row_sums(const Product<T>& p) {
  constexpr int most_parts = 8;
  int parts = 1;
  int height = warp_size;
  for (; parts < most_parts && 2 * parts * p.rows <= thread_count() && 8 * parts <= p.columns;
       parts *= 2)
    height /= 2;
  const int part = small_quotient(lane_index(), height);
  for (int k = 0; k < p.count; k += Group) {
    for (int top = warp_index() * height; top < p.rows; top += warp_count() * height) {
      const int i = top + lane_index() - part * height;
      const T* const row = &p.a(min(i, p.rows - 1), 0);
      Index offset[Group];
      T sums[Group]{};
#pragma unroll
      for (int c = 0; c < Group; ++c) offset[c] = min(k + c, p.count - 1) * p.stride;
#pragma unroll Group == 1 ? 8 : 2
      for (int j = part; j < p.columns; j += parts) {
        const T entry = row[Index{j} * p.a.leading];
#pragma unroll
        for (int c = 0; c < Group; ++c)
          sums[c] = multiply_add(entry, p.by_column[offset[c] + j], sums[c]);
      }
#pragma unroll
      for (int c = 0; c < Group; ++c) {
        for (int distance = height; distance < warp_size; distance *= 2)
          sums[c] += shuffle_across(sums[c], distance);
        if (part == 0 && i < p.rows && k + c < p.count) p.by_row[offset[c] + i] -= sums[c];
      }
    }
  }
}

/// by_column -= A^T by_row, or A^H. A warp takes `Group` columns at once.
template <int Group, class T>
__device__ void subtract_dots(const Product<T>& p) {
  const int groups = ceil_div(p.columns, Group);
  for (int item = warp_index(); item < groups * p.count; item += warp_count()) {
    const int first = item % groups * Group;
    const Index offset = item / groups * p.stride;
    T sums[Group]{};
#pragma unroll Group == 1 ? 8 : 4
    for (int i = lane_index(); i < p.rows; i += warp_size) {
      const T y = conj_if(p.conjugate, p.by_row[offset + i]);
#pragma unroll
      for (int c = 0; c < Group; ++c)
        sums[c] = multiply_add(p.a(i, min(first + c, p.columns - 1)), y, sums[c]);
    }
    const T sum = conj_if(p.conjugate, transposed_sum(sums));
    const int j = first + lane_index() / (warp_size / Group);
    if (lane_index() % (warp_size / Group) == 0 && j < p.columns) p.by_column[offset + j] -= sum;
  }
}

}  // namespace carya::backend::cuda
