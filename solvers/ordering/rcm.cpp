// Reverse Cuthill-McKee: breadth first from a far end of each component, then reversed.
#include <algorithm>

#include "ordering/orderings.hpp"

namespace carya::detail {
namespace {

/// Lists the component of `root` by levels, with each vertex's new neighbours by rising degree, and
/// records the levels. Vertices not yet reached have level -1.
void search(const Graph& graph, Int root, std::vector<Int>& level, std::vector<Int>& component) {
  for (const Int v : component) level[v] = -1;
  component.assign(1, root);
  level[root] = 0;
  for (std::size_t head = 0; head < component.size(); ++head) {
    const Int v = component[head];
    const auto first_new = std::ssize(component);
    for (const Int w : graph.neighbours(v)) {
      if (level[w] >= 0) continue;
      level[w] = level[v] + 1;
      component.push_back(w);
    }
    std::ranges::sort(component.begin() + first_new, component.end(), {},
                      [&](Int w) { return std::pair(graph.degree(w), w); });
  }
}

}  // namespace

Permutation reverse_cuthill_mckee(const Graph& graph) {
  Permutation order;
  std::vector<Int> level(graph.size(), -1);
  std::vector<Int> component;
  for (Int seed = 0; seed < graph.size(); ++seed) {
    if (level[seed] >= 0) continue;
    component.clear();
    search(graph, seed, level, component);
    // George and Liu's pseudo-peripheral vertex: restart from the last level while that deepens it.
    for (Int depth = -1; level[component.back()] > depth;) {
      depth = level[component.back()];
      const Int far = std::ranges::min(
          component, {}, [&](Int v) { return std::pair(-level[v], graph.degree(v)); });
      search(graph, far, level, component);
    }
    order.insert(order.end(), component.begin(), component.end());
  }
  std::ranges::reverse(order);
  return order;
}

}  // namespace carya::detail
