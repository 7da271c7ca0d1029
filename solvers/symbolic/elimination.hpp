// What an ordering does to the factor L: its elimination tree and the length of each column.
#pragma once

#include "symbolic/forest.hpp"

namespace carya::detail {

struct Elimination {
  Permutation order;  ///< The ordering, rearranged into a postorder of the tree.
  Forest tree;        ///< A column's parent is its first row below the diagonal.
  Array<Int> count;   ///< The entries of each column, diagonal included.
  Index entries = 0;
  double flops = 0;
};

/// The lists of the graph may be unsorted and have repeats. A vertex that has a partner must be its
/// neighbour, and next to it in the order. The two count as one dense block.
Elimination eliminate(const Graph& graph, const Permutation& order,
                      std::span<const Int> partner = {});

}  // namespace carya::detail
