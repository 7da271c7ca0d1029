// Picks an ordering for each kind of factorization, and follows it through to the fill.
#pragma once

#include <carya/analysis.hpp>

#include "symbolic/elimination.hpp"

namespace carya::detail {

/// Each method's operations, in Cholesky factorizations of the graph that it eliminates. QR's
/// depend on how many rows each front has.
constexpr double relative_cost(Method method) {
  return method == Method::qr ? 4 : (method == Method::lu ? 2 : 1);
}

/// The caller's permutation, from 0. Throws InvalidArgument if it is none.
Permutation checked_permutation(Indices given, Int size, int base);

/// By one named ordering, and no more.
Permutation order_plainly(const Graph& graph, Ordering ordering);

struct Choice {
  Ordering ordering;
  Elimination elimination;
};

/// Orders a graph. Vertices with a partner stay next to it, so that the
/// two share a front; a given order, or none, has no pairs.
Choice order_graph(const Graph& graph, std::span<const Int> partner, const AnalysisOptions& options,
                   int base, Method method);

/// Orders the columns of a matrix for QR.
Choice order_columns(const Pattern& pattern, const AnalysisOptions& options);

}  // namespace carya::detail
