#include "symbolic/elimination.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace carya::detail {
namespace {

/// A graph with vertex order[k] renamed to k, so that the passes over it stay in the cache. Each
/// list has the earlier vertices first.
class OrderedGraph {
 public:
  OrderedGraph(const Graph& graph, const Permutation& order)
      : lists_{starts_of(graph.size(), [&](Int k) { return graph.degree(order[k]); }),
               Array<Int>(graph.adjacent.size())},
        earlier_(graph.size()) {
    const Permutation position = inverse(order);
    for_each_index(graph.size(), [&](Int k) {
      prefetch_list(graph.start, graph.adjacent, order, k);
      Int* const list = lists_.adjacent.data() + lists_.start[k];
      Int front = 0;
      Int back = lists_.degree(k) - 1;
      for (const Int v : graph.neighbours(order[k])) {
        const Int other = list[front] = list[back] = position[v];
        front += static_cast<Int>(other < k);
        back -= static_cast<Int>(other > k);
      }
      earlier_[k] = front;
    });
  }

  [[nodiscard]] Int size() const { return lists_.size(); }
  [[nodiscard]] auto earlier(Int v) const { return lists_.neighbours(v).first(earlier_[v]); }
  [[nodiscard]] auto later(Int v) const { return lists_.neighbours(v).subspan(earlier_[v]); }

 private:
  Graph lists_;
  Array<Int> earlier_;
};

/// Liu's algorithm: row j adopts the current root above each of its earlier entries. Runs of rows
/// do so in parallel, for the roots whose whole subtrees lie in the run. A row whose subtree
/// reaches further back is done again in a longer run; a fill-reducing ordering has few of those.
Array<Int> elimination_tree(const OrderedGraph& graph) {
  const Int n = graph.size();
  Array<Int> parent = filled<Int>(n, -1);
  Array<Int> link = identity(n);
  Array<char> reaches_back = filled<char>(n, 1);
  const auto adopt = [&](Index first, Index end) {
    for (auto j = static_cast<Int>(first); j < end; ++j) {
      if (reaches_back[j] == 0) continue;
      bool is_open = false;
      for (const Int v : graph.earlier(j)) {
        const Int root = v < first ? v : find_root(link, v);
        if (root == j) continue;
        if (root < first || reaches_back[root] != 0) {
          is_open = true;
        } else {
          parent[root] = link[root] = j;
        }
      }
      reaches_back[j] = is_open ? 1 : 0;
    }
  };
  for (Index step = std::max(light_step, Index{n} / omp_get_max_threads() + 1); step < n; step *= 4)
    for_runs(n, step, adopt);
  adopt(0, n);
  return parent;
}

/// Gilbert, Ng and Peyton's algorithm. Row i of L is a subtree of the tree. With +1 at that
/// subtree's leaves, -1 where consecutive leaves meet and -1 above i, the sum over the descendants
/// of j is 1 exactly if L(i, j) is an entry. Light subtrees are counted by themselves, and then
/// each stands for one leaf that has all their heavy rows.
class ColumnCounts {
 public:
  /// The graph's vertex order[j] is the tree's node j.
  ColumnCounts(const OrderedGraph& graph, const Permutation& order, const Forest& tree)
      : count(filled<Int>(tree.size(), 0)),
        graph_(graph),
        order_(order),
        position_(inverse(order)),
        tree_(tree),
        link_(identity(tree.size())),
        last_column_(filled<Int>(tree.size(), -1)),
        crown_position_(tree.size()) {
    const auto crown_size = static_cast<Int>(tree.crown.size());
    for_each_index(crown_size, [&](Int k) { crown_position_[tree.crown[k]] = k; });
    std::vector<std::vector<Int>> heavy_rows(crown_size);
    tree.for_subtrees_with(
        [&] { return Array<Int>(crown_size, -1); },
        [&](Array<Int>& last, Int k) { heavy_rows[k] = count_subtree(k, last); });
    for (Int k = 0; k < crown_size; ++k) {
      const Int j = tree.crown[k];
      if (tree.is_heavy(j)) {
        for_rows(j, [&](Int i) { add_entry(j, last_column_[i]); });
      } else {
        count[j] = 1;
        for (const Int i : heavy_rows[k]) add_entry(j, last_column_[i]);
      }
      hand_up(j);
    }
  }

  Array<Int> count;

 private:
  template <class Visit>
  void for_rows(Int j, const Visit& visit) const {
    for (const Int v : graph_.later(order_[j])) visit(position_[v]);
  }

  /// `last` is the column of the row's entry before this one, or -1.
  void add_entry(Int j, Int& last) {
    const Int previous = std::exchange(last, j);
    if (previous >= tree_.first[j]) return;
    ++count[j];
    if (previous >= 0) --count[find_root(link_, previous)];
  }

  void hand_up(Int j) {
    const Int parent = tree_.parent[j];
    if (parent < 0) return;
    link_[j] = parent;
    count[parent] += count[j] - 1;
  }

  /// `last` stands in for last_column_ in the heavy rows, which other subtrees have too.
  std::vector<Int> count_subtree(Int k, Array<Int>& last) {
    const Int root = tree_.crown[k];
    std::vector<Int> heavy_rows;
    for (Int j = tree_.first[root]; j <= root; ++j) {
      if (tree_.first[j] == j) ++count[j];
      for_rows(j, [&](Int i) {
        Int& previous = i > root ? last[crown_position_[i]] : last_column_[i];
        if (i > root && previous < 0) heavy_rows.push_back(i);
        add_entry(j, previous);
      });
      if (j < root) hand_up(j);
    }
    for (const Int i : heavy_rows) last[crown_position_[i]] = -1;
    return heavy_rows;
  }

  const OrderedGraph& graph_;
  const Permutation& order_;
  Permutation position_;
  const Forest& tree_;
  Array<Int> link_;
  Array<Int> last_column_;
  Array<Int> crown_position_;
};

}  // namespace

Elimination eliminate(const Graph& graph, const Permutation& order, std::span<const Int> partner) {
  const OrderedGraph ordered(graph, order);
  Elimination result;
  Permutation post;
  result.tree = Forest(elimination_tree(ordered), post);
  result.order = reordered(order, post);
  result.count = ColumnCounts(ordered, post, result.tree).count;
  for_each_index(static_cast<Int>(partner.size()) - 1, [&](Int j) {
    if (partner[result.order[j]] == result.order[j + 1]) result.count[j] = result.count[j + 1] + 1;
  });
  for (const Int count : result.count) {
    result.entries += count;
    result.flops += static_cast<double>(count) * count;
  }
  return result;
}

}  // namespace carya::detail
