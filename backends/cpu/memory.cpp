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
  if (pivots >= many_pivots && bytes >= Index{2 * detail::huge_page})
    detail::discard_pages(slot, bytes);
}

}  // namespace carya::backend::cpu
