#include "cpu/memory.hpp"

#include <sys/mman.h>

#include "common/boundary.hpp"

namespace carya::backend::cpu {

void* allocate(Index bytes) {
  // Huge pages make the first touch of a factor several times cheaper, and spare the TLB after it.
  constexpr Index huge_page = Index{2} << 20;
  const Index alignment = bytes >= huge_page ? huge_page : line_items<char>;
  const Index size = round_up(bytes, alignment);
  void* const memory = std::aligned_alloc(alignment, size);
  if (memory == nullptr) out_of_memory(bytes);
  if (alignment == huge_page) madvise(memory, size, MADV_HUGEPAGE);
  return memory;
}

}  // namespace carya::backend::cpu
