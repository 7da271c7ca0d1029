// Reading a front tree, and where the fronts' updates live.
#pragma once

#include <carya/backend.h>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "common/scalar.hpp"

namespace carya::backend {

struct Tree : carya_front_tree {
  [[nodiscard]] CARYA_SHARED int pivots(int f) const { return pivot_start[f + 1] - pivot_start[f]; }
  [[nodiscard]] CARYA_SHARED int updates(int f) const {
    return static_cast<int>(update_start[f + 1] - update_start[f]);
  }
  [[nodiscard]] CARYA_SHARED int variables(int f) const { return pivots(f) + updates(f); }

  [[nodiscard]] std::span<const int> children(int f) const {
    return {child + child_start[f], child + child_start[f + 1]};
  }
  /// Where the update rows of f lie in its parent.
  [[nodiscard]] std::span<const int> parent_rows(int f) const {
    return {parent_row + update_start[f], parent_row + update_start[f + 1]};
  }
};

/// An update is a lower triangle packed by columns: (i, j) is at packed_column(order, j) + i.
template <class Integer>
CARYA_SHARED constexpr Integer packed_column(Integer order, Integer j) {
  return j * (2 * order - j - 1) / 2;
}

template <class Integer>
CARYA_SHARED constexpr Integer packed_size(Integer order) {
  return order * (order + 1) / 2;
}

inline std::vector<Index> packed_update_sizes(const Tree& tree) {
  std::vector<Index> sizes(tree.fronts);
  for (int f = 0; f < tree.fronts; ++f) sizes[f] = packed_size<Index>(tree.updates(f));
  return sizes;
}

struct Placement {
  std::vector<Index> offset;
  Index size = 0;
};

/// Places one block for each node of a forest in postorder, so that nodes may run in any order that
/// has children first. Depths alternate between two arenas. A node lies over its grandchildren,
/// which its children have consumed before it starts.
inline Placement place_updates(std::span<const int> parent, std::span<const Index> size) {
  const auto count = static_cast<int>(parent.size());
  const auto grandparent = [&](int v) { return parent[v] < 0 ? -1 : parent[parent[v]]; };
  std::vector<Index> extent(count);
  std::array<Index, 2> arena{};
  Placement placement{std::vector<Index>(count), 0};
  for (int v = 0; v < count; ++v) {
    Index& used = grandparent(v) >= 0 ? extent[grandparent(v)] : arena[parent[v] < 0 ? 0 : 1];
    placement.offset[v] = used;
    used += std::max(extent[v], size[v]);
  }
  for (int v = count - 1; v >= 0; --v) {
    if (parent[v] < 0) continue;
    placement.offset[v] += grandparent(v) >= 0 ? placement.offset[grandparent(v)] : arena[0];
  }
  placement.size = arena[0] + arena[1];
  return placement;
}

}  // namespace carya::backend
