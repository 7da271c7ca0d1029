// The shape of the system that a solve is asked for.
#pragma once

#include <carya/factorization.hpp>
#include <utility>

namespace carya::detail {

/// The rows of b, and of x.
inline std::pair<Index, Index> shape_of(const Analysis& analysis, Transpose transpose) {
  const SparsePattern& a = analysis.pattern();
  return transpose == Transpose::no ? std::pair(a.rows(), a.columns())
                                    : std::pair(a.columns(), a.rows());
}

}  // namespace carya::detail
