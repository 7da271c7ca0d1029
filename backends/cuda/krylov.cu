// The passes and ILU(0) on a GPU. This is compiled once for each CARYA_SCALAR.
#include "cuda/incomplete.cuh"
#include "cuda/passes.cuh"

namespace carya::backend {

template <class T>
KrylovKernels krylov_kernels() {
  return {cuda::run_pass<T>, make_incomplete<cuda::Incomplete<T>>};
}

template KrylovKernels krylov_kernels<CARYA_SCALAR>();

}  // namespace carya::backend
