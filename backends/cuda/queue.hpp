// A CUDA queue is a stream with a workspace.
#pragma once

#include <cstddef>
#include <vector>

#include "cuda/graph.hpp"

struct carya_queue {  // NOLINT(readability-identifier-naming): the C interface names it.
  int device = 0;
  void* context = nullptr;
  cudaStream_t stream = nullptr;
  int processors = 0;
  /// What a launch may ask for, beside a kilobyte that kernels declare.
  int most_shared_bytes = 0;
  /// Whether a kernel may start before the one before it ends, and wait for it on the device.
  bool overlaps_launches = false;
  bool owns_stream = false;
  /// A counter that each kernel finds at 0, and leaves so.
  carya::backend::cuda::Buffer<int> arrivals;
  std::vector<double> fetched;
  /// While this is set, it takes the work in place of the stream.
  carya::backend::cuda::Graph* recording = nullptr;

  void launch(const void* kernel, carya::backend::cuda::Shape shape, void** arguments) const;
  void fill(void* memory, int byte, carya::backend::Index bytes) const;

  /// Makes room for `size` items, unless that would spoil the caller's capture.
  template <class T>
  T* grown(carya::backend::cuda::Buffer<T>& buffer, carya::backend::Index size) const {
    if (size > buffer.size() && recording == nullptr) refuse_capture();
    return buffer.reserve(size);
  }

  /// The same, and sets them to zero.
  template <class T>
  T* cleared(carya::backend::cuda::Buffer<T>& buffer, carya::backend::Index size) const {
    fill(grown(buffer, size), 0, size * carya::backend::Index{sizeof(T)});
    return buffer.data();
  }

  /// Waits for the copy.
  template <class T>
  void download(void* host, const T* from, carya::backend::Index size) const {
    refuse_capture();
    if (size > 0)
      carya::backend::cuda::check(
          cudaMemcpyAsync(host, from, size * sizeof(T), cudaMemcpyDeviceToHost, stream));
    wait();
  }

  /// Room that lasts until the next call of this function. What a graph has captured lasts as long
  /// as the queue.
  template <class T>
  T* scratch(carya::backend::Index size) {
    return static_cast<T*>(scratch_bytes(size * carya::backend::Index{sizeof(T)}));
  }

  /// Host memory that a kernel can write one result to.
  void* mailbox();
  void wait() const;
  /// Whether work goes into a graph, the caller's or a recording.
  [[nodiscard]] bool is_capturing() const;
  /// Throws if it does, and so leaves the graph whole.
  void refuse_capture() const;

 private:
  struct FreeHost {
    void operator()(void* memory) const { cudaFreeHost(memory); }
  };

  void* scratch_bytes(carya::backend::Index bytes);

  carya::backend::cuda::Buffer<std::byte> workspace_;
  bool is_workspace_in_graph_ = false;
  std::vector<carya::backend::cuda::Buffer<std::byte>> in_graphs_;
  std::unique_ptr<void, FreeHost> mailbox_;
};

namespace carya::backend::cuda {

/// Makes a device's context current, and gives the application its own back.
class DeviceScope {
 public:
  DeviceScope(int device, void* context);
  explicit DeviceScope(const carya_queue* queue) : DeviceScope(queue->device, queue->context) {}
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

 private:
  void* callers_context_ = nullptr;
  bool restores_ = false;
};

/// The device's primary context, which is kept until the process ends. The runtime's exit handler
/// would destroy it before those of libraries that only borrow it, such as GNU's OpenACC.
void* primary_context(int device);

/// For memory of the caller's. A misaligned access would end the whole CUDA context.
template <class T>
void require_aligned(const void* address) {
  constexpr auto alignment = lesser<std::size_t>(sizeof(T), 16);
  if (reinterpret_cast<std::uintptr_t>(address) % alignment == 0) return;
  throw Failure(CARYA_UNSUPPORTED, "an operand's address is not a multiple of " +
                                       std::to_string(alignment) + " bytes");
}

template <class T>
Block<T> checked_block(const carya_block& block) {
  require_aligned<T>(block.data);
  return Block<T>(block);
}

}  // namespace carya::backend::cuda
