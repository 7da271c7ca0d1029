// The dense kernels on the CPU.
#include "cpu/gemv.hpp"
#include "cpu/level1.hpp"
#include "cpu/staircase.hpp"
#include "cpu/symv.hpp"
#include "cpu/syr2.hpp"

namespace carya::backend {
namespace {

/// SYMV needs more room than SYR2.
template <class S>
void reserve(carya_queue& queue, int size, int vectors) {
  cpu::Symv<S>::reserve(queue, size, vectors);
  cpu::Gemv<S>::reserve(queue);
  std::fill_n(queue.workspace.data(), queue.workspace.size(), std::byte{});  // Gives it pages.
  cpu::Team(queue, true).run([](int /*rank*/) {});
}

}  // namespace

template <class S>
DenseKernels dense_kernels() {
  DenseKernels kernels{cpu::Symv<S>::run,   cpu::symv_shape,        cpu::Gemv<S>::run, cpu::syr2<S>,
                       cpu::Level1<S>::map, cpu::Level1<S>::reduce, reserve<S>};
  if constexpr (is_solvers_type<S>) kernels.staircase = cpu::Staircase<S>::run;
  return kernels;
}

template DenseKernels dense_kernels<float>();
template DenseKernels dense_kernels<double>();
template DenseKernels dense_kernels<Complex<float>>();
template DenseKernels dense_kernels<Complex<double>>();
template DenseKernels dense_kernels<DoubleDouble>();
template DenseKernels dense_kernels<Complex<DoubleDouble>>();
template DenseKernels dense_kernels<Half>();

}  // namespace carya::backend
