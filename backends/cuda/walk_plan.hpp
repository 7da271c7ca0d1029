// Which blocks of a GPU take the fronts of LU, LDLT and QR, and in what order.
#pragma once

#include <array>
#include <span>

#include "array.hpp"
#include "common/tree.hpp"

namespace carya::backend::cuda {

/// Each tier has larger blocks than the one before, and a launch of its own. No front has a lower
/// tier than its children.
constexpr int tiers = 4;

/// What a walk knows of a front.
struct alignas(16) Step {
  Index slot;
  int parent;
  int siblings;  ///< The parent's children in its own tier, or 0 if this front is not one of them.
};

struct Range {
  int first, size;
};

/// A front's tier follows from the tree and never from the slots, so a new plan changes no bit.
struct WalkPlan {
  /// `most_variables` is the limit of each tier but the last.
  WalkPlan(const Tree& tree, std::span<const Index> slot_size,
           const std::array<int, tiers - 1>& most_variables);

  Index arena_size = 0;
  /// As many blocks as the large fronts could keep busy. More would only spin.
  Index helpers = 4;
  detail::Array<Step> steps;
  detail::Array<int> lists;
  /// Into the lists, for each tier: its fronts without a child in it, deepest first,
  std::array<Range, tiers> starts{};
  /// and all its fronts from the top.
  std::array<Range, tiers> by_depth{};
};

}  // namespace carya::backend::cuda
