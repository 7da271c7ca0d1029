// The result of an analysis: the permuted pattern and its front tree, with no scalar type.
#pragma once

#include <carya/backend.h>

#include <carya/analysis.hpp>
#include <optional>
#include <vector>

#include "scaling/matching.hpp"
#include "symbolic/amalgamation.hpp"

namespace carya::detail {

// These keep the sources, which still name the caller's values.
Pattern permute(const Pattern& pattern, const Permutation& rows, const Permutation& columns);
Pattern transpose(const Pattern& pattern);
/// Adds zeros until a square pattern is symmetric and has its diagonal.
Pattern symmetrize(const Pattern& pattern);

bool has_diagonal(const Pattern& pattern);

/// For each entry (i, j), the entry (j, i). Empty unless the pattern is symmetric and has its
/// diagonal.
Array<Int> mirror_entries(const Pattern& pattern);

/// The arrays behind carya_front_tree, which describes them.
struct FrontTree {
  FrontTree() = default;
  /// `rows` is QR's row_start; without it a front takes its pivots' rows from the diagonal on.
  FrontTree(const Pattern& permuted, const Supernodes& supernodes, Array<Int> rows = {});

  [[nodiscard]] carya_front_tree view(const Pattern& permuted, const Array<Int>& mirror) const;

  Array<Int> parent;
  Graph children;
  Array<Int> pivot_start;
  Array<Int> row_start;
  Array<Index> update_start;
  Array<Int> update_row;
  Array<Int> parent_row;
  Array<Int> entry_row;
};

/// What is factored is F = A(row_order, column_order), or the same of A^T for QR of a wide A.
struct Symbolic {
  /// `column_order` in the caller's index base.
  [[nodiscard]] std::vector<Index> callers_order() const;
  Method method = Method::automatic;
  AnalysisOptions options;
  Ordering ordering = Ordering::automatic;
  Index factor_entries = 0;
  double flops = 0;
  bool is_transposed = false;
  Permutation row_order;
  Permutation column_order;
  Pattern permuted;
  Array<Int> mirror;  ///< Empty for QR, and for Cholesky of a pattern given as one triangle.
  FrontTree tree;

  /// From the values, if they were given and the method has a use for them.
  Scaling scaling;

  Int unmatched_row = -1;  ///< Of A.
  std::optional<std::size_t> fingerprint;
};

/// For that many blocks on a diagonal, with their values one after another. Not for QR.
Symbolic repeat(const Symbolic& one, Index count);

/// Tells whether a list of values is the one that was analysed.
template <Scalar T>
std::size_t fingerprint(std::span<const T> values) {
  std::atomic<std::size_t> sum = 0;
  for_runs(std::ssize(values), 16 * light_step, [&](Index first, Index end) {
    const std::string_view bytes(reinterpret_cast<const char*>(&values[first]),
                                 (end - first) * sizeof(T));
    sum += std::hash<std::string_view>()(bytes) * (2 * first + 1);
  });
  return sum;
}

}  // namespace carya::detail
