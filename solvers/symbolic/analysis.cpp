// Chooses an ordering and runs the symbolic phase.
#include <array>
#include <carya/analysis.hpp>

#include "message.hpp"
#include "ordering/orderings.hpp"
#include "symbolic/symbolic.hpp"

namespace carya {
namespace detail {
namespace {

/// Dissection takes about as long for each edge of the graph as this many operations of a
/// factorization, and saves about half of those.
constexpr double dissection_flops_per_edge = 1e5;

Permutation checked_permutation(std::span<const Index> given, Int size, int base) {
  if (std::ssize(given) != size) {
    fail("the permutation has ", given.size(), " entries, but the matrix has ", size, " rows");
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

Elimination eliminate_by(Ordering ordering, const Graph& graph) {
  if (ordering == Ordering::none || graph.adjacent.empty()) {
    return eliminate(graph, identity(graph.size()));
  }
  if (ordering == Ordering::rcm) return eliminate(graph, reverse_cuthill_mckee(graph));
  return eliminate(graph,
                   ordering == Ordering::amd ? minimum_degree(graph) : nested_dissection(graph));
}

std::pair<Ordering, Elimination> choose(const Graph& graph, const AnalysisOptions& options,
                                        int base) {
  const Ordering asked = options.ordering;
  if (asked == Ordering::given || !options.permutation.empty()) {
    if (asked != Ordering::given && asked != Ordering::automatic) {
      fail("both a permutation and the ordering '", to_string(asked), "' are given; drop one");
    }
    return {Ordering::given,
            eliminate(graph, checked_permutation(options.permutation, graph.size(), base))};
  }
  if (asked != Ordering::automatic) return {asked, eliminate_by(asked, graph)};
  Elimination by_degree = eliminate_by(Ordering::amd, graph);
  const auto edges = static_cast<double>(graph.adjacent.size());
  if (by_degree.flops * options.factorizations > dissection_flops_per_edge * edges) {
    Elimination by_dissection = eliminate_by(Ordering::nd, graph);
    if (by_dissection.flops < by_degree.flops) return {Ordering::nd, std::move(by_dissection)};
  }
  return {Ordering::amd, std::move(by_degree)};
}

Symbolic analyse(const Pattern& pattern, const AnalysisOptions& options) {
  if (pattern.rows != pattern.columns) {
    fail("the matrix is ", pattern.rows, " x ", pattern.columns, "; Cholesky needs a square one");
  }
  const Graph graph = graph_of(pattern);
  const auto [ordering, elimination] = choose(graph, options, pattern.storage.base);
  Supernodes supernodes = amalgamate(elimination);
  Pattern permuted = permute(pattern, supernodes.order);
  std::vector<Int> mirror = mirror_entries(permuted);
  FrontTree tree(graph, permuted, supernodes);
  return {ordering,
          elimination.entries,
          elimination.flops,
          std::move(supernodes.order),
          std::move(permuted),
          std::move(mirror),
          std::move(tree)};
}

}  // namespace
}  // namespace detail

const char* to_string(Ordering ordering) {
  constexpr std::array names{"auto", "none", "rcm", "amd", "nd", "given"};
  return names.at(static_cast<std::size_t>(ordering));
}

Analysis::Analysis(const SparsePattern& pattern, const AnalysisOptions& options)
    : pattern_(pattern),
      data_(std::make_shared<const detail::Symbolic>(detail::analyse(pattern.data(), options))) {}

Ordering Analysis::ordering() const { return data_->ordering; }
Index Analysis::factor_entries() const { return data_->factor_entries; }
double Analysis::flops() const { return data_->flops; }

std::vector<Index> Analysis::permutation() const {
  std::vector<Index> rows(data_->order.begin(), data_->order.end());
  for (Index& row : rows) row += pattern_.storage().base;
  return rows;
}

}  // namespace carya
