// Forests given as parent arrays, with -1 at the roots. Nothing here recurses.
#pragma once

#include <span>
#include <vector>

#include "ordering/graph.hpp"

namespace carya::detail {

/// Each node's children, ascending, as the neighbours of a graph.
Graph children_of(std::span<const Int> parent);

/// The nodes with every subtree in one run that ends at its root, and siblings ascending.
Permutation postorder(std::span<const Int> parent);

/// The same forest with node order[k] renamed to k.
std::vector<Int> renumber(std::span<const Int> parent, const Permutation& order);

/// The node that `link` leads to from `node` and that links to itself. Shortens the way there.
inline Int find_root(std::span<Int> link, Int node) {
  while (link[node] != node) {
    link[node] = link[link[node]];
    node = link[node];
  }
  return node;
}

}  // namespace carya::detail
