#include "symbolic/forest.hpp"

#include <algorithm>

namespace carya::detail {

Graph children_of(std::span<const Int> parent) {
  const auto n = static_cast<Int>(parent.size());
  return items_by_key(n, n, n, [&](Int v, const auto& take) {
    if (parent[v] >= 0) take(parent[v]);
  });
}

Forest::Forest(std::span<const Int> old_parent, Permutation& order)
    : parent(old_parent.size()), first(old_parent.size()) {
  const Int n = size();
  // A subtree lies after those of its elder siblings, so it starts that far into its parent's.
  Array<Int> descendants = filled<Int>(n, 0);
  Array<Int> start(n);
  Int in_roots = 0;
  for (Int v = 0; v < n; ++v) {
    Int& before = old_parent[v] < 0 ? in_roots : descendants[old_parent[v]];
    start[v] = std::exchange(before, before + descendants[v] + 1);
  }
  for (Int v = n - 1; v >= 0; --v) start[v] += old_parent[v] < 0 ? 0 : start[old_parent[v]];
  order.resize(n);
  const auto position = [&](Int v) { return v < 0 ? -1 : start[v] + descendants[v]; };
  for_each_index(n, [&](Int v) {
    order[position(v)] = v;
    parent[position(v)] = position(old_parent[v]);
    first[position(v)] = start[v];
  });

  constexpr int subtrees_per_thread = 6;
  light_size_ = std::max<Int>(n / (subtrees_per_thread * omp_get_max_threads()), light_step / 2);
  for (Int v = n - 1; v >= 0; v = (is_heavy(v) ? v : first[v]) - 1) crown.push_back(v);
  std::ranges::reverse(crown);
}

Int Forest::height() const {
  Array<Int> depth(size());
  Int most = 0;
  for (Int v = size() - 1; v >= 0; --v) most = std::max(most, depth[v] = parent[v] < 0 ? 1 : depth[parent[v]] + 1);
  return most;
}

}  // namespace carya::detail
