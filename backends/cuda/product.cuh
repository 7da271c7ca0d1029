// The product of two rows of tiles, which is where a large factorization spends its time.
#pragma once

#include <cuda_pipeline.h>

#include "cuda/fronts.cuh"

namespace carya::backend::cuda {

constexpr int tile_threads = 128;

/// A tile's sums in registers. Four warps take a quadrant each, in the layout of the FP64 tensor
/// cores: lane 4 g + t holds rows g, g + 8, ... and columns 2 t, 2 t + 1, 2 t + 8, ... Operands
/// come through shared memory in stages of 16 columns, copied two stages ahead.
template <class T>
class TileSums {
  static constexpr int side = tile_side<T>;
  static constexpr int steps = side / 16;  ///< Of 8 rows or columns, in a quadrant.
  static constexpr int stage_depth = 16;
  static constexpr int stages = 3;
  static constexpr int leading = side + 32 / sizeof(T);  ///< Spreads a fragment over all banks.
  static constexpr int operand_size = stage_depth * leading;

 public:
  static constexpr int shared_size = stages * 2 * operand_size;

  /// Calls visit(sum, row, column) for each of this thread's sums.
  template <class Visit>
  __device__ void for_each(const Visit& visit) {
#pragma unroll
    for (int r = 0; r < steps; ++r) {
#pragma unroll
      for (int c = 0; c < 2 * steps; ++c)
        visit(sums_[r][c], top() + lane_index() / 4 + 8 * r, column(c));
    }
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
  __device__ static int column(int c) { return left() + lane_index() % 4 * 2 + c % 2 + c / 2 * 8; }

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

  /// Adds a 16 x 4 by 4 x 8 product to four sums.
  __device__ static void mma(double& s0, double& s1, double& s2, double& s3, double a0, double a1,
                             double b) {
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
        "{%0,%1,%2,%3};"
        : "+d"(s0), "+d"(s1), "+d"(s2), "+d"(s3)
        : "d"(a0), "d"(a1), "d"(b));
#else
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%4}, {%6}, {%0,%1};"
        "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2,%3}, {%5}, {%6}, {%2,%3};"
        : "+d"(s0), "+d"(s1), "+d"(s2), "+d"(s3)
        : "d"(a0), "d"(a1), "d"(b));
#endif
  }

  __device__ static void mma(T& s0, T& s1, T& s2, T& s3, T a0, T a1, T b)
    requires is_complex<T>
  {
    mma(s0.re, s1.re, s2.re, s3.re, a0.re, a1.re, b.re);
    mma(s0.im, s1.im, s2.im, s3.im, a0.im, a1.im, b.re);
    mma(s0.re, s1.re, s2.re, s3.re, a0.im, a1.im, b.im);
    mma(s0.im, s1.im, s2.im, s3.im, a0.re, a1.re, -b.im);
  }

  __device__ void multiply(const T* a, const T* b) {
#if __CUDA_ARCH__ >= 800
    constexpr bool has_tensor_cores = std::is_same_v<Real<T>, double>;
#else
    constexpr bool has_tensor_cores = false;
#endif
    // A tensor core takes 4 columns at once, lane t the t-th of them.
    constexpr int step = has_tensor_cores ? 4 : 1;
    const int own = has_tensor_cores ? lane_index() % 4 * leading : 0;
#pragma unroll 4
    for (int p = 0; p < stage_depth; p += step) {
      T from_a[steps];
#pragma unroll
      for (int r = 0; r < steps; ++r)
        from_a[r] = a[p * leading + own + top() + lane_index() / 4 + 8 * r];
#pragma unroll
      for (int c = 0; c < 2 * steps; c += has_tensor_cores ? 2 : 1) {
        if constexpr (has_tensor_cores) {
          const T from_b = b[p * leading + own + left() + lane_index() / 4 + 4 * c];
#pragma unroll
          for (int r = 0; r < steps; r += 2) {
            mma(sums_[r][c], sums_[r][c + 1], sums_[r + 1][c], sums_[r + 1][c + 1], from_a[r],
                from_a[r + 1], from_b);
          }
        } else {
          const T from_b = conj(b[p * leading + column(c)]);
#pragma unroll
          for (int r = 0; r < steps; ++r)
            sums_[r][c] = multiply_add(from_a[r], from_b, sums_[r][c]);
        }
      }
    }
  }

  T sums_[steps][2 * steps]{};
};

}  // namespace carya::backend::cuda
