// Estimates a condition number from a few solves.
#pragma once

#include "direct/factors.hpp"

namespace carya::detail {

struct Condition {
  double estimate = 1;
  Int row = 0;  ///< The row of F that the solution is most sensitive to.
};

/// The 1-norm condition number of the matrix as it was factored, or of its independent columns. For
/// Cholesky, which does not scale, it is that of the matrix scaled to a unit diagonal.
template <Scalar T>
Condition estimate_condition(const Factors<T>& factors);

}  // namespace carya::detail
