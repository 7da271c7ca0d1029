#include "ordering/graph.hpp"

#include <algorithm>
#include <numeric>

#include "message.hpp"

namespace carya::detail {
namespace {

Graph transpose(const Pattern& pattern) {
  Graph result{std::vector<Int>(pattern.columns + 1), std::vector<Int>(pattern.column.size())};
  for (const Int j : pattern.column) ++result.start[j + 1];
  std::partial_sum(result.start.begin(), result.start.end(), result.start.begin());
  std::vector<Int> next = result.start;
  for (Int i = 0; i < pattern.rows; ++i) {
    for (const Int j : pattern.row(i)) result.adjacent[next[j]++] = i;
  }
  return result;
}

}  // namespace

Graph graph_of(const Pattern& pattern) {
  const bool is_symmetric = pattern.storage.symmetry != Symmetry::general;
  const Graph columns = is_symmetric ? Graph{} : transpose(pattern);
  Graph graph{{0}, {}};
  graph.adjacent.reserve(pattern.column.size());
  for (Int v = 0; v < pattern.rows; ++v) {
    std::ranges::set_union(pattern.row(v),
                           is_symmetric ? std::span<const Int>() : columns.neighbours(v),
                           std::back_inserter(graph.adjacent));
    graph.adjacent.erase(
        std::remove(graph.adjacent.begin() + graph.start[v], graph.adjacent.end(), v),
        graph.adjacent.end());
    if (std::ssize(graph.adjacent) > max_sparse_size) {
      fail("A and its transpose together have more entries than the limit of ", max_sparse_size);
    }
    graph.start.push_back(static_cast<Int>(graph.adjacent.size()));
  }
  return graph;
}

Permutation identity(Int size) {
  Permutation result(size);
  std::iota(result.begin(), result.end(), 0);
  return result;
}

Permutation inverse(const Permutation& permutation) {
  Permutation result(permutation.size());
  for (Int k = 0; k < std::ssize(permutation); ++k) result[permutation[k]] = k;
  return result;
}

}  // namespace carya::detail
