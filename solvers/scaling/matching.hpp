// Puts large entries on the diagonal of a square matrix, and scales it so that they are about 1 and
// no other entry is larger (Duff and Koster's maximum-product matching).
#pragma once

#include <span>
#include <vector>

#include "ordering/graph.hpp"

namespace carya::detail {

/// Powers of 2, so that scaling rounds nothing. Empty means none.
struct Scaling {
  std::vector<double> row;
  std::vector<double> column;
};

struct Matching {
  /// A permutation: the column whose diagonal place each row takes; arbitrary for a row that finds
  /// none.
  Permutation column_of;
  Scaling scaling;
  /// The first such row, which proves the matrix singular, or -1.
  Int unmatched_row = -1;
};

/// `moduli` has one number for each entry. `symmetric` asks for one scaling of rows and columns.
Matching match(const Pattern& pattern, std::span<const double> moduli, bool symmetric);

/// For LDLT: each vertex's partner in a 2 x 2 pivot that makes up for a small diagonal, or -1.
Array<Int> pair_up(const Pattern& pattern, std::span<const double> moduli,
                   const Matching& matching);

}  // namespace carya::detail
