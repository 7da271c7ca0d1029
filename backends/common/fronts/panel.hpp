// How a front's columns of a triangular factor are stored.
#pragma once

#include "common/fronts/crew.hpp"

namespace carya::backend {

/// Where column j of a panel starts, which is also the size of j columns.
template <int Width>
CARYA_SHARED constexpr Index panel_column(Index rows, int j) {
  const Index first = Index{j / Width} * Width;
  return j * (rows - first) + first * (first + Width) / 2;
}

/// A lower trapezoid. Each block of `Width` columns is stored from its first diagonal entry down,
/// column-major.
template <int Width, class T>
struct BlockedPanel {
  T* data;
  int rows;

  /// It reaches to the end of column j's block.
  [[nodiscard]] CARYA_SHARED Dense<T> from(int i, int j) const {
    const int first = j / Width * Width;
    return {data + panel_column<Width>(rows, j) + (i - first), rows - first};
  }

  /// Calls visit(left, right) for the columns [first, end) of each block.
  template <class Visit>
  CARYA_KERNEL static void for_blocks(int first, int end, const Visit& visit) {
    for (int left = first, right = 0; left < end; left = right)
      visit(left, right = lesser(end, (left / Width + 1) * Width));
  }
};

}  // namespace carya::backend
