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
  // Runs of nodes go in parallel, but for the few whose parents have descendants in an earlier run.
  const auto step =
      static_cast<Int>(std::max(8 * light_step, Index{n} / omp_get_max_threads() + 1));
  Array<char> is_spanning = filled<char>(n, 0);
  for (const Int v :
       indices_where(step < n ? n : 0, [&](Int u) { return old_parent[u] / step > u / step; })) {
    for (Int p = old_parent[v]; p >= 0 && is_spanning[p] == 0; p = old_parent[p])
      is_spanning[p] = 1;
  }
  const auto is_late = [&](Int v) { return old_parent[v] < 0 || is_spanning[old_parent[v]] != 0; };
  const Array<Int> late = indices_where(n, is_late);

  // A subtree lies after those of its elder siblings, so it starts that far into its parent's.
  Array<Int> descendants = filled<Int>(n, 0);
  Array<Int> start(n);
  Int in_roots = 0;
  const auto line_up = [&](Int v) {
    Int& before = old_parent[v] < 0 ? in_roots : descendants[old_parent[v]];
    start[v] = std::exchange(before, before + descendants[v] + 1);
  };
  for_each_index(
      n,
      [&](Int v) {
        if (!is_late(v)) line_up(v);
      },
      step);
  std::ranges::for_each(late, line_up);
  for (const Int v : std::views::reverse(late))
    start[v] += old_parent[v] < 0 ? 0 : start[old_parent[v]];
  for_runs(n, step, [&](Index begin, Index end) {
    for (auto v = static_cast<Int>(end - 1); v >= begin; --v) {
      if (!is_late(v)) start[v] += start[old_parent[v]];
    }
  });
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
  for (Int v = size() - 1; v >= 0; --v)
    most = std::max(most, depth[v] = parent[v] < 0 ? 1 : depth[parent[v]] + 1);
  return most;
}

}  // namespace carya::detail
