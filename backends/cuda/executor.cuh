// Runs the entrywise operations of common/sparse_ops.hpp on a GPU.
#pragma once

#include <algorithm>

#include "common/sparse_ops.hpp"
#include "cuda/launch.cuh"

namespace carya::backend::cuda {

constexpr int entrywise_threads = 256;

__device__ inline Index global_thread() { return Index{blockIdx.x} * blockDim.x + threadIdx.x; }

template <class Work>
__global__ void for_each_kernel(Index rows, Index columns, Work work) {
  follow_previous_kernel();
  if (global_thread() >= rows) return;
  for (Index j = blockIdx.y; j < columns; j += gridDim.y) work(global_thread(), j);
}

/// Doubles that are not negative are ordered as their bits are, so an integer atomic serves.
template <class Measure>
__global__ void maxima_kernel(Index rows, Index columns, double* into, Measure measure) {
  follow_previous_kernel();
  using Result = decltype(measure(0, 0));
  for (Index j = blockIdx.y; j < columns; j += gridDim.y) {
    Result most{};
    for (Index i = global_thread(); i < rows; i += Index{gridDim.x} * blockDim.x) {
      const Result terms = measure(i, j);
      for (int k = 0; k < Result::size; ++k) most.value[k] = fmax(most.value[k], terms.value[k]);
    }
    for (int k = 0; k < Result::size; ++k) {
      double value = most.value[k];
      for (int distance = warp_size / 2; distance > 0; distance /= 2) {
        value = fmax(value, shuffle_across(value, distance));
      }
      if (lane_index() == 0 && value > 0) {
        atomicMax(reinterpret_cast<long long*>(into + j * Result::size + k),
                  __double_as_longlong(value));
      }
    }
  }
}

/// A grid with `blocks` for each column, as far as a grid's second extent goes.
inline Shape entrywise_shape(unsigned blocks, Index columns) {
  constexpr Index most_columns = 65535;
  return {dim3(blocks, blocks_for(std::min(columns, most_columns))), entrywise_threads, 0, true};
}

class Executor {
 public:
  explicit Executor(carya_queue* queue) : queue_(*queue), scope_(queue) {}

  template <class T>
  static Block<T> block(const carya_block& block) {
    return checked_block<T>(block);
  }

  template <class Work>
  void for_each(Index rows, Index columns, const Work& work) const {
    launch(queue_, entrywise_shape(blocks_for(rows, entrywise_threads), columns),
           for_each_kernel<Work>, rows, columns, work);
  }

  double* scratch(Index count) {
    queue_.refuse_capture();
    scratch_ = queue_.scratch<double>(count);
    queue_.fill(scratch_, 0, count * Index{sizeof(double)});
    return scratch_;
  }

  template <class Measure>
  void maxima(Index rows, Index columns, double* into, const Measure& measure) const {
    // These fill the device, and keep the atomics few.
    const unsigned most_blocks = std::min(512U, blocks_for(2048, std::max<Index>(columns, 1)));
    launch(queue_,
           entrywise_shape(std::min(blocks_for(rows, entrywise_threads), most_blocks), columns),
           maxima_kernel<Measure>, rows, columns, into, measure);
  }

  const double* fetch(Index count) {
    queue_.fetched.resize(count);
    queue_.download(queue_.fetched.data(), scratch_, count);
    return queue_.fetched.data();
  }

 private:
  carya_queue& queue_;
  DeviceScope scope_;
  double* scratch_ = nullptr;
};

}  // namespace carya::backend::cuda
