// One warp's square of a matrix product, in registers.
#pragma once

#include "cuda/launch.cuh"

namespace carya::backend::cuda {

/// The layout is that of the FP64 tensor cores: lane 4 g + t holds rows g, g + 8, ... and columns
/// 2 t, 2 t + 1, 2 t + 8, ... Single precision and older cards use plain multiply-adds.
/// Complex double has the same operations for each byte at half the side.
template <class T, int Side = (sizeof(T) > 8 ? 16 : 32)>
class WarpSums {
#if __CUDA_ARCH__ >= 800
  static constexpr bool has_tensor_cores = std::is_same_v<Real<T>, double>;
#else
  static constexpr bool has_tensor_cores = false;
#endif

 public:
  static constexpr int side = Side;
  /// The columns of the operands that one `add` takes.
  static constexpr int step = has_tensor_cores ? 4 : 1;

  /// Calls visit(sum, row, column) for each of this thread's sums.
  template <class Visit>
  __device__ void for_each(const Visit& visit) {
#pragma unroll
    for (int r = 0; r < eighths; ++r) {
#pragma unroll
      for (int c = 0; c < 2 * eighths; ++c) visit(sums_[r][c], lane_index() / 4 + 8 * r, column(c));
    }
  }

  /// Adds a(i, p) conj(b(j, p)) for `step` values of p from `first`.
  template <class Left, class Right>
  __device__ void add(int first, const Left& a, const Right& b) {
    const int p = first + lane_index() % step;
    T from_a[eighths];
#pragma unroll
    for (int r = 0; r < eighths; ++r) from_a[r] = a(lane_index() / 4 + 8 * r, p);
#pragma unroll
    for (int c = 0; c < 2 * eighths; c += has_tensor_cores ? 2 : 1) {
      if constexpr (has_tensor_cores) {
        const T from_b = b(lane_index() / 4 + 4 * c, p);
#pragma unroll
        for (int r = 0; r < eighths; r += 2) {
          mma(sums_[r][c], sums_[r][c + 1], sums_[r + 1][c], sums_[r + 1][c + 1], from_a[r],
              from_a[r + 1], from_b);
        }
      } else {
        const T from_b = conj(b(column(c), p));
#pragma unroll
        for (int r = 0; r < eighths; ++r)
          sums_[r][c] = multiply_add(from_a[r], from_b, sums_[r][c]);
      }
    }
  }

 private:
  static constexpr int eighths = side / 8;

  __device__ static int column(int c) { return lane_index() % 4 * 2 + c % 2 + c / 2 * 8; }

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

  T sums_[eighths][2 * eighths]{};
};

}  // namespace carya::backend::cuda
