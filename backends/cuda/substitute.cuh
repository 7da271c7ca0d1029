// A small triangular solve by one warp.
#pragma once

#include "cuda/launch.cuh"

namespace carya::backend::cuda {

/// Forward substitution by one warp, where lane l holds the entries l, l + 32, ... Step p scales
/// entry p by scale(p), and takes coefficient(i, p) times it from each later entry i below `rows`.
template <int Slots, class T, class Coefficient, class Scale>
__device__ void substitute(T (&t)[Slots], int rows, int steps, const Coefficient& coefficient,
                           const Scale& scale) {
  using Entry = std::remove_cvref_t<decltype(coefficient(0, 0))>;
  constexpr int batch = sizeof(Entry) > 8 ? 4 : 8;  // Steps whose loads are under way together.
#pragma unroll
  for (int s = 0; s < Slots; ++s) {
    const int own = s * warp_size + lane_index();
    const Real<Entry> own_scale = own < steps ? scale(own) : 1;
    for (int first = s * warp_size; first < min(steps, (s + 1) * warp_size); first += batch) {
      Entry l[batch][Slots];
#pragma unroll
      for (int c = 0; c < batch; ++c) {
#pragma unroll
        for (int r = s; r < Slots; ++r) {
          const int i = r * warp_size + lane_index();
          l[c][r] =
              first + c < steps && i > first + c && i < rows ? coefficient(i, first + c) : Entry{};
        }
      }
#pragma unroll
      for (int c = 0; c < batch; ++c) {
        const T solved = -shuffle(t[s] * own_scale, (first + c) % warp_size);
#pragma unroll
        for (int r = s; r < Slots; ++r) t[r] = multiply_add(l[c][r], solved, t[r]);
      }
    }
    t[s] = t[s] * own_scale;
  }
}

/// Calls visit(entry, i) for those entries of `substitute` that this lane holds.
template <int Slots, class T, class Visit>
__device__ void for_own(T (&t)[Slots], int rows, const Visit& visit) {
#pragma unroll
  for (int s = 0; s < Slots; ++s) {
    if (s * warp_size + lane_index() < rows) visit(t[s], s * warp_size + lane_index());
  }
}

}  // namespace carya::backend::cuda
