// The real backend, for the fake ones that alter it.
#pragma once

#include <carya/backend.h>
#include <dlfcn.h>

#include <filesystem>

inline const carya_backend& cpu() {
  static const carya_backend* const table = [] {
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(&cpu), &self);
    const auto path =
        std::filesystem::path(self.dli_fname).parent_path() / "../carya/libcarya_cpu.so";
    void* const entry = dlsym(dlopen(path.c_str(), RTLD_NOW), "carya_backend_entry");
    return reinterpret_cast<decltype(&carya_backend_entry)>(entry)(CARYA_BACKEND_ABI);
  }();
  return *table;
}

template <class Table>
const Table& cpu_group(const char* name) {
  return *static_cast<const Table*>(cpu().group(name));
}
