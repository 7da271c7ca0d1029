#include "cpu/memory.hpp"

#include <malloc.h>

#include "host_pages.hpp"

namespace carya::backend::cpu {
namespace {

Index size_of(void* memory) { return static_cast<Index>(malloc_usable_size(memory)); }

}  // namespace

Budget& budget() {
  static Budget only(detail::host_memory());
  return only;
}

void* allocate(Index bytes) {
  std::unique_ptr<void, void (*)(void*)> memory(detail::allocate_pages(bytes), std::free);
  if (!memory) out_of_memory(bytes);
  budget().take(size_of(memory.get()));
  return memory.release();
}

void release(void* memory) noexcept {
  budget().give_back(size_of(memory));
  std::free(memory);
}

void discard_slot(void* slot, Index bytes, int pivots) {
  if (pivots >= many_pivots && bytes >= Index{2 * detail::huge_page})
    detail::discard_pages(slot, bytes);
}

}  // namespace carya::backend::cpu
