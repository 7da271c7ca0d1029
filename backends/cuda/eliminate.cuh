// Dense Cholesky and triangular solves in shared memory. A thread owns a row, and works on a few
// columns at a time, left-looking.
#pragma once

#include "cuda/fronts.cuh"

namespace carya::backend::cuda {

constexpr int step_columns = 4;

/// t = a(i, j..) - a(i, ..j) l(j.., ..j)^H, for the first `count` columns from j.
template <class T, class Rows, class Factor>
__device__ void gather_step(const Rows& a, const Factor& l, int i, int j, int count,
                            T (&t)[step_columns]) {
  T sums[step_columns]{};
#pragma unroll 4
  for (int p = 0; p < j; ++p) {
    const T left = a(i, p);
    const T* const right = &l(j, p);
#pragma unroll
    for (int c = 0; c < step_columns; ++c)
      sums[c] = multiply_add(left, conj(right[min(c, count - 1)]), sums[c]);
  }
#pragma unroll
  for (int c = 0; c < step_columns; ++c) t[c] = c < count ? a(i, j + c) - sums[c] : T{};
}

/// A diagonal block of one step, held by every thread.
template <class T>
struct StepTriangle {
  T l[step_columns][step_columns];
  Real<T> inverse[step_columns];

  /// Beyond `count` columns it is the identity.
  template <class Factor>
  __device__ StepTriangle(const Factor& from, int j, int count) {
#pragma unroll
    for (int c = 0; c < step_columns; ++c) {
#pragma unroll
      for (int q = 0; q <= c; ++q)
        l[c][q] = c < count ? from(j + c, j + q) : from_real<T>(c == q ? 1 : 0);
    }
  }

  /// Turns the first `count` entries of t into those of t L^-H.
  __device__ void solve(T (&t)[step_columns], int count = step_columns) const {
#pragma unroll
    for (int c = 0; c < count; ++c) {
#pragma unroll
      for (int q = 0; q < c; ++q) t[c] = multiply_add(-t[q], conj(l[c][q]), t[c]);
      t[c] = t[c] * inverse[c];
    }
  }

  __device__ void factor() {
#pragma unroll
    for (int c = 0; c < step_columns; ++c) {
      solve(l[c], c);
      Real<T> pivot = real(l[c][c]);
#pragma unroll
      for (int q = 0; q < c; ++q) pivot -= real(l[c][q] * conj(l[c][q]));
      inverse[c] = rsqrt(pivot);
    }
  }
};

/// The whole block factors the first `pivots` columns of a lower triangle with `rows` rows, and
/// writes 1 / L(j, j). Every thread factors each small diagonal block for itself, which is quicker
/// than handing one round.
template <class T, class Matrix>
__device__ void factor_columns(const Matrix& a, int rows, int pivots, Real<T>* inverse_root) {
  const int threads = thread_count();
  for (int j = 0; j < pivots; j += step_columns) {
    const int count = min(step_columns, pivots - j);
    const auto store = [&](int i, const T(&t)[step_columns]) {
#pragma unroll
      for (int c = 0; c < step_columns; ++c) {
        if (c < count && j + c <= i) a(i, j + c) = t[c];
      }
    };
    // The block has a thread for each row, or for each two.
    T t[2][step_columns];
#pragma unroll
    for (int r = 0; r < 2; ++r) {
      const int i = j + thread_index() + r * threads;
      if (i < rows) gather_step(a, a, i, j, min(count, i - j + 1), t[r]);
    }
    if (thread_index() < count) store(j + thread_index(), t[0]);
    __syncthreads();
    StepTriangle<T> triangle(a, j, count);
    __syncthreads();
    triangle.factor();
#pragma unroll
    for (int r = 0; r < 2; ++r) {
      const int i = j + thread_index() + r * threads;
      if (i >= rows) continue;
      triangle.solve(t[r]);
      store(i, t[r]);
    }
#pragma unroll
    for (int c = 0; c < step_columns; ++c) {
      if (thread_index() == c && c < count) inverse_root[j + c] = triangle.inverse[c];
    }
    __syncthreads();
  }
}

/// One thread turns row i of `a` into that of a L^-H, where inverse(j) is 1 / L(j, j).
template <class T, class Rows, class Factor, class Inverse>
__device__ void solve_row(const Rows& a, int i, const Factor& l, int pivots,
                          const Inverse& inverse) {
  for (int j = 0; j < pivots; j += step_columns) {
    const int count = min(step_columns, pivots - j);
    T t[step_columns];
    gather_step(a, l, i, j, count, t);
    StepTriangle<T> triangle(l, j, count);
#pragma unroll
    for (int c = 0; c < step_columns; ++c) triangle.inverse[c] = inverse(j + min(c, count - 1));
    triangle.solve(t);
#pragma unroll
    for (int c = 0; c < step_columns; ++c) {
      if (c < count) a(i, j + c) = t[c];
    }
  }
}

}  // namespace carya::backend::cuda
