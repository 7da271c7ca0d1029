// The CPU backend's entry point, its one device, and that device's memory.
#include <carya/backend.h>
#include <omp.h>

#include <cstring>
#include <fstream>

#include "common/krylov_ops.hpp"
#include "cpu/factor.hpp"
#include "cpu/solve.hpp"
#include "cpu/sparse.hpp"
#include "host_pages.hpp"

namespace carya::backend::cpu {
namespace {

std::string processor_name() {
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

void count_devices(std::int32_t* count) { *count = 1; }

void describe(std::int32_t /*device*/, carya_device_info* info) {
  std::snprintf(info->name, sizeof info->name, "%s", processor_name().c_str());
  std::snprintf(info->features, sizeof info->features, "%s", kernel_set().name);
  info->memory = detail::host_memory();
  // Two multiply-adds a cycle at 3 GHz. A strip is three vectors high.
  constexpr double per_lane = 12e9;
  info->double_flops = per_lane * kernels<double>().strip_rows / 3 * omp_get_num_procs();
  info->single_flops = 2 * info->double_flops;
  info->is_host = 1;
}

void open(std::int32_t /*device*/, carya_queue** queue) {
  start_kokkos();
  *queue = new carya_queue{default_threads(), {}};
}

void close(carya_queue* queue) { delete queue; }

void threads(carya_queue* queue, std::int32_t* threads) {
  if (*threads > 0) queue->threads = *threads;
  *threads = queue->threads;
}

void synchronize(carya_queue* /*queue*/) {}

void allocate_on(carya_queue* /*queue*/, Index bytes, void** memory) { *memory = allocate(bytes); }

void release_on(carya_queue* /*queue*/, void* memory) { release(memory); }

void exchange_budget(carya_queue* /*queue*/, carya_budget* record) { budget().exchange(*record); }

void transfer(carya_queue* /*queue*/, const carya_transfer* t) {
  for (Index run = 0; run < t->runs; ++run) {
    std::memmove(static_cast<std::byte*>(t->to) + run * t->to_pitch,
                 static_cast<const std::byte*>(t->from) + run * t->from_pitch, t->bytes);
  }
}

struct NoScope {
  explicit NoScope(carya_queue* /*queue*/) {}
};

constexpr std::array groups{
    Group{CARYA_GROUP_DENSE, &DenseOps<NoScope>::table},
    Group{CARYA_GROUP_SPARSE, &SparseOps<Executor, plan_spmv, destroy_spmv_plan, spmv>::table},
    Group{CARYA_GROUP_FRONTS, &FrontOps<Cholesky, NoScope>::table},
    Group{CARYA_GROUP_KRYLOV, &KrylovOps<Executor, NoScope>::table}};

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
}  // namespace carya::backend::cpu

const carya_backend* carya_backend_entry(std::uint32_t /*abi*/) {
  return &carya::backend::cpu::table;
}
