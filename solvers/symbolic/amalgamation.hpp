// Groups the columns of L into fronts, trading a few stored zeros for fewer, larger fronts.
#pragma once

#include "symbolic/elimination.hpp"

namespace carya::detail {

struct Supernodes {
  Permutation order;             ///< The final ordering: each front's pivots are consecutive.
  std::vector<Int> parent;       ///< Of each front, in postorder.
  std::vector<Int> pivot_start;  ///< Into `order`.
};

Supernodes amalgamate(const Elimination& elimination);

}  // namespace carya::detail
