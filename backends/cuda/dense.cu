// The dense kernels for the four standard types.
#include "cuda/dense.cuh"

namespace carya::backend {

template DenseKernels dense_kernels<float>();
template DenseKernels dense_kernels<double>();
template DenseKernels dense_kernels<Complex<float>>();
template DenseKernels dense_kernels<Complex<double>>();

}  // namespace carya::backend
