#include "symbolic/elimination.hpp"

#include <algorithm>
#include <utility>

#include "symbolic/forest.hpp"

namespace carya::detail {
namespace {

/// Liu's algorithm: row j adopts the current root above each of its earlier entries.
std::vector<Int> elimination_tree(const Graph& graph) {
  std::vector<Int> parent(graph.size(), -1);
  std::vector<Int> link = identity(graph.size());
  for (Int j = 0; j < graph.size(); ++j) {
    for (const Int v : graph.neighbours(j)) {
      if (v > j) continue;
      const Int root = find_root(link, v);
      if (root != j) parent[root] = link[root] = j;
    }
  }
  return parent;
}

/// Gilbert, Ng and Peyton's algorithm, for a tree in postorder. Row i of L is a subtree of it. With
/// +1 at that subtree's leaves, -1 where consecutive leaves meet and -1 above i, the sum over the
/// descendants of j is 1 exactly if L(i, j) is an entry.
std::vector<Int> column_counts(const Graph& graph, const Permutation& order,
                               const std::vector<Int>& parent) {
  const Int n = graph.size();
  const Permutation position = inverse(order);
  std::vector<Int> first_descendant = identity(n);
  std::vector<Int> last_column(n, -1);
  std::vector<Int> last_leaf(n, -1);
  std::vector<Int> link = identity(n);
  std::vector<Int> count(n);
  for (Int j = 0; j < n; ++j) {
    if (first_descendant[j] == j) ++count[j];
    for (const Int v : graph.neighbours(order[j])) {
      const Int i = position[v];
      if (i < j || std::exchange(last_column[i], j) >= first_descendant[j]) continue;
      ++count[j];
      const Int previous = std::exchange(last_leaf[i], j);
      if (previous >= 0) --count[find_root(link, previous)];
    }
    const Int p = parent[j];
    if (p < 0) continue;
    link[j] = p;
    count[p] += count[j] - 1;
    first_descendant[p] = std::min(first_descendant[p], first_descendant[j]);
  }
  return count;
}

}  // namespace

Elimination eliminate(const Graph& graph, const Permutation& order) {
  // Renumbered first, so that the two serial passes stay in the cache.
  const Graph ordered = renumber(graph, order);
  const std::vector<Int> parent = elimination_tree(ordered);
  const Permutation post = postorder(parent);
  Elimination result;
  result.parent = renumber(parent, post);
  for (const Int j : post) result.order.push_back(order[j]);
  result.count = column_counts(ordered, post, result.parent);
  for (const Int count : result.count) {
    result.entries += count;
    result.flops += static_cast<double>(count) * count;
  }
  return result;
}

}  // namespace carya::detail
