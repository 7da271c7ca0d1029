// The thresholds by which factors and solutions are judged, alone or in a batch.
#pragma once

#include <algorithm>
#include <carya/factorization.hpp>
#include <cmath>

#include "pattern.hpp"

namespace carya::detail {

/// Threshold pivoting starts lenient, which keeps the planned sparsity; refinement makes up for the
/// growth. If it cannot, the strictest threshold that always finds a 2 x 2 pivot takes over for
/// good.
constexpr double lenient_threshold(Method method) { return method == Method::lu ? 0.1 : 0.01; }
constexpr double strict_threshold = 0.5;

constexpr int default_refinements = 10;

/// A pivot below this, or an x larger than |b| / |A| by its reciprocal, calls for a condition
/// estimate.
template <Scalar T>
double suspicious() {
  return std::sqrt(epsilon<T>);
}

/// A small backward error proves little about an x that is this large.
template <Scalar T>
bool is_suspicious(const Accuracy& accuracy) {
  return accuracy.matrix_norm * accuracy.solution_norm * suspicious<T>() > accuracy.rhs_norm;
}

/// A first, rough condition estimate below this rules a singular matrix out.
template <Scalar T>
constexpr double clearly_regular = 1e-3 / epsilon<T>;

/// The backward error that is allowed. Computing a residual may itself lose one rounding for each
/// entry of a row.
template <Scalar T>
double allowed_error(Index longest_row) {
  constexpr Index least_roundings = 256;
  return epsilon<T> * static_cast<double>(std::max(least_roundings, longest_row));
}

}  // namespace carya::detail
