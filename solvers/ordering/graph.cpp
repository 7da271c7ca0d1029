#include "ordering/graph.hpp"

#include <algorithm>
#include <cmath>

namespace carya::detail {

Graph columns_of(const Pattern& pattern) {
  return items_by_key(pattern.rows, std::ssize(pattern.column), pattern.columns,
                      [&](Int i, const auto& take) {
                        for (const Int j : pattern.row(i)) take(j);
                      });
}

Graph graph_of(const Pattern& pattern, bool is_symmetric) {
  const Graph columns = is_symmetric ? Graph{} : columns_of(pattern);
  const auto for_neighbours = [&](Int v, const auto& visit) {
    const auto row = pattern.row(v);
    const auto column = is_symmetric ? row : columns.neighbours(v);
    if (is_symmetric || std::ranges::equal(row, column)) {
      for (const Int w : row) {
        if (w != v) visit(w);
      }
      return;
    }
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
               Array<Int>(graph.adjacent.size())};
  for_each_index(graph.size(), [&](Int k) {
    prefetch_list(graph.start, graph.adjacent, order, k);
    std::ranges::transform(graph.neighbours(order[k]), result.adjacent.begin() + result.start[k],
                           [&](Int v) { return position[v]; });
  });
  return result;
}

double dense_row_length(Int columns) { return std::max(16.0, 10 * std::sqrt(columns)); }

Graph column_graph(const Pattern& pattern) {
  const double longest = dense_row_length(pattern.columns);
  const Graph columns = columns_of(pattern);
  return collect_graph(pattern.columns, [&](Int v, const auto& take) {
    for (const Int i : columns.neighbours(v)) {
      if (static_cast<double>(pattern.row(i).size()) > longest) continue;
      for (const Int w : pattern.row(i)) take(w);
    }
  });
}

Array<Int> first_columns(const Pattern& pattern, const Permutation& position) {
  return tabulate(
      pattern.rows,
      [&](Int i) {
        Int first = pattern.columns;
        for (const Int j : pattern.row(i)) first = std::min(first, position[j]);
        return first;
      },
      rows_per_run(pattern));
}

Permutation identity(Int size) {
  return tabulate(size, [](Int k) { return k; });
}

Permutation inverse(const Permutation& permutation) {
  Permutation result(permutation.size());
  for_each_index(
      static_cast<Int>(permutation.size()), [&](Int k) { result[permutation[k]] = k; },
      8 * light_step);
  return result;
}

}  // namespace carya::detail
