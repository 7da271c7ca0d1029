// The undirected graph of a square pattern, and permutations of its vertices.
#pragma once

#include <span>
#include <vector>

#include "pattern.hpp"

namespace carya::detail {

/// Lists of neighbours, ascending.
struct Graph {
  std::vector<Int> start;
  std::vector<Int> adjacent;

  [[nodiscard]] Int size() const { return static_cast<Int>(start.size()) - 1; }
  [[nodiscard]] Int degree(Int v) const { return start[v + 1] - start[v]; }
  [[nodiscard]] std::span<const Int> neighbours(Int v) const {
    return {adjacent.data() + start[v], adjacent.data() + start[v + 1]};
  }
};

/// The pattern of A + A^T without its diagonal. `is_symmetric` promises that the pattern is, and
/// saves transposing it.
Graph graph_of(const Pattern& pattern, bool is_symmetric = false);

/// A row with more entries than this would spoil an ordering, as AMD and COLAMD have it.
double dense_row_length(Int columns);

/// The pattern of A^T A, without the rows so long that they would make it dense.
Graph column_graph(const Pattern& pattern);

/// Ends the list of the next vertex with what was appended for it, sorted and without repeats.
void close_sorted(Graph& graph);

/// The rows of each column.
Graph columns_of(const Pattern& pattern);

/// permutation[k] is the vertex that comes k-th.
using Permutation = std::vector<Int>;

/// The same graph with vertex order[k] renamed to k. Its lists are not sorted.
Graph renumber(const Graph& graph, const Permutation& order);

Permutation identity(Int size);
Permutation inverse(const Permutation& permutation);

}  // namespace carya::detail
