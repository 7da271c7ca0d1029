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
  // Calls take(v, list) with the neighbours of each v, and maybe v itself.
  const auto for_lists = [&](const auto& take) {
    const auto list = [&](std::vector<Int>& both, Int v) {
      const auto row = pattern.row(v);
      if (is_symmetric || std::ranges::equal(row, columns.neighbours(v))) return take(v, row);
      both.resize(row.size() + columns.degree(v));
      take(v,
           std::span<const Int>(
               both.begin(), std::ranges::set_union(row, columns.neighbours(v), both.begin()).out));
    };
    for_each_with<std::vector<Int>>(pattern.rows, list, rows_per_run(pattern));
  };
  Array<Int> degree(pattern.rows);
  for_lists([&](Int v, std::span<const Int> list) {
    degree[v] = static_cast<Int>(std::ssize(list) - std::ranges::count(list, v));
  });
  Graph graph{starts_of(pattern.rows, [&](Int v) { return degree[v]; }, 8 * light_step), {}};
  graph.adjacent.resize(graph.start.back());
  for_lists([&](Int v, std::span<const Int> list) {
    Int* const to = graph.adjacent.data() + graph.start[v];
    const Int skip = static_cast<Int>(list.size()) - degree[v];
    for (Int k = 0, end = degree[v]; k < end; ++k) to[k] = list[list[k] < v ? k : k + skip];
  });
  return graph;
}

double dense_row_length(Int columns) { return std::max(16.0, 10 * std::sqrt(columns)); }

double hub_length(std::span<const Int> start) {
  constexpr double times_the_mean = 30;
  return times_the_mean * start.back() / static_cast<double>(start.size());
}

double most_neighbours(const Graph& graph) {
  constexpr double squares_per_edge = 20;
  const double hub = std::max(hub_length(graph.start), 16.0);
  Array<Int> degrees = indices_where(graph.size(), [&](Int v) { return graph.degree(v) > hub; });
  for (Int& v : degrees) v = graph.degree(v);
  std::ranges::sort(degrees);
  // Those that go last may fill a dense block, which must not outgrow the graph.
  const Index kept = std::ssize(degrees) - static_cast<Index>(std::sqrt(graph.start.back()));
  const double least = kept > 0 ? degrees[kept - 1] : 0;
  double allowed = squares_per_edge * graph.start.back();
  for (const double degree : degrees) {
    allowed -= degree * degree;
    if (allowed < 0) return std::min(std::max(degree - 1, least), dense_row_length(graph.size()));
  }
  return dense_row_length(graph.size());
}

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
