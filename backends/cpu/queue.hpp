// A CPU queue runs each call to its end, on the calling thread and that thread's OpenMP team.
#pragma once

#include <carya/backend.h>

#include <cstddef>

#include "cpu/memory.hpp"

struct carya_queue {  // NOLINT(readability-identifier-naming): the C interface names it.
  int threads = 1;
  carya::backend::cpu::Buffer<std::byte> workspace;

  /// Room that lasts until the next call of this function.
  template <class T>
  T* scratch(carya::backend::Index size) {
    return reinterpret_cast<T*>(workspace.reserve(size * carya::backend::Index{sizeof(T)}));
  }
};
