#include "cuda/walk_plan.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <vector>

namespace carya::backend::cuda {
namespace {

constexpr int few = 2048;  // Fronts of the first tier; each later one has room for half as many.

/// A tier that the next one could run all at once only adds a launch and a wait for its slowest
/// chain, so it joins the next.
std::vector<int> tiers_of(const Tree& tree, const std::array<int, tiers - 1>& most_variables) {
  std::vector<int> tier(tree.fronts);
  std::array<int, tiers> count{};
  for (int f = 0; f < tree.fronts; ++f) {
    Index rows = tree.row_start[f + 1] - tree.row_start[f];
    // In QR, which has no mirror, the children's rows stack up.
    for (const int c : tree.children(f)) rows += tree.mirror == nullptr ? tree.updates(c) : 0;
    const Index size = std::max<Index>(tree.variables(f), rows / 4);
    while (tier[f] < tiers - 1 && size > most_variables[tier[f]]) ++tier[f];
    ++count[tier[f]];
    if (tree.parent[f] >= 0) tier[tree.parent[f]] = std::max(tier[tree.parent[f]], tier[f]);
  }
  std::array<int, tiers> joined{};
  std::ranges::iota(joined, 0);
  for (int t = 0; t < tiers - 1; ++t) {
    if (count[t] > few >> t) continue;
    count[t + 1] += count[t];
    std::ranges::replace(joined, t, t + 1);
  }
  for (int& t : tier) t = joined[t];
  return tier;
}

std::vector<int> by_depth_of(const Tree& tree) {
  std::vector<int> order;
  order.reserve(tree.fronts);
  for (int f = 0; f < tree.fronts; ++f) {
    if (tree.parent[f] < 0) order.push_back(f);
  }
  for (std::size_t next = 0; next < order.size();)
    std::ranges::copy(tree.children(order[next++]), std::back_inserter(order));
  return order;
}

}  // namespace

WalkPlan::WalkPlan(const Tree& tree, std::span<const Index> slot_size,
                   const std::array<int, tiers - 1>& most_variables)
    : steps(tree.fronts) {
  const std::vector<int> tier = tiers_of(tree, most_variables);
  const auto climbs = [&](int f) { return tree.parent[f] >= 0 && tier[tree.parent[f]] == tier[f]; };
  std::vector<int> own_children(tree.fronts);
  for (int f = 0; f < tree.fronts; ++f) {
    if (climbs(f)) ++own_children[tree.parent[f]];
  }
  const Placement placement = place_updates({tree.parent, slot_size.size()}, slot_size);
  arena_size = placement.size;
  for (int f = 0; f < tree.fronts; ++f)
    steps[f] = {placement.offset[f], tree.parent[f], climbs(f) ? own_children[tree.parent[f]] : 0};
  constexpr Index entries_per_helper = 4096;
  for (const Index size : slot_size) helpers += size / entries_per_helper;

  const std::vector<int> order = by_depth_of(tree);
  lists.reserve(2 * order.size());
  const auto append = [&](const auto& fronts, const auto& is_listed) {
    const auto first = static_cast<int>(lists.size());
    std::ranges::copy_if(fronts, std::back_inserter(lists), is_listed);
    return Range{first, static_cast<int>(lists.size()) - first};
  };
  for (int t = 0; t < tiers; ++t) {
    by_depth[t] = append(order, [&](int f) { return tier[f] == t; });
    starts[t] = append(std::span(lists).last(by_depth[t].size) | std::views::reverse,
                       [&](int f) { return own_children[f] == 0; });
  }
}

}  // namespace carya::backend::cuda
