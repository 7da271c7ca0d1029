// Plugins that go wrong in one way each, by altering the CPU backend's table. FAKE names the way.
#include <cstdio>
#include <string_view>

#include "cpu_backend.hpp"

namespace {

constexpr std::string_view fake = FAKE;

const carya_sparse_ops& cpu_sparse() { return cpu_group<carya_sparse_ops>(CARYA_GROUP_SPARSE); }

/// Solves a slightly different system, and so passes its own residual check.
const void* wrong_group(const char* name) {
  static carya_sparse_ops sparse = cpu_sparse();
  sparse.assemble = [](carya_queue* queue, const carya_csr* a, const carya_sources* sources,
                       const carya_block* values) {
    const carya_status status = cpu_sparse().assemble(queue, a, sources, values);
    for (int e = 0; e < a->entries && a->type == CARYA_DOUBLE; ++e)
      static_cast<double*>(a->values)[e] *= 1 + 1e-9;
    return status;
  };
  return std::string_view(name) == CARYA_GROUP_SPARSE ? &sparse : cpu().group(name);
}

/// An accelerator with 4 GB. The slow one lacks fast double precision.
carya_status describe_accelerator(std::int32_t device, carya_device_info* info) {
  cpu().describe(device, info);
  info->is_host = 0;
  info->memory = std::int64_t{4} << 30;
  info->single_flops = 1e14;
  info->double_flops = fake == "fast" ? 5e13 : 1e7;
  return CARYA_OK;
}

/// A host that a small matrix would keep busy for seconds.
carya_status describe_weak_host(std::int32_t device, carya_device_info* info) {
  cpu().describe(device, info);
  info->single_flops = info->double_flops = 1e8;
  return CARYA_OK;
}

}  // namespace

const carya_backend* carya_backend_entry(std::uint32_t /*abi*/) {
  static carya_backend table = cpu();
  if (fake == "future") table.abi = CARYA_BACKEND_ABI + 1;
  if (fake == "wrong") table.group = wrong_group;
  if (fake == "partial") table.group = [](const char*) -> const void* { return nullptr; };
  if (fake == "fast" || fake == "slow") table.describe = describe_accelerator;
  if (fake == "weak") table.describe = describe_weak_host;
  if (fake == "noisy" || fake == "fast") std::fputs("the plugin was loaded\n", stderr);
  if (fake == "empty") {
    table.count_devices = [](std::int32_t*) { return CARYA_FAILED; };
    table.last_error = [] { return "the card is unplugged"; };
  }
  return &table;
}
