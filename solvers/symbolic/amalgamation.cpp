#include "symbolic/amalgamation.hpp"

#include <algorithm>

#include "symbolic/forest.hpp"

namespace carya::detail {
namespace {

// Costs, in the time of one floating-point operation of a large front.
constexpr double front_cost = 4000;        // Visiting a front at all.
constexpr double update_entry_cost = 20;   // Handing one entry of an update to the parent.
constexpr double factor_entry_cost = 100;  // Storing one entry of L and reading it in the solves.

/// Columns that will share a front.
struct Group {
  Int pivots;
  Int updates;
  Index entries;  ///< Those of L, without padding.

  [[nodiscard]] Index zeros() const {
    return Index{pivots} * (pivots + 1) / 2 + Index{pivots} * updates - entries;
  }
};

class Grouping {
 public:
  explicit Grouping(const Elimination& tree)
      : leader_(identity(static_cast<Int>(tree.parent.size()))) {
    const Graph children = children_of(tree.parent);
    std::vector<Int> candidates;
    for (Int j = 0; j < children.size(); ++j) {
      const Int count = tree.count[j];
      groups_.push_back({1, count - 1, count});
      candidates.assign(children.neighbours(j).begin(), children.neighbours(j).end());
      std::ranges::sort(candidates, {}, [&](Int c) { return std::pair(-groups_[c].updates, -c); });
      // A child that its parent refuses may join a sibling. Otherwise the many thin children of a
      // dense block would each hold an update of its size.
      Int sibling = -1;
      for (const Int c : candidates) {
        if (merge(c, j, count - 1)) continue;
        if (sibling < 0 || !merge(c, sibling, count)) sibling = c;
      }
    }
  }

  /// The column that stands for the group of column j.
  Int leader(Int j) { return find_root(leader_, j); }

 private:
  /// Merges if the result, with that many update rows, has no new zeros, or if all its zeros cost
  /// less than the front that goes.
  bool merge(Int guest, Int host, Int updates) {
    const Group& a = groups_[guest];
    const Group& b = groups_[host];
    const Group both{a.pivots + b.pivots, updates, a.entries + b.entries};
    const double cost =
        static_cast<double>(both.zeros()) * (factor_entry_cost + both.pivots + updates);
    const double gain = front_cost + update_entry_cost * a.updates * a.updates / 2;
    if (both.zeros() > a.zeros() + b.zeros() && cost > gain) return false;
    groups_[host] = both;
    leader_[guest] = host;
    return true;
  }

  std::vector<Group> groups_;
  std::vector<Int> leader_;
};

}  // namespace

Supernodes amalgamate(const Elimination& elimination) {
  const auto n = static_cast<Int>(elimination.parent.size());
  Grouping grouping(elimination);
  std::vector<Int> front_of(n, -1);
  std::vector<Int> parent;
  for (Int j = 0; j < n; ++j) {
    if (grouping.leader(j) != j) continue;
    front_of[j] = static_cast<Int>(parent.size());
    parent.push_back(elimination.parent[j]);
  }
  for (Int j = 0; j < n; ++j) front_of[j] = front_of[grouping.leader(j)];
  for (Int& p : parent) p = p < 0 ? -1 : front_of[p];

  const Permutation post = postorder(parent);
  const Permutation position = inverse(post);
  for (Int& front : front_of) front = position[front];
  Graph columns = children_of(front_of);
  columns.start.resize(parent.size() + 1);
  for (Int& j : columns.adjacent) j = elimination.order[j];
  return {std::move(columns.adjacent), renumber(parent, post), std::move(columns.start)};
}

}  // namespace carya::detail
