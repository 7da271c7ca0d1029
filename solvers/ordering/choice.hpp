// Picks an ordering for each kind of factorization, and follows it through to the fill.
#pragma once

#include <carya/analysis.hpp>

#include "symbolic/elimination.hpp"

namespace carya::detail {

struct Choice {
  Ordering ordering;

  Elimination elimination;
};

/// Orders a graph. Vertices with a partner stay next to it, so that the
/// two share a front; a given order, or none, has no pairs. `cost` is in Cholesky factorizations.
Choice order_graph(const Graph& graph, std::span<const Int> partner, const AnalysisOptions& options,
                   int base, double cost);

/// Orders the columns of a matrix for QR.
Choice order_columns(const Pattern& pattern, const AnalysisOptions& options, double cost);

}  // namespace carya::detail
