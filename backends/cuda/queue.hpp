// A CUDA queue is a stream with a workspace.
#pragma once

#include <cstddef>
#include <vector>

#include "cuda/runtime.hpp"

struct carya_queue {  // NOLINT(readability-identifier-naming): the C interface names it.
  int device = 0;
  cudaStream_t stream = nullptr;
  /// Whether a kernel may start before the one before it ends, and wait for it on the device.
  bool overlaps_launches = false;
  carya::backend::cuda::Buffer<std::byte> workspace;
  std::vector<double> fetched;

  /// Room that lasts until the next call of this function.
  template <class T>
  T* scratch(carya::backend::Index size) {
    return reinterpret_cast<T*>(workspace.reserve(size * carya::backend::Index{sizeof(T)}));
  }
};

namespace carya::backend::cuda {

/// Makes a device current, and gives the application its own back.
class DeviceScope {
 public:
  explicit DeviceScope(int device) : device_(device), callers_(device) {
    cudaGetDevice(&callers_);
    if (callers_ != device_) cudaSetDevice(device_);
  }
  explicit DeviceScope(const carya_queue* queue) : DeviceScope(queue->device) {}
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope() {
    if (callers_ != device_) cudaSetDevice(callers_);
  }

 private:
  int device_;
  int callers_;
};

/// A block of the caller's. A misaligned access would end the whole CUDA context.
template <class T>
Block<T> checked_block(const carya_block& block) {
  if (reinterpret_cast<std::uintptr_t>(block.data) % alignof(T) != 0) {
    throw Failure(CARYA_UNSUPPORTED, "an operand's address is not a multiple of its scalar's size");
  }
  return Block<T>(block);
}

}  // namespace carya::backend::cuda
