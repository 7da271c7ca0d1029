// Plugins that go wrong in one way each, by altering the CPU backend's table. FAKE names the way.
#include <carya/backend.h>
#include <dlfcn.h>

#include <cstdio>
#include <filesystem>
#include <string_view>

namespace {

constexpr std::string_view fake = FAKE;

const carya_backend& cpu() {
  Dl_info self{};
  dladdr(&fake, &self);
  const auto path =
      std::filesystem::path(self.dli_fname).parent_path() / "../carya/libcarya_cpu.so";
  void* const entry = dlsym(dlopen(path.c_str(), RTLD_NOW), "carya_backend_entry");
  return *reinterpret_cast<decltype(&carya_backend_entry)>(entry)(CARYA_BACKEND_ABI);
}

const carya_sparse_ops& cpu_sparse() {
  return *static_cast<const carya_sparse_ops*>(cpu().group(CARYA_GROUP_SPARSE));
}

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

}  // namespace

const carya_backend* carya_backend_entry(std::uint32_t /*abi*/) {
  static carya_backend table = cpu();
  if (fake == "future") table.abi = CARYA_BACKEND_ABI + 1;
  if (fake == "wrong") table.group = wrong_group;
  if (fake == "partial") table.group = [](const char*) -> const void* { return nullptr; };
  if (fake == "noisy") std::fputs("the noisy plugin was loaded\n", stderr);
  if (fake == "empty") {
    table.count_devices = [](std::int32_t*) { return CARYA_FAILED; };
    table.last_error = [] { return "the card is unplugged"; };
  }
  return &table;
}
