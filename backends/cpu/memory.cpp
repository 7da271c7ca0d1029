#include "cpu/memory.hpp"

#include "common/boundary.hpp"
#include "host_pages.hpp"

namespace carya::backend::cpu {

void* allocate(Index bytes) {
  void* const memory = detail::allocate_pages(bytes);
  if (memory == nullptr) out_of_memory(bytes);
  return memory;
}

void discard_slot(void* slot, Index bytes, int pivots) {
  constexpr int many_pivots = 192;
  auto size = static_cast<std::size_t>(bytes);
  if (pivots < many_pivots || size < 4 * detail::huge_page) return;
  std::align(detail::huge_page, detail::huge_page, slot, size);
  madvise(slot, size / detail::huge_page * detail::huge_page, MADV_DONTNEED);
}

}  // namespace carya::backend::cpu
