// What the pivots of a factorization tell.
#pragma once

#include <carya/factorization.hpp>

#include "direct/factors.hpp"

namespace carya::detail {

template <Scalar T>
LogDeterminant<T> log_determinant(const Factors<T>& factors);

template <Scalar T>
PivotOrder pivot_order(const Factors<T>& factors);

template <Scalar T>
std::vector<double> diagonal(const Factors<T>& factors);

/// Cholesky's as if the matrix had been scaled to a unit diagonal.
template <Scalar T>
Pivots<T> scaled_pivots(const Factors<T>& factors);

/// Counts the rank and inertia of a singular matrix anew, with the pivots up to `noise` as zeros,
/// and at least the smallest. Returns the row of F that has that one.
template <Scalar T>
Int count_zero_pivots(const Factors<T>& factors, double noise, FactorStatus& status);

}  // namespace carya::detail
