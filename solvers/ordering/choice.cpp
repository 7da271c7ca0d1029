#include "ordering/choice.hpp"

#include <algorithm>
#include <functional>

#include "message.hpp"
#include "ordering/orderings.hpp"

namespace carya::detail {
namespace {

/// Dissection takes about as long for each edge of the graph as this many operations of a
/// factorization, and saves about half of those.
constexpr double dissection_flops_per_edge = 2e4;
/// From this many edges on, dissection, which runs in parallel, is no slower than minimum degree.
constexpr double large_graph_edges = 300000;

Permutation checked_permutation(std::span<const Index> given, Int size, int base) {
  if (std::ssize(given) != size) {
    fail("the permutation has ", given.size(), " entries, but there are ", size, " to order");
  }
  Permutation order;
  std::vector<bool> seen(size);
  for (const Index row : given) {
    if (row < base || row - base >= size) {
      fail("the permutation holds ", row, ", outside ", base, "..", size - 1 + base);
    }
    if (seen[row - base]) fail("the permutation holds ", row, " twice");
    seen[row - base] = true;
    order.push_back(static_cast<Int>(row - base));
  }
  return order;
}

Permutation order_by(Ordering ordering, const Graph& graph) {
  if (graph.adjacent.empty()) return identity(graph.size());
  if (ordering == Ordering::rcm) return reverse_cuthill_mckee(graph);
  if (ordering == Ordering::metis) return metis_dissection(graph);
  return ordering == Ordering::amd ? minimum_degree(graph) : nested_dissection(graph);
}

bool is_fixed(const AnalysisOptions& options) {
  return options.ordering == Ordering::none || options.ordering == Ordering::given ||
         !options.permutation.empty();
}

/// The order that the options fix.
std::pair<Ordering, Permutation> fixed_order(const AnalysisOptions& options, Int size, int base) {
  if (options.ordering == Ordering::none && options.permutation.empty())
    return {Ordering::none, identity(size)};
  if (options.ordering != Ordering::given && options.ordering != Ordering::automatic) {
    fail("both a permutation and the ordering '", to_string(options.ordering),
         "' are given; drop one");
  }
  return {Ordering::given, checked_permutation(options.permutation, size, base)};
}

/// A mesh has no vertex with far more neighbours than the others.
bool has_hubs(std::span<const Int> start) {
  constexpr double hub = 30;
  const double mean = start.back() / static_cast<double>(start.size());
  return std::ranges::adjacent_find(start, [&](Int a, Int b) { return b - a > hub * mean; }) !=
         start.end();
}

/// Tries first the ordering that is likely to win, and the other too if that can repay its cost.
/// `start` has the starts of the graph's lists, or for QR of the rows.
Choice choose(const AnalysisOptions& options, double cost, std::span<const Int> start, double edges,
              const std::function<Choice(Ordering)>& attempt) {
  if (options.ordering != Ordering::automatic) return attempt(options.ordering);

  const bool is_large_mesh = edges >= large_graph_edges && !has_hubs(start);
  Choice best = attempt(is_large_mesh ? Ordering::nd : Ordering::amd);
  // Separators as good as a 3-D mesh's give fewer operations than the square of the edges.
  const double flops = best.elimination.flops;
  if (is_large_mesh ? flops > edges * edges
                    : flops * cost * options.factorizations > dissection_flops_per_edge * edges) {
    Choice other = attempt(is_large_mesh ? Ordering::amd : Ordering::nd);
    if (other.elimination.flops < flops) return other;
  }
  return best;
}

/// The graph whose vertices are the pairs and the single vertices of another.
class Quotient {
 public:
  Quotient(const Graph& whole, std::span<const Int> partner) : group_(whole.size()) {
    for (Int v = 0; v < whole.size(); ++v) {
      const bool is_second = partner[v] >= 0 && partner[v] < v;
      group_[v] = is_second ? group_[partner[v]] : static_cast<Int>(members_.size());
      if (!is_second) members_.emplace_back(v, partner[v]);
    }
    for (Int g = 0; g < std::ssize(members_); ++g) {
      for_members(g, [&](Int v) {
        for (const Int w : whole.neighbours(v)) {
          if (group_[w] != g) graph.adjacent.push_back(group_[w]);
        }
      });
      close_sorted(graph);
    }
  }

  [[nodiscard]] Permutation expand(const Permutation& groups) const {
    Permutation order;
    for (const Int g : groups) for_members(g, [&](Int v) { order.push_back(v); });
    return order;
  }

  /// The original vertices, each joined to its partner and to all members of its group's
  /// neighbours.
  [[nodiscard]] Graph expanded() const {
    Graph result{{0}, {}};
    for (Int v = 0; v < std::ssize(group_); ++v) {
      const auto add = [&](Int w) {
        if (w != v) result.adjacent.push_back(w);
      };
      for_members(group_[v], add);
      for (const Int g : graph.neighbours(group_[v])) for_members(g, add);
      close_sorted(result);
    }
    return result;
  }

  Graph graph{{0}, {}};

 private:
  template <class Visit>
  void for_members(Int g, const Visit& visit) const {
    visit(members_[g].first);
    if (members_[g].second >= 0) visit(members_[g].second);
  }

  std::vector<Int> group_;
  std::vector<std::pair<Int, Int>> members_;
};

/// Joins the first column of each row to its others. In that order this has the factor of A^T A.
Graph star_graph(const Pattern& pattern, const Permutation& order) {
  const Permutation position = inverse(order);
  std::vector<Int> first;
  first.reserve(pattern.column.size());
  for (Int i = 0; i < pattern.rows; ++i) {
    if (pattern.row(i).empty()) continue;
    first.resize(pattern.row_start[i + 1],
                 std::ranges::min(pattern.row(i), {}, [&](Int j) { return position[j]; }));
  }
  return graph_of(
      SparsePattern::coo(pattern.columns, pattern.columns, first, pattern.column).data());
}

}  // namespace

Choice order_graph(Graph graph, std::span<const Int> partner, const AnalysisOptions& options,
                   int base, double cost) {
  Choice choice;
  if (is_fixed(options)) {
    const auto [ordering, order] = fixed_order(options, graph.size(), base);
    choice = {ordering, {}, eliminate(graph, order)};
  } else if (std::ranges::all_of(partner, [](Int p) { return p < 0; })) {
    choice = choose(options, cost, graph.start, graph.start.back(), [&](Ordering ordering) {
      return Choice{ordering, {}, eliminate(graph, order_by(ordering, graph))};
    });
  } else {
    const Quotient quotient(graph, partner);
    graph = quotient.expanded();
    choice = choose(
        options, cost, quotient.graph.start, quotient.graph.start.back(), [&](Ordering ordering) {
          return Choice{
              ordering, {}, eliminate(graph, quotient.expand(order_by(ordering, quotient.graph)))};
        });
  }
  choice.graph = std::move(graph);
  return choice;
}

Choice order_columns(const Pattern& pattern, const AnalysisOptions& options, double cost) {
  const auto follow = [&](Ordering ordering, const Permutation& order) {
    Choice choice{ordering, star_graph(pattern, order), {}};
    choice.elimination = eliminate(choice.graph, order);
    return choice;
  };
  if (is_fixed(options)) {
    const auto [ordering, order] = fixed_order(options, pattern.columns, pattern.storage.base);
    return follow(ordering, order);
  }
  // A^T A has at most the squares of the rows' lengths as its edges, and in a mesh about half of
  // them.
  const double longest = dense_row_length(pattern.columns);
  double edges = 0;
  for (Int i = 0; i < pattern.rows; ++i) {
    const auto length = static_cast<double>(pattern.row(i).size());
    edges += length > longest ? length : length * (length + 1) / 2;
  }
  return choose(options, cost, pattern.row_start, edges, [&](Ordering ordering) {
    const bool by_degree = ordering == Ordering::amd && !pattern.column.empty();
    return follow(ordering, by_degree ? column_minimum_degree(pattern)
                                      : order_by(ordering, column_graph(pattern)));
  });
}

}  // namespace carya::detail
