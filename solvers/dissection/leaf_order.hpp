// Orders the leaves of a dissection by CAMD's minimum degree.
#pragma once

#include <vector>

#include "dissection/hierarchy.hpp"

namespace carya::detail {

/// One thread's workspace, for one leaf after another.
class LeafOrder {
 public:
  /// The degrees count the neighbours in the separators around the leaf, which come later.
  void order(const Level& level, std::vector<Int>& vertices);

 private:
  void list_neighbours(const Level& level, std::vector<Int>& vertices);

  Array<Int> local_;  ///< Each vertex's number in the leaf or around it, or -1.
  Array<Int> start_;
  Array<Int> length_;
  Array<Int> lists_;
  Array<Int> work_;
};

}  // namespace carya::detail
