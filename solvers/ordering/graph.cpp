#include "ordering/graph.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "message.hpp"
#include "parallel.hpp"

namespace carya::detail {
namespace {

/// Ends the list of one vertex.
void close_list(Graph& graph) {
  if (std::ssize(graph.adjacent) > max_sparse_size) {
    fail("the graph to be ordered has more entries than the limit of ", max_sparse_size);
  }
  graph.start.push_back(static_cast<Int>(graph.adjacent.size()));
}

}  // namespace

void close_sorted(Graph& graph) {
  const auto first = graph.adjacent.begin() + graph.start.back();
  std::sort(first, graph.adjacent.end());
  graph.adjacent.erase(std::unique(first, graph.adjacent.end()), graph.adjacent.end());
  close_list(graph);
}

Graph columns_of(const Pattern& pattern) {
  Graph result{std::vector<Int>(pattern.columns + 1), std::vector<Int>(pattern.column.size())};
  for (const Int j : pattern.column) ++result.start[j + 1];
  std::partial_sum(result.start.begin(), result.start.end(), result.start.begin());
  std::vector<Int> next = result.start;
  for (Int i = 0; i < pattern.rows; ++i) {
    for (const Int j : pattern.row(i)) result.adjacent[next[j]++] = i;
  }
  return result;
}

Graph graph_of(const Pattern& pattern, bool is_symmetric) {
  if (!is_symmetric && 2 * std::ssize(pattern.column) > max_sparse_size) {
    fail("A and its transpose together may exceed the limit of ", max_sparse_size, " entries");
  }
  const Graph columns = is_symmetric ? Graph{} : columns_of(pattern);
  const auto for_neighbours = [&](Int v, const auto& visit) {
    const auto row = pattern.row(v);
    const auto column = is_symmetric ? std::span<const Int>() : columns.neighbours(v);
    for (auto a = row.begin(), b = column.begin(); a != row.end() || b != column.end();) {
      const Int w = b == column.end() || (a != row.end() && *a < *b) ? *a : *b;
      if (a != row.end() && *a == w) ++a;
      if (b != column.end() && *b == w) ++b;
      if (w != v) visit(w);
    }
  };
  Graph graph{starts_of(pattern.rows,
                        [&](Int v) {
                          Int degree = 0;
                          for_neighbours(v, [&](Int /*w*/) { ++degree; });
                          return degree;
                        }),
              {}};
  graph.adjacent.resize(graph.start.back());
  for_each_index(pattern.rows, [&](Int v) {
    Int next = graph.start[v];
    for_neighbours(v, [&](Int w) { graph.adjacent[next++] = w; });
  });
  return graph;
}

Graph renumber(const Graph& graph, const Permutation& order) {
  const Permutation position = inverse(order);
  Graph result{starts_of(graph.size(), [&](Int k) { return graph.degree(order[k]); }),
               std::vector<Int>(graph.adjacent.size())};
  for_each_index(graph.size(), [&](Int k) {
    std::ranges::transform(graph.neighbours(order[k]), result.adjacent.begin() + result.start[k],
                           [&](Int v) { return position[v]; });
  });
  return result;
}

double dense_row_length(Int columns) { return std::max(16.0, 10 * std::sqrt(columns)); }

Graph column_graph(const Pattern& pattern) {
  constexpr Index step = 512;
  const double longest = dense_row_length(pattern.columns);
  const Graph columns = columns_of(pattern);
  std::vector<Graph> runs(pattern.columns / step + 1, Graph{{0}, {}});
  const auto make_marks = [&] { return std::vector<Int>(pattern.columns, -1); };
  for_runs_with(
      pattern.columns, step, make_marks, [&](std::vector<Int>& seen_by, Index first, Index end) {
        Graph run{{0}, {}};
        for (auto v = static_cast<Int>(first); v < end; ++v) {
          seen_by[v] = v;
          for (const Int i : columns.neighbours(v)) {
            if (static_cast<double>(pattern.row(i).size()) > longest) continue;
            std::ranges::copy_if(pattern.row(i), std::back_inserter(run.adjacent),
                                 [&](Int w) { return std::exchange(seen_by[w], v) != v; });
          }
          close_sorted(run);
        }
        runs[first / step] = std::move(run);
      });
  Graph graph{{0}, {}};
  for (Int v = 0; v < pattern.columns; ++v) {
    const auto list = runs[v / step].neighbours(static_cast<Int>(v % step));
    graph.adjacent.insert(graph.adjacent.end(), list.begin(), list.end());
    close_list(graph);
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
  for_each_index(
      static_cast<Int>(permutation.size()), [&](Int k) { result[permutation[k]] = k; },
      8 * light_step);
  return result;
}

}  // namespace carya::detail
