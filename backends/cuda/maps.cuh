// AXPY, SCAL, COPY and SWAP on a GPU.
#pragma once

#include <array>

#include "cuda/operands.cuh"

namespace carya::backend::cuda {

/// Each thread has this many entries of each vector under way.
template <class S>
constexpr int map_batch = sizeof(S) > 8 ? 2 : (sizeof(S) > 2 ? 4 : 8);

template <class S, carya_map_kind Kind>
__global__ void __launch_bounds__(entrywise_threads)
    map_kernel(Coefficient<Computed<S>> coefficient, Block<S> x, Block<S> y, Index n) {
  using T = Computed<S>;
  constexpr int batch = map_batch<S>;
  const Index first = Index{blockIdx.x} * batch * entrywise_threads + thread_index();
  follow_previous_kernel();
  const T alpha = *coefficient;
  if (Kind == CARYA_AXPY && alpha == T{}) return;
  S from_x[batch];
  S from_y[batch];
#pragma unroll
  for (int b = 0; b < batch; ++b) {
    // A branch would make each load wait for the last, so beyond the end they repeat.
    const Index i = lesser(first + b * entrywise_threads, n - 1);
    from_x[b] = load(&x(i));
    if (Kind == CARYA_AXPY || Kind == CARYA_SWAP) from_y[b] = load(&y(i));
  }
#pragma unroll
  for (int b = 0; b < batch; ++b) {
    const Index i = first + b * entrywise_threads;
    if (i >= n) continue;
    if (Kind == CARYA_SWAP) store(&x(i), from_y[b]);
    store(&y(i), Kind == CARYA_AXPY
                     ? narrowed<S>(multiply_add(alpha, widened(from_x[b]), widened(from_y[b])))
                 : Kind == CARYA_SCAL ? narrowed<S>(alpha * widened(from_x[b]))
                                      : from_x[b]);
  }
}

template <class S>
constexpr std::array map_kernels{map_kernel<S, CARYA_AXPY>, map_kernel<S, CARYA_SCAL>,
                                 map_kernel<S, CARYA_COPY>, map_kernel<S, CARYA_SWAP>};

template <class S>
void map(carya_queue& queue, const carya_map& request) {
  launch(queue,
         {blocks_for(request.x.rows, map_batch<S> * entrywise_threads), entrywise_threads, 0, true},
         map_kernels<S>.at(request.kind), checked_coefficient<Computed<S>>(request.alpha),
         checked_block<S>(request.x), checked_block<S>(request.y), request.x.rows);
}

}  // namespace carya::backend::cuda
