// The product of two rows of tiles, which is where a large factorization spends its time.
#pragma once

#include <cuda_pipeline.h>

#include "cuda/fronts.cuh"

namespace carya::backend::cuda {

constexpr int tile_threads = 128;

/// A tile's sums, a quadrant for each of four warps. Operands come through shared memory in stages
/// of 16 columns, copied two stages ahead.
template <class T>
class TileSums {
  static constexpr int side = tile_side<T>;
  static constexpr int stage_depth = 16;
  static constexpr int stages = 3;
  static constexpr int leading = side + 32 / sizeof(T);  ///< Spreads a fragment over all banks.
  static constexpr int operand_size = stage_depth * leading;

 public:
  static constexpr int shared_size = stages * 2 * operand_size;

  /// Calls visit(sum, row, column) for each of this thread's sums.
  template <class Visit>
  __device__ void for_each(const Visit& visit) {
    sums_.for_each([&](T& sum, int i, int j) { visit(sum, top() + i, left() + j); });
  }

  /// Adds a b^H, where a has `rows` rows, b has `columns` rows, and both have `depth` columns that
  /// are `stride` apart and start on 16 bytes. `shared` must be free, and is again on return.
  __device__ void add_product(const T* a, int rows, const T* b, int columns, int stride, int depth,
                              T* shared) {
    const bool is_needed = top() < rows && left() < columns && (a != b || top() >= left());
    const auto fetch = [&](int first, int slot) {
      if (first < depth) {
        T* const to = shared + slot * 2 * operand_size;
        copy_stage(to, a + Index{first} * stride, rows, stride, depth - first);
        copy_stage(to + operand_size, b + Index{first} * stride, columns, stride, depth - first);
      }
      __pipeline_commit();
    };
#pragma unroll
    for (int slot = 0; slot < stages - 1; ++slot) fetch(slot * stage_depth, slot);
    for (int first = 0, slot = 0; first < depth; first += stage_depth, slot = (slot + 1) % stages) {
      __pipeline_wait_prior(stages - 2);
      __syncthreads();
      fetch(first + (stages - 1) * stage_depth, (slot + stages - 1) % stages);
      const T* const stage = shared + slot * 2 * operand_size;
      if (is_needed) multiply(stage, stage + operand_size);
    }
    __syncthreads();
  }

 private:
  __device__ static int top() { return warp_index() % 2 * (side / 2); }
  __device__ static int left() { return warp_index() / 2 * (side / 2); }

  /// What lies beyond the operand becomes zero.
  __device__ static void copy_stage(T* to, const T* from, int rows, int stride, int depth) {
    constexpr int unit = sizeof(int4) / sizeof(T);
    constexpr int per_column = side / unit;
    constexpr int per_pass = tile_threads / per_column;
    const int i = thread_index() % per_column * unit;
#pragma unroll
    for (int pass = 0; pass < stage_depth / per_pass; ++pass) {
      const int p = pass * per_pass + thread_index() / per_column;
      T* const target = to + p * leading + i;
      if (i < rows && p < depth) {
        __pipeline_memcpy_async(target, from + p * stride + i, sizeof(int4));
      } else {
        *reinterpret_cast<int4*>(target) = int4{};
      }
    }
  }

  __device__ void multiply(const T* a, const T* b) {
#pragma unroll 4
    for (int first = 0; first < stage_depth; first += WarpSums<T>::step) {
      sums_.add(
          first, [&](int i, int p) { return a[p * leading + top() + i]; },
          [&](int j, int p) { return b[p * leading + left() + j]; });
    }
  }

  WarpSums<T> sums_;
};

}  // namespace carya::backend::cuda
