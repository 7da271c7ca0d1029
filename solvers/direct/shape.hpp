// The shape of the system that a solve is asked for.
#pragma once

#include <carya/factorization.hpp>
#include <utility>

#include "message.hpp"

namespace carya::detail {

/// The rows of b, and of x.
inline std::pair<Index, Index> shape_of(const Analysis& analysis, Transpose transpose) {
  const SparsePattern& a = analysis.pattern();
  return transpose == Transpose::no ? std::pair(a.rows(), a.columns())
                                    : std::pair(a.columns(), a.rows());
}

/// How many times packed arrays of those sizes hold m and n values.
inline Index common_multiple(Index b_size, Index x_size, Index m, Index n) {
  const Index count = (b_size + x_size) / std::max<Index>(m + n, 1);
  if (b_size == m * count && x_size == n * count) return count;
  fail("b has ", b_size, " values and x has ", x_size,
       "; they must be whole columns, the same multiple of ", m, " and ", n);
}

template <Scalar T>
void check_system(Index rows, Index columns, const View<const T>& b, const View<T>& x) {
  if (b.rows() == rows && x.rows() == columns && x.columns() == b.columns()) return;
  fail("the system is ", rows, " x ", columns, ", but b is ", b.rows(), " x ", b.columns(),
       " and x is ", x.rows(), " x ", x.columns());
}

}  // namespace carya::detail
