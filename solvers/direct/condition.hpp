// Estimates a condition number from a few solves.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "pattern.hpp"

namespace carya::detail {

struct Condition {
  double estimate = 1;
  Int row = 0;  ///< Where the direction that A shrinks most is largest.
};

/// The 1-norm condition number of S A S, for a positive definite A and the S that makes its
/// diagonal
/// 1. `solve` overwrites a vector v with A^-1 v.
template <Scalar T>
Condition estimate_condition(const Pattern& pattern, std::span<const T> values,
                             const std::function<void(std::vector<T>&)>& solve);

}  // namespace carya::detail
