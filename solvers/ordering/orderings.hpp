// The fill-reducing orderings. Each needs a graph with at least one edge.
#pragma once

#include "ordering/graph.hpp"

namespace carya::detail {

Permutation reverse_cuthill_mckee(const Graph& graph);
Permutation minimum_degree(const Graph& graph);
/// A shallow one goes on to small parts, for the sake of a low tree.
Permutation nested_dissection(const Graph& graph, bool is_shallow);
Permutation metis_dissection(const Graph& graph);

/// Minimum degree on the columns of a pattern with at least one entry, without forming A^T A.
Permutation column_minimum_degree(const Pattern& pattern);

}  // namespace carya::detail
