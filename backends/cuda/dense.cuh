// The dense kernels on a GPU.
#pragma once

#include "cuda/gemv.cuh"
#include "cuda/maps.cuh"
#include "cuda/reductions.cuh"
#include "cuda/staircase.cuh"
#include "cuda/symv.cuh"
#include "cuda/syr2.cuh"

namespace carya::backend {

template <class S>
void reserve_dense(carya_queue& queue, int size, int vectors) {
  cuda::reserve_symv<S>(queue, size, vectors);
  cuda::reserve_gemv<S>(queue);
  cuda::reserve_reductions<S>(queue);
  cuda::load_kernels(cuda::syr2_kernel<S>, cuda::for_each_kernel<cuda::ScaleOutput<S>>);
  for (const auto kernel : cuda::map_kernels<S>) cuda::load_kernels(kernel);
}

template <class S>
DenseKernels dense_kernels() {
  DenseKernels kernels{cuda::symv<S>, cuda::symv_shape<S>, cuda::gemv<S>,   cuda::syr2<S>,
                       cuda::map<S>,  cuda::reduce<S>,     reserve_dense<S>};
  if constexpr (is_solvers_type<S>) kernels.staircase = cuda::staircase<S>;
  return kernels;
}

}  // namespace carya::backend
