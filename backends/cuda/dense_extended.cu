// The dense kernels for double-double and half. A program that needs none never loads them.
#include "cuda/dense.cuh"

namespace carya::backend {

template DenseKernels dense_kernels<DoubleDouble>();
template DenseKernels dense_kernels<Complex<DoubleDouble>>();
template DenseKernels dense_kernels<Half>();

}  // namespace carya::backend
