// The flag by which a caller stops a long call, as libcarya and the backends read it.
#pragma once

#include <carya/error.hpp>

namespace carya::detail {

/// The calling thread's, or null. A plugin has none, and is handed libcarya's.
inline thread_local const volatile int* cancel_flag = nullptr;

inline bool is_set(const volatile int* flag) {
  return flag != nullptr && __atomic_load_n(flag, __ATOMIC_RELAXED) != 0;
}

inline void stop_if_cancelled() {
  if (is_set(cancel_flag)) throw Cancelled();
}

}  // namespace carya::detail
