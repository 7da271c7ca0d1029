// The CUDA backend's entry point, its devices, and their memory.
#include <carya/backend.h>

#include <algorithm>
#include <climits>
#include <memory>
#include <optional>

#include "common/dense.hpp"
#include "common/krylov_ops.hpp"
#include "cuda/executor.cuh"
#include "cuda/groups.hpp"
#include "cuda/requirements.hpp"

namespace carya::backend::cuda {
namespace {

/// Stands for all kernels: they are compiled for the same architectures.
__global__ void probe() {}

constexpr int least_capability = std::min({__CUDA_ARCH_LIST__}) / 10;

int attribute(cudaDeviceAttr which, int device) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, device));
  return value;
}

int capability_of(int device) {
  return 10 * attribute(cudaDevAttrComputeCapabilityMajor, device) +
         attribute(cudaDevAttrComputeCapabilityMinor, device);
}

void count_devices(std::int32_t* count) {
  const cudaError_t status = cudaGetDeviceCount(count);
  if (status == cudaErrorInsufficientDriver) {
    int driver = 0;
    cudaDriverGetVersion(&driver);
    throw Failure(CARYA_FAILED, old_driver_message(driver, CUDART_VERSION / 1000 * 1000));
  }
  check(status);
  std::string reason;
  for (int device = 0; device < *count; ++device) {
    reason = old_card_message(capability_of(device), least_capability);
    if (reason.empty()) return;
  }
  throw Failure(CARYA_FAILED, reason);
}

void describe(std::int32_t device, carya_device_info* info) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device));
  std::snprintf(info->name, sizeof info->name, "%.100s", properties.name);
  std::snprintf(info->features, sizeof info->features, "compute capability %d.%d", properties.major,
                properties.minor);
  info->memory = static_cast<Index>(properties.totalGlobalMem);
  const int lanes = capability_of(device) > 80 ? 128 : 64;  // In a multiprocessor.
  info->single_flops =
      2e3 * attribute(cudaDevAttrClockRate, device) * lanes * properties.multiProcessorCount;
  info->double_flops =
      info->single_flops / attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio, device);
  info->is_host = 0;
}

/// The version of the PTX that the kernels came from. Throws if the card cannot run them.
int loaded_version(int device) {
  const int capability = capability_of(device);
  if (capability < least_capability)
    throw Failure(CARYA_FAILED, old_card_message(capability, least_capability));
  cudaFuncAttributes code{};
  const cudaError_t status = cudaFuncGetAttributes(&code, probe);
  if (status == cudaErrorUnsupportedPtxVersion) {
    int driver = 0;
    cudaDriverGetVersion(&driver);
    throw Failure(CARYA_FAILED, old_driver_message(driver, CUDART_VERSION));
  }
  if (status == cudaErrorNoKernelImageForDevice)
    throw Failure(CARYA_FAILED, missing_code_message(capability));
  check(status);
  return code.ptxVersion;
}

void close(carya_queue* queue) {
  const DeviceScope scope(queue);
  if (queue->owns_stream) {
    if (!queue->is_capturing()) cudaStreamSynchronize(queue->stream);
    cudaStreamDestroy(queue->stream);
  }
  delete queue;
}

carya_queue* make_queue(int device, std::optional<cudaStream_t> stream) {
  void* const context = primary_context(device);
  const DeviceScope scope(device, context);
  check(cudaSetDevice(device));
  const int version = loaded_version(device);
  std::unique_ptr<carya_queue, void (*)(carya_queue*)> queue(new carya_queue, close);
  queue->device = device;
  queue->context = context;
  queue->processors = attribute(cudaDevAttrMultiProcessorCount, device);
  queue->most_shared_bytes = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device) - 1024;
  queue->overlaps_launches = version >= 90;
  if (stream) {
    queue->stream = *stream;
  } else {
    // An ordinary stream keeps order with the default stream, where the caller's own data is made.
    check(cudaStreamCreate(&queue->stream));
    queue->owns_stream = true;
  }
  queue->refuse_capture();
  queue->cleared(queue->arrivals, 1);
  return queue.release();
}

void open(std::int32_t device, carya_queue** queue) { *queue = make_queue(device, {}); }

void adopt(std::int32_t device, void* stream, carya_queue** queue) {
  *queue = make_queue(device, static_cast<cudaStream_t>(stream));
}

void stream_of(carya_queue* queue, void** stream) { *stream = queue->stream; }

/// Managed memory counts as the device's, and pinned memory as the host's.
void locate(carya_queue* queue, const void* address, std::int32_t* is_on_device) {
  const DeviceScope scope(queue);
  cudaPointerAttributes memory{};
  check(cudaPointerGetAttributes(&memory, address));
  if (memory.type == cudaMemoryTypeDevice && memory.device != queue->device)
    throw Failure(CARYA_UNSUPPORTED, "an array is on cuda:" + std::to_string(memory.device));
  *is_on_device =
      memory.type == cudaMemoryTypeDevice || memory.type == cudaMemoryTypeManaged ? 1 : 0;
}

void threads(carya_queue* /*queue*/, std::int32_t* threads) { *threads = 1; }

void synchronize(carya_queue* queue) {
  const DeviceScope scope(queue);
  queue->wait();
}

void allocate_on(carya_queue* queue, Index bytes, void** memory) {
  const DeviceScope scope(queue);
  queue->refuse_capture();
  *memory = allocate(bytes);
}

void release_on(carya_queue* queue, void* memory) {
  const DeviceScope scope(queue);
  cudaStreamSynchronize(queue->stream);
  release(memory);
}

void exchange_budget(carya_queue* queue, carya_budget* record) {
  budget_of(queue->device).exchange(*record);
}

void transfer(carya_queue* queue, const carya_transfer* t) {
  const DeviceScope scope(queue);
  queue->refuse_capture();
  const bool is_packed = t->to_pitch == t->bytes && t->from_pitch == t->bytes;
  if (!is_packed && t->to_pitch <= INT_MAX && t->from_pitch <= INT_MAX) {
    check(cudaMemcpy2DAsync(t->to, t->to_pitch, t->from, t->from_pitch, t->bytes, t->runs,
                            cudaMemcpyDefault, queue->stream));
  } else {
    for (Index run = 0; run < (is_packed ? 1 : t->runs); ++run) {
      check(cudaMemcpyAsync(static_cast<std::byte*>(t->to) + run * t->to_pitch,
                            static_cast<const std::byte*>(t->from) + run * t->from_pitch,
                            is_packed ? t->bytes * t->runs : t->bytes, cudaMemcpyDefault,
                            queue->stream));
    }
  }
  synchronize(queue);
}

constexpr carya_stream_ops stream_ops{entry<adopt>, entry<stream_of>, entry<locate>};

constexpr std::array groups{Group{CARYA_GROUP_DENSE, &DenseOps<DeviceScope>::table},
                            Group{CARYA_GROUP_STREAMS, &stream_ops},
                            Group{CARYA_GROUP_SPARSE, &sparse_ops},
                            Group{CARYA_GROUP_FRONTS, &front_ops},
                            Group{CARYA_GROUP_KRYLOV, &KrylovOps<Executor, DeviceScope>::table},
                            Group{CARYA_GROUP_REPLAY, &replay_ops}};

constexpr carya_backend table{.abi = CARYA_BACKEND_ABI,
                              .last_error = last_error,
                              .count_devices = entry<count_devices>,
                              .describe = entry<describe>,
                              .open = entry<open>,
                              .close = close,
                              .threads = entry<threads>,
                              .synchronize = entry<synchronize>,
                              .allocate = entry<allocate_on>,
                              .release = release_on,
                              .transfer = entry<transfer>,
                              .group = find_group<groups>,
                              .budget = entry<exchange_budget>};

}  // namespace
}  // namespace carya::backend::cuda

const carya_backend* carya_backend_entry(std::uint32_t /*abi*/) {
  return &carya::backend::cuda::table;
}
