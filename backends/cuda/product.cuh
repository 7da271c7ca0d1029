// The product of two rows of tiles, which is where a large factorization spends its time.
#pragma once

#include <cuda_pipeline.h>

#include "cuda/fronts.cuh"

namespace carya::backend::cuda {

constexpr int tile_threads = 128;

constexpr int stage_depth = 16;
constexpr int stages = 3;

/// Starts a copy from global to shared memory, which a commit and a wait complete. If the source
/// does not exist it is not read, and gives zeros.
template <class Item>
__device__ void copy_or_clear(Item* to, const Item* from, bool exists) {
#if __CUDA_ARCH__ >= 800
  const auto target = static_cast<unsigned>(__cvta_generic_to_shared(to));
  const int bytes = exists ? sizeof(Item) : 0;
  if constexpr (sizeof(Item) == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(target), "l"(from),
                 "r"(bytes)
                 : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %3, %2;" ::"r"(target), "l"(from),
                 "r"(bytes), "n"(sizeof(Item))
                 : "memory");
  }
#else
  *to = exists ? *from : Item{};
#endif
}

/// Operands come through shared memory in stages, copied two ahead. fetch(first, slot) starts the
/// copies of the columns from `first`, and multiply(slot) uses them. The slots must be free, and
/// are again on return.
template <class Fetch, class Multiply>
__device__ void run_stages(int depth, const Fetch& fetch, const Multiply& multiply) {
  const auto start = [&](int first, int slot) {
    if (first < depth) fetch(first, slot);
    __pipeline_commit();
  };
#pragma unroll
  for (int slot = 0; slot < stages - 1; ++slot) start(slot * stage_depth, slot);
  for (int first = 0, slot = 0; first < depth; first += stage_depth, slot = (slot + 1) % stages) {
    __pipeline_wait_prior(stages - 2);
    __syncthreads();
    start(first + (stages - 1) * stage_depth, (slot + stages - 1) % stages);
    multiply(slot);
  }
  __syncthreads();
}

template <class T, class Left, class Right>
__device__ void add_stage(WarpSums<T>& sums, const Left& a, const Right& b) {
#pragma unroll 4
  for (int first = 0; first < stage_depth; first += WarpSums<T>::step) sums.add(first, a, b);
}

/// A tile's sums, a quadrant for each of four warps.
template <class T>
class TileSums {
  static constexpr int side = tile_side<T>;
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
      T* const to = shared + slot * 2 * operand_size;
      copy_stage(to, a + Index{first} * stride, rows, stride, depth - first);
      copy_stage(to + operand_size, b + Index{first} * stride, columns, stride, depth - first);
    };
    run_stages(depth, fetch, [&](int slot) {
      const T* const stage = shared + slot * 2 * operand_size;
      if (!is_needed) return;
      add_stage(
          sums_, [&](int i, int p) { return stage[p * leading + top() + i]; },
          [&](int j, int p) { return stage[operand_size + p * leading + left() + j]; });
    });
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
      copy_or_clear(reinterpret_cast<int4*>(to + p * leading + i),
                    reinterpret_cast<const int4*>(from + p * stride + i), i < rows && p < depth);
    }
  }

  WarpSums<T> sums_;
};

}  // namespace carya::backend::cuda
