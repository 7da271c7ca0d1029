// Groups the columns of L into fronts, trading a few stored zeros for fewer, larger fronts.
#pragma once

#include "symbolic/elimination.hpp"

namespace carya::detail {

struct Supernodes {
  Permutation order;        ///< The final ordering: each front's pivots are consecutive.
  Forest tree;              ///< Of the fronts.
  Array<Int> pivot_start;   ///< Into `order`.
  Array<Int> most_updates;  ///< A bound on each front's rows beyond its pivots.
};

Supernodes amalgamate(const Elimination& elimination, bool for_accelerator);

}  // namespace carya::detail
