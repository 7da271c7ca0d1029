// Approximate minimum degree, by SuiteSparse's AMD.
#include <amd.h>

#include "message.hpp"
#include "ordering/orderings.hpp"

namespace carya::detail {

Permutation minimum_degree(const Graph& graph) {
  Permutation order(graph.size());
  const int status = amd_order(graph.size(), graph.start.data(), graph.adjacent.data(),
                               order.data(), nullptr, nullptr);
  if (status == AMD_OUT_OF_MEMORY) fail<OutOfMemory>("the AMD ordering ran out of host memory");
  if (status != AMD_OK) fail<Error>("the AMD ordering failed with status ", status);
  return order;
}

}  // namespace carya::detail
