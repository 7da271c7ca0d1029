// What an ordering does to the factor L: its elimination tree and the length of each column.
#pragma once

#include <vector>

#include "ordering/graph.hpp"

namespace carya::detail {

struct Elimination {
  Permutation order;        ///< The ordering, rearranged into a postorder of the tree.
  std::vector<Int> parent;  ///< The first row below the diagonal in each column, or -1.
  std::vector<Int> count;   ///< The entries of each column, diagonal included.
  Index entries = 0;
  double flops = 0;
};

Elimination eliminate(const Graph& graph, const Permutation& order);

}  // namespace carya::detail
