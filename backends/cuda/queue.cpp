#include "cuda/queue.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <utility>

using carya::backend::Failure;
using carya::backend::Index;
using namespace carya::backend::cuda;

namespace {

/// Lets this thread allocate while a stream is being captured.
class RelaxedCapture {
 public:
  RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

/// The runtime has loaded the driver by now.
template <class Function>
Function* from_driver(const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name));
}

void set_context(void* context) {
  static auto* const set = from_driver<int(void*)>("cuCtxSetCurrent");
  set(context);
}

}  // namespace

DeviceScope::DeviceScope(int device, void* context) {
  static auto* const get_context = from_driver<int(void**)>("cuCtxGetCurrent");
  get_context(&callers_context_);
  if (callers_context_ == context) return;
  // A thread without a context would get the first GPU's anyway.
  restores_ = callers_context_ != nullptr || device != 0;
  set_context(context);
}

DeviceScope::~DeviceScope() {
  if (restores_) set_context(callers_context_);
}

void* carya::backend::cuda::primary_context(int device) {
  static auto* const retain = from_driver<int(void**, int)>("cuDevicePrimaryCtxRetain");
  void* context = nullptr;
  check(static_cast<cudaError_t>(retain(&context, device)));  // The runtime has the same codes.
  return context;
}

void carya_queue::launch(const void* kernel, Shape shape, void** arguments) const {
  if (shape.blocks.x == 0 || shape.blocks.y == 0) return;
  constexpr std::size_t unasked_shared_bytes = 46 << 10;  // 48 KiB, less what kernels declare.
  if (shape.shared_bytes > unasked_shared_bytes)
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               most_shared_bytes));
  shape.follows &= overlaps_launches;
  if (recording != nullptr) {
    recording->add_kernel(kernel, shape, arguments);
    return;
  }
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{shape.blocks, shape.threads, shape.shared_bytes,
                                  stream,       &overlap,      shape.follows ? 1U : 0U};
  check(cudaLaunchKernelExC(&config, kernel, arguments));
}

void carya_queue::fill(void* memory, int byte, Index bytes) const {
  if (bytes == 0) return;
  if (recording != nullptr) {
    recording->add_fill(memory, byte, bytes);
    return;
  }
  check(cudaMemsetAsync(memory, byte, bytes, stream));
}

bool carya_queue::is_capturing() const {
  if (recording != nullptr) return true;
  cudaStreamCaptureStatus status{};
  // The next call on a bad stream reports it.
  return cudaStreamIsCapturing(stream, &status) == cudaSuccess &&
         status != cudaStreamCaptureStatusNone;
}

void carya_queue::refuse_capture() const {
  if (!is_capturing()) return;
  throw Failure(
      CARYA_UNSUPPORTED,
      "this call waits for the device, so a graph cannot capture it; make it before or after "
      "the capture, and leave results on the device");
}

void carya_queue::wait() const {
  refuse_capture();
  check(cudaStreamSynchronize(stream));
}

void* carya_queue::mailbox() {
  refuse_capture();
  if (!mailbox_) {
    constexpr std::size_t bytes = 64;
    void* memory = nullptr;
    check(cudaMallocHost(&memory, bytes));
    mailbox_.reset(memory);
  }
  return mailbox_.get();
}

void* carya_queue::scratch_bytes(Index bytes) {
  const bool is_captured = is_capturing();
  if (bytes > workspace_.size()) {
    const RelaxedCapture relaxed;
    if (is_workspace_in_graph_ || is_captured) {
      bytes = std::max(bytes, 2 * workspace_.size());
      in_graphs_.push_back(std::exchange(workspace_, {}));
    }
    is_workspace_in_graph_ = false;
    workspace_.reserve(bytes);
  }
  is_workspace_in_graph_ |= is_captured;
  return workspace_.data();
}
