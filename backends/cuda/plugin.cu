// The CUDA backend's entry point, its devices, and their memory.
#include <carya/backend.h>

#include <climits>
#include <memory>

#include "cuda/groups.hpp"
#include "cuda/queue.hpp"

namespace carya::backend::cuda {
namespace {

/// Stands for all kernels: they are compiled for the same architectures.
__global__ void probe() {}

void count_devices(std::int32_t* count) {
  const cudaError_t status = cudaGetDeviceCount(count);
  if (status == cudaErrorInsufficientDriver) {
    throw Failure(CARYA_FAILED, "there is no NVIDIA driver for CUDA " +
                                    std::to_string(CUDART_VERSION / 1000) + " or later");
  }
  check(status);
}

void describe(std::int32_t device, carya_device_info* info) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device));
  std::snprintf(info->name, sizeof info->name, "%.100s", properties.name);
  std::snprintf(info->features, sizeof info->features, "compute capability %d.%d", properties.major,
                properties.minor);
  info->memory = static_cast<Index>(properties.totalGlobalMem);
  int kilohertz = 0;
  int slowdown = 1;
  check(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, device));
  check(cudaDeviceGetAttribute(&slowdown, cudaDevAttrSingleToDoublePrecisionPerfRatio, device));
  const int lanes =
      properties.major * 10 + properties.minor > 80 ? 128 : 64;  // In a multiprocessor.
  info->single_flops = 2e3 * kilohertz * lanes * properties.multiProcessorCount;
  info->double_flops = info->single_flops / slowdown;
  info->is_host = 0;
}

void open(std::int32_t device, carya_queue** result) {
  const DeviceScope scope(device);
  check(cudaSetDevice(device));
  cudaFuncAttributes code{};
  check(cudaFuncGetAttributes(&code, probe));
  auto queue = std::make_unique<carya_queue>();
  queue->device = device;
  queue->overlaps_launches = code.ptxVersion >= 90;
  // An ordinary stream keeps order with the default stream, where the caller's own data is made.
  check(cudaStreamCreate(&queue->stream));
  *result = queue.release();
}

void close(carya_queue* queue) {
  const DeviceScope scope(queue);
  cudaStreamSynchronize(queue->stream);
  cudaStreamDestroy(queue->stream);
  delete queue;
}

void threads(carya_queue* /*queue*/, std::int32_t* threads) { *threads = 1; }

void synchronize(carya_queue* queue) { check(cudaStreamSynchronize(queue->stream)); }

void allocate_on(carya_queue* queue, Index bytes, void** memory) {
  const DeviceScope scope(queue);
  *memory = allocate(bytes);
}

void release(carya_queue* queue, void* memory) {
  const DeviceScope scope(queue);
  cudaStreamSynchronize(queue->stream);
  cudaFree(memory);
}

void transfer(carya_queue* queue, const carya_transfer* t) {
  const DeviceScope scope(queue);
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

constexpr carya_backend table{.abi = CARYA_BACKEND_ABI,
                              .last_error = last_error,
                              .count_devices = entry<count_devices>,
                              .describe = entry<describe>,
                              .open = entry<open>,
                              .close = close,
                              .threads = entry<threads>,
                              .synchronize = entry<synchronize>,
                              .allocate = entry<allocate_on>,
                              .release = release,
                              .transfer = entry<transfer>,
                              .group = find_group<dense_ops, sparse_ops, front_ops>};

}  // namespace
}  // namespace carya::backend::cuda

const carya_backend* carya_backend_entry(std::uint32_t /*abi*/) {
  return &carya::backend::cuda::table;
}
