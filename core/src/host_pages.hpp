// Host memory for large arrays, in libcarya and in the backends.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>

namespace carya::detail {

constexpr std::size_t huge_page = std::size_t{2} << 20U;

inline long host_memory() { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

/// Uninitialised memory that starts on a cache line, or null; std::free releases it. Huge pages
/// make the first touch several times cheaper, and spare the TLB after it.
inline void* allocate_pages(std::size_t bytes) {
  constexpr std::size_t cache_line = 64;
  const std::size_t alignment = bytes >= huge_page ? huge_page : cache_line;
  const std::size_t size = (bytes + alignment - 1) / alignment * alignment;
  void* const memory = std::aligned_alloc(alignment, size);
  if (memory != nullptr && alignment == huge_page) madvise(memory, size, MADV_HUGEPAGE);
  return memory;
}

/// Gives the system the whole huge pages within a range, whose contents are lost.
inline void discard_pages(void* memory, std::size_t bytes) {
  if (std::align(huge_page, huge_page, memory, bytes) != nullptr)
    madvise(memory, bytes / huge_page * huge_page, MADV_DONTNEED);
}

}  // namespace carya::detail
