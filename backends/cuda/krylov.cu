// The passes and ILU(0) on a GPU.
#include "cuda/incomplete.cuh"
#include "cuda/passes.cuh"

namespace carya::backend {

template <class T>
KrylovKernels krylov_kernels() {
  return {cuda::run_pass<T>, make_incomplete<cuda::Incomplete<T>>};
}

template KrylovKernels krylov_kernels<float>();
template KrylovKernels krylov_kernels<double>();
template KrylovKernels krylov_kernels<Complex<float>>();
template KrylovKernels krylov_kernels<Complex<double>>();

}  // namespace carya::backend
