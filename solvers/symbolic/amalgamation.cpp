#include "symbolic/amalgamation.hpp"

#include <algorithm>
#include <vector>

namespace carya::detail {
namespace {

// Costs, in the time of one floating-point operation of a large front.
constexpr double host_front_cost = 4000;  // Visiting a front at all.
constexpr double accelerator_front_cost = 25000;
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
  Grouping(const Elimination& elimination, double front_cost)
      : groups(elimination.tree.size()), leader(elimination.tree.size()), front_cost_(front_cost) {
    elimination.tree.upward<std::vector<Int>>([&](std::vector<Int>& children, Int j) {
      const Int count = elimination.count[j];
      groups[j] = {1, count - 1, count};
      leader[j] = j;
      children.clear();
      elimination.tree.for_children(j, [&](Int c) { children.push_back(c); });
      if (children.size() > 1)
        std::ranges::sort(children, {}, [&](Int c) { return std::pair(-groups[c].updates, -c); });
      // A child that its parent refuses may join a sibling. Otherwise the many thin children of a
      // dense block would each hold an update of its size.
      Int sibling = -1;
      for (const Int c : children) {
        if (merge(c, j, count - 1)) continue;
        sibling = sibling >= 0 && merge(c, sibling, count) ? std::max(c, sibling) : c;
      }
    });

    // So may roots, such as the rows that hold only their diagonal entry.
    for (Int sibling = -1; const Int j : elimination.tree.crown) {
      if (elimination.tree.parent[j] >= 0) continue;
      if (sibling >= 0) merge(sibling, j, 0);
      sibling = j;
    }
    elimination.tree.downward([&](Int j) { leader[j] = leader[leader[j]]; });
  }

  Array<Group> groups;
  Array<Int> leader;  ///< The last column of the group of each column.

 private:
  /// Merges if the result, with that many update rows, has no new zeros, or if all its zeros cost
  /// less than the front that goes.
  bool merge(Int guest, Int host, Int updates) {
    const Group& a = groups[guest];
    const Group& b = groups[host];
    const Group both{a.pivots + b.pivots, updates, a.entries + b.entries};
    const double cost =
        static_cast<double>(both.zeros()) * (factor_entry_cost + both.pivots + updates);
    const double gain = front_cost_ + update_entry_cost * a.updates * a.updates / 2;
    if (both.zeros() > a.zeros() + b.zeros() && cost > gain) return false;
    groups[std::max(guest, host)] = both;
    leader[std::min(guest, host)] = std::max(guest, host);
    return true;
  }

  double front_cost_;
};

}  // namespace

Supernodes amalgamate(const Elimination& elimination, bool for_accelerator) {
  const Int n = elimination.tree.size();
  const Grouping grouping(elimination, for_accelerator ? accelerator_front_cost : host_front_cost);
  const Array<Int> leaders = indices_where(n, [&](Int j) { return grouping.leader[j] == j; });
  const auto fronts = static_cast<Int>(leaders.size());
  Array<Int> number(n);
  const auto front_of = [&](Int j) { return j < 0 ? -1 : number[grouping.leader[j]]; };
  for_each_index(fronts, [&](Int f) { number[leaders[f]] = f; });

  Supernodes result;
  Permutation post;
  result.tree = Forest(
      tabulate(fronts, [&](Int f) { return front_of(elimination.tree.parent[leaders[f]]); }), post);
  result.most_updates = tabulate(fronts, [&](Int f) {
    number[leaders[post[f]]] = f;
    return grouping.groups[leaders[post[f]]].updates;
  });
  result.pivot_start = sort_by_key(
      n, n, fronts, [&](Int j, const auto& take) { take(front_of(j), elimination.order[j]); },
      [&](Int columns) { result.order.resize(columns); },
      [&](Int at, Int column) { result.order[at] = column; });
  return result;
}

}  // namespace carya::detail
