// The result of an analysis: the permuted pattern and its front tree, with no scalar type.
#pragma once

#include <carya/backend.h>

#include <carya/analysis.hpp>
#include <vector>

#include "symbolic/amalgamation.hpp"

namespace carya::detail {

/// The pattern of P A P^T, whose sources still name the caller's values.
Pattern permute(const Pattern& pattern, const Permutation& order);

/// For each entry (i, j) of a square pattern, the entry (j, i), or -1.
std::vector<Int> mirror_entries(const Pattern& pattern);

/// The arrays behind carya_front_tree, which describes them.
struct FrontTree {
  FrontTree(const Graph& graph, const Pattern& permuted, const Supernodes& supernodes);

  [[nodiscard]] carya_front_tree view(const Pattern& permuted) const;

  std::vector<Int> parent;
  Graph children;
  std::vector<Int> pivot_start;
  std::vector<Index> update_start;
  std::vector<Int> update_row;
  std::vector<Int> parent_row;
  std::vector<Int> entry_row;
};

struct Symbolic {
  Ordering ordering;
  Index factor_entries;
  double flops;
  Permutation order;
  Pattern permuted;
  std::vector<Int> mirror;
  FrontTree tree;
};

}  // namespace carya::detail
