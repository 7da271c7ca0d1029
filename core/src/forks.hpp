// A forked process lacks its parent's OpenMP threads, and GCC's runtime would wait for them
// forever.
#pragma once

#include <pthread.h>

namespace carya::detail {

/// Then all work stays on the calling thread. libcarya and each plugin have their own.
inline bool is_forked = false;

/// To be called before the first parallel region.
inline void notice_forks() {
  [[maybe_unused]] static const int once =
      pthread_atfork(nullptr, nullptr, [] { is_forked = true; });
}

}  // namespace carya::detail
