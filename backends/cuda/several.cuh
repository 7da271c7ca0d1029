// A row of several vectors as one value, so that a kernel written for one vector serves them all
// with one reading of its matrix.
#pragma once

#include "cuda/launch.cuh"

namespace carya::backend::cuda {

template <class T, int Count>
struct Several {
  T of[Count];

  template <class Make>
  __device__ static Several each(const Make& make) {
    Several result;
#pragma unroll
    for (int k = 0; k < Count; ++k) result.of[k] = make(k);
    return result;
  }

  friend __device__ Several operator+(Several a, Several b) {
    return each([&](int k) { return a.of[k] + b.of[k]; });
  }
  friend __device__ Several operator-(Several a) {
    return each([&](int k) { return -a.of[k]; });
  }
  friend __device__ Several operator*(Several a, Real<T> b) {
    return each([&](int k) { return a.of[k] * b; });
  }
  friend __device__ Several multiply_add(T a, Several b, Several c) {
    return each([&](int k) { return backend::multiply_add(a, b.of[k], c.of[k]); });
  }
  __device__ Several& operator+=(Several b) { return *this = *this + b; }
};

/// Up to `Count` vectors, `stride` apart. The last stands in for those that are missing.
template <class T, int Count>
struct SeveralVectors {
  T* data;
  Index stride;
  int last;

  __device__ Several<T, Count> operator[](int i) const {
    return Several<T, Count>::each(
        [&](int k) { return data[(k == 0 ? 0 : min(k, last)) * stride + i]; });
  }

  __device__ void set(int i, Several<T, Count> row) const {
#pragma unroll
    for (int k = 0; k < Count; ++k) {
      if (k == 0 || k <= last) data[k * stride + i] = row.of[k];
    }
  }
};

}  // namespace carya::backend::cuda
