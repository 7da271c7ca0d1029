// Approximate minimum degree, by SuiteSparse's AMD and COLAMD.
#include <amd.h>
#include <colamd.h>

#include <array>
#include <cmath>

#include "message.hpp"
#include "ordering/orderings.hpp"

namespace carya::detail {

Permutation minimum_degree(const Graph& graph) {
  Permutation order(graph.size());
  std::array<double, AMD_CONTROL> control{};
  amd_defaults(control.data());
  control[AMD_DENSE] = (std::floor(most_neighbours(graph)) + 0.5) / std::sqrt(graph.size());
  const int status = amd_order(graph.size(), graph.start.data(), graph.adjacent.data(),
                               order.data(), control.data(), nullptr);
  if (status == AMD_OUT_OF_MEMORY) fail<OutOfMemory>("the AMD ordering ran out of host memory");
  if (status != AMD_OK) fail<Error>("the AMD ordering failed with status ", status);
  return order;
}

Permutation column_minimum_degree(const Pattern& pattern) {
  Graph columns = columns_of(pattern);
  const std::size_t room = colamd_recommended(columns.start.back(), pattern.rows, pattern.columns);
  if (room == 0 || room > max_sparse_size) fail("the matrix has too many entries for COLAMD");
  columns.adjacent.resize(room);
  std::array<int, COLAMD_STATS> report{};
  if (colamd(pattern.rows, pattern.columns, static_cast<int>(room), columns.adjacent.data(),
             columns.start.data(), nullptr, report.data()) == 0) {
    fail<Error>("the COLAMD ordering failed with status ", report[COLAMD_STATUS]);
  }
  columns.start.pop_back();
  return std::move(columns.start);
}

}  // namespace carya::detail
