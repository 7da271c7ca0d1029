// The CUDA runtime with errors as exceptions and memory with an owner.
#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <span>
#include <vector>

#include "common/budget.hpp"

namespace carya::backend::cuda {

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears it, unless the context is lost.
  throw Failure(status == cudaErrorMemoryAllocation ? CARYA_OUT_OF_MEMORY : CARYA_FAILED,
                std::string("CUDA: ") + cudaGetErrorString(status));
}

Budget& budget_of(int device);
/// On the current device.
void* allocate(Index bytes);
void release(void* memory) noexcept;

/// An uninitialised device array that only grows. cudaFree waits for the work that may use it.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Index size) { reserve(size); }

  Buffer(std::span<const T> host, cudaStream_t stream) : Buffer(std::ssize(host)) {
    if (host.empty()) return;
    // From pageable memory, the copy has read its source when the call returns.
    check(cudaMemcpyAsync(data(), host.data(), host.size_bytes(), cudaMemcpyHostToDevice, stream));
  }

  /// Makes room for `size` items. Growing loses the contents.
  T* reserve(Index size) {
    if (size > size_) {
      size_ = 0;
      data_.reset();
      data_.reset(static_cast<T*>(allocate(size * Index{sizeof(T)})));
      size_ = size;
    }
    return data();
  }

  [[nodiscard]] T* data() const { return data_.get(); }
  [[nodiscard]] Index size() const { return size_; }

 private:
  struct Free {
    void operator()(T* memory) const { release(memory); }
  };

  std::unique_ptr<T, Free> data_;
  Index size_ = 0;
};

/// A list on the device, with its length.
template <class Item>
struct WorkList {
  WorkList() = default;
  WorkList(std::span<const Item> host, cudaStream_t stream)
      : items(host, stream), size(std::ssize(host)) {}

  Buffer<Item> items;
  Index size = 0;
};

}  // namespace carya::backend::cuda
