#include "ordering/choice.hpp"

#include <algorithm>
#include <functional>
#include <optional>

#include "message.hpp"
#include "ordering/orderings.hpp"

namespace carya::detail {
namespace {

/// Dissection takes about as long for each edge of the graph as this many operations of a
/// factorization, and saves about half of those. An accelerator's gain is in Cholesky; with
/// pivoting, a matrix this small runs no faster there.
double dissection_flops_per_edge(const AnalysisOptions& options, Method method) {
  return options.for_accelerator.value_or(false) && method == Method::cholesky ? 2e5 : 1.5e4;
}
/// From this many edges on, dissection, which runs in parallel, is no slower than minimum degree.
constexpr double large_graph_edges = 300000;

/// An ordering to try.
struct Attempt {
  Ordering ordering;
  bool is_shallow = false;
};

Permutation order_by(Attempt attempt, const Graph& graph) {
  const auto [ordering, is_shallow] = attempt;
  if (graph.adjacent.empty()) return identity(graph.size());
  if (ordering == Ordering::rcm) return reverse_cuthill_mckee(graph);
  if (ordering == Ordering::metis) return metis_dissection(graph);
  return ordering == Ordering::amd ? minimum_degree(graph) : nested_dissection(graph, is_shallow);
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

bool has_hubs(std::span<const Int> start) {
  return std::ranges::adjacent_find(
             start, [hub = hub_length(start)](Int a, Int b) { return b - a > hub; }) != start.end();
}

/// An accelerator goes up a chain of columns no faster for all its processors. Where minimum degree
/// leaves a tall tree, as in a band, a shallow dissection may repay its cost and its operations.
std::optional<Elimination> lower_tree(const Elimination& tall, double factorizations, double edges,
                                      const std::function<Elimination(Attempt)>& follow) {
  // In the time that one column of a chain takes.
  constexpr double edges_dissected = 10;
  constexpr double flops_done = 3e6;
  const double height = tall.tree.height();
  if (height * (factorizations + 1) * edges_dissected < edges) return std::nullopt;
  Elimination low = follow({Ordering::nd, true});
  if (low.tree.height() + (low.flops - tall.flops) / flops_done >= height) return std::nullopt;
  return low;
}

/// Tries first the ordering that is likely to win, and the other too if that can repay its cost.
/// `start` has the starts of the graph's lists, or for QR of the rows.
Choice choose(const AnalysisOptions& options, Method method, std::span<const Int> start,
              double edges, const std::function<Elimination(Attempt)>& follow) {
  const auto attempt = [&](Ordering ordering) { return Choice{ordering, follow({ordering})}; };
  if (options.ordering != Ordering::automatic) return attempt(options.ordering);

  const bool is_large_mesh = edges >= large_graph_edges && !has_hubs(start);
  Choice best = attempt(is_large_mesh ? Ordering::nd : Ordering::amd);
  if (!is_large_mesh && options.for_accelerator.value_or(false)) {
    if (std::optional<Elimination> lower =
            lower_tree(best.elimination, options.factorizations, edges, follow))
      return {Ordering::nd, std::move(*lower)};
  }
  // Separators as good as a 3-D mesh's give fewer operations than the square of the edges.
  const double flops = best.elimination.flops;
  if (is_large_mesh ? flops > edges * edges
                    : flops * relative_cost(method) * options.factorizations >
                          dissection_flops_per_edge(options, method) * edges) {
    Choice other = attempt(is_large_mesh ? Ordering::amd : Ordering::nd);
    if (other.elimination.flops < flops) return other;
  }
  return best;
}

/// The graph whose vertices are the pairs and the single vertices of another.
class Quotient {
 public:
  Quotient(const Graph& whole, std::span<const Int> partner)
      : partner_(partner),
        leaders_(
            indices_where(whole.size(), [&](Int v) { return partner[v] < 0 || partner[v] > v; })) {
    const auto groups = static_cast<Int>(leaders_.size());
    Array<Int> group(whole.size());
    for_each_index(groups, [&](Int g) { for_members(g, [&](Int v) { group[v] = g; }); });
    graph = collect_graph(groups, [&](Int g, const auto& take) {
      for_members(g, [&](Int v) {
        for (const Int w : whole.neighbours(v)) take(group[w]);
      });
    });
  }

  [[nodiscard]] Permutation expand(const Permutation& groups) const {
    Permutation order;
    order.reserve(partner_.size());
    for (const Int g : groups) for_members(g, [&](Int v) { order.push_back(v); });
    return order;
  }

  Graph graph;

 private:
  template <class Visit>
  void for_members(Int g, const Visit& visit) const {
    visit(leaders_[g]);
    if (partner_[leaders_[g]] >= 0) visit(partner_[leaders_[g]]);
  }

  std::span<const Int> partner_;
  Array<Int> leaders_;
};

/// Joins the first column of each row to its others. In that order this has the factor of A^T A.
Graph star_graph(const Pattern& pattern, const Permutation& order) {
  const Array<Int> first = first_columns(pattern, inverse(order));
  Graph graph;
  graph.start = sort_by_key(
      pattern.rows, 2 * std::ssize(pattern.column), pattern.columns,
      [&](Int i, const auto& take) {
        for (const Int j : pattern.row(i)) {
          if (j == order[first[i]]) continue;
          take(j, order[first[i]]);
          take(order[first[i]], j);
        }
      },
      [&](Int edges) { graph.adjacent.resize(edges); },
      [&](Int at, Int w) { graph.adjacent[at] = w; });
  return graph;
}

}  // namespace

Permutation checked_permutation(Indices given, Int size, int base) {
  if (given.size() != size) {
    fail("the permutation has ", given.size(), " entries, but there are ", size, " to order");
  }
  Permutation order;
  std::vector<bool> seen(size);
  for (Int k = 0; k < size; ++k) {
    const Index row = given[k];
    if (row < base || row - base >= size) {
      fail("the permutation holds ", row, ", outside ", base, "..", size - 1 + base);
    }
    if (seen[row - base]) fail("the permutation holds ", row, " twice");
    seen[row - base] = true;
    order.push_back(static_cast<Int>(row - base));
  }
  return order;
}

Permutation order_plainly(const Graph& graph, Ordering ordering) {
  return ordering == Ordering::none ? identity(graph.size()) : order_by({ordering}, graph);
}

Choice order_graph(const Graph& graph, std::span<const Int> partner, const AnalysisOptions& options,
                   int base, Method method) {
  if (is_fixed(options)) {
    const auto [ordering, order] = fixed_order(options, graph.size(), base);
    return {ordering, eliminate(graph, order)};
  }
  if (std::ranges::all_of(partner, [](Int p) { return p < 0; })) {
    return choose(options, method, graph.start, graph.start.back(),
                  [&](Attempt attempt) { return eliminate(graph, order_by(attempt, graph)); });
  }
  const Quotient quotient(graph, partner);
  return choose(
      options, method, quotient.graph.start, quotient.graph.start.back(), [&](Attempt attempt) {
        return eliminate(graph, quotient.expand(order_by(attempt, quotient.graph)), partner);
      });
}

Choice order_columns(const Pattern& pattern, const AnalysisOptions& options) {
  const auto follow = [&](const Permutation& order) {
    return eliminate(star_graph(pattern, order), order);
  };
  if (is_fixed(options)) {
    const auto [ordering, order] = fixed_order(options, pattern.columns, pattern.storage.base);
    return {ordering, follow(order)};
  }
  // A^T A has at most the squares of the rows' lengths as its edges, and in a mesh about half of
  // them.
  const double longest = dense_row_length(pattern.columns);
  double edges = 0;
  for (Int i = 0; i < pattern.rows; ++i) {
    const auto length = static_cast<double>(pattern.row(i).size());
    edges += length > longest ? length : length * (length + 1) / 2;
  }
  AnalysisOptions feasible = options;
  if (options.ordering == Ordering::automatic &&
      std::min(2 * edges, std::pow(pattern.columns, 2)) > max_sparse_size)
    feasible.ordering = Ordering::amd;
  return choose(feasible, Method::qr, pattern.row_start, edges, [&](Attempt attempt) {
    const bool by_degree = attempt.ordering == Ordering::amd && !pattern.column.empty();
    return follow(by_degree ? column_minimum_degree(pattern)
                            : order_by(attempt, column_graph(pattern)));
  });
}

}  // namespace carya::detail
