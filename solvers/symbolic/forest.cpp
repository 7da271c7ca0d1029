#include "symbolic/forest.hpp"

#include <algorithm>
#include <numeric>

namespace carya::detail {

Graph children_of(std::span<const Int> parent) {
  Graph children{std::vector<Int>(parent.size() + 1), {}};
  for (const Int p : parent) {
    if (p >= 0) ++children.start[p + 1];
  }
  std::partial_sum(children.start.begin(), children.start.end(), children.start.begin());
  children.adjacent.resize(children.start.back());
  std::vector<Int> next = children.start;
  for (Int v = 0; v < std::ssize(parent); ++v) {
    if (parent[v] >= 0) children.adjacent[next[parent[v]]++] = v;
  }
  return children;
}

Permutation postorder(std::span<const Int> parent) {
  const Graph children = children_of(parent);
  std::vector<Int> stack;
  for (Int v = 0; v < std::ssize(parent); ++v) {
    if (parent[v] < 0) stack.push_back(v);
  }
  // A preorder that takes the last child first is a postorder backwards.
  Permutation order;
  order.reserve(parent.size());
  while (!stack.empty()) {
    order.push_back(stack.back());
    stack.pop_back();
    std::ranges::copy(children.neighbours(order.back()), std::back_inserter(stack));
  }
  std::ranges::reverse(order);
  return order;
}

std::vector<Int> renumber(std::span<const Int> parent, const Permutation& order) {
  const Permutation position = inverse(order);
  std::vector<Int> result(parent.size(), -1);
  for (Int v = 0; v < std::ssize(parent); ++v) {
    if (parent[v] >= 0) result[position[v]] = position[parent[v]];
  }
  return result;
}

}  // namespace carya::detail
