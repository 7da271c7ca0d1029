// The undirected graph of a square pattern, and permutations of its vertices.
#pragma once

#include <span>
#include <vector>

#include "pattern.hpp"

namespace carya::detail {

/// Lists of neighbours. They ascend, except in a graph that is only eliminated.
struct Graph {
  Array<Int> start;
  Array<Int> adjacent;

  [[nodiscard]] Int size() const { return static_cast<Int>(start.size()) - 1; }
  [[nodiscard]] Int degree(Int v) const { return start[v + 1] - start[v]; }
  [[nodiscard]] std::span<const Int> neighbours(Int v) const {
    return {adjacent.data() + start[v], adjacent.data() + start[v + 1]};
  }
};

/// For each key, the items that have it, ascending. keys_of(i, f) calls f(key) for each key of i.
template <class Keys>
Graph items_by_key(Int items, Index about_terms, Int keys, const Keys& keys_of) {
  Graph lists;
  lists.start = sort_by_key(
      items, about_terms, keys,
      [&](Int i, const auto& take) { keys_of(i, [&](Int key) { take(key, i); }); },
      [&](Int terms) { lists.adjacent.resize(terms); },
      [&](Int at, Int i) { lists.adjacent[at] = i; });
  return lists;
}

/// The graph in which visit_neighbours(v, f) calls f(w) for each neighbour w of v, in any order,
/// with repeats, and with v itself or not.
template <class Neighbours>
Graph collect_graph(Int size, const Neighbours& visit_neighbours) {
  constexpr Int step = 1024;
  std::vector<std::vector<Int>> runs(size / step + 1);
  Array<Int> degree(size);
  const auto make_marks = [size] { return Array<Int>(size, -1); };
  for_runs_with(size, step, make_marks, [&](Array<Int>& seen_by, Index first, Index end) {
    std::vector<Int> run;
    for (auto v = static_cast<Int>(first); v < end; ++v) {
      const Index before = std::ssize(run);
      seen_by[v] = v;
      visit_neighbours(v, [&](Int w) {
        if (std::exchange(seen_by[w], v) != v) run.push_back(w);
      });
      std::sort(run.begin() + before, run.end());
      degree[v] = static_cast<Int>(std::ssize(run) - before);
    }
    runs[first / step] = std::move(run);
  });
  Graph graph{starts_of(size, [&](Int v) { return degree[v]; }), {}};
  graph.adjacent.resize(graph.start.back());
  for_runs(size, step, [&](Index first, Index /*end*/) {
    std::ranges::copy(runs[first / step], graph.adjacent.begin() + graph.start[first]);
  });
  return graph;
}

/// The pattern of A + A^T without its diagonal. `is_symmetric` promises that the pattern is, and
/// saves transposing it.
Graph graph_of(const Pattern& pattern, bool is_symmetric = false);

/// A row with more entries than this would spoil an ordering, as AMD and COLAMD have it.
double dense_row_length(Int columns);

/// A mesh has no list of more entries than this, given the starts of the lists.
double hub_length(std::span<const Int> start);

/// A vertex with more neighbours than this is best ordered last. Minimum degree takes time with the
/// square of a hub's degree, and hubs hide the separators from a dissection.
double most_neighbours(const Graph& graph);

/// The pattern of A^T A, without the rows so long that they would make it dense.
Graph column_graph(const Pattern& pattern);

/// The rows of each column.
Graph columns_of(const Pattern& pattern);

/// permutation[k] is the vertex that comes k-th.
using Permutation = Array<Int>;

/// For each row, the least position of its columns; for an empty row, the number of columns.
Array<Int> first_columns(const Pattern& pattern, const Permutation& position);

Permutation identity(Int size);
Permutation inverse(const Permutation& permutation);

/// The items at those indices; none if there are none.
template <class Items>
Items reordered(const Items& items, const Array<Int>& indices) {
  Items result(items.empty() ? 0 : indices.size());
  for_each_index(
      std::ssize(result), [&](Index k) { result[k] = items[indices[k]]; }, 8 * light_step);
  return result;
}

}  // namespace carya::detail
