#include "cpu/memory.hpp"

#include "common/boundary.hpp"
#include "host_pages.hpp"

namespace carya::backend::cpu {

void* allocate(Index bytes) {
  void* const memory = detail::allocate_pages(bytes);
  if (memory == nullptr) out_of_memory(bytes);
  return memory;
}

}  // namespace carya::backend::cpu
