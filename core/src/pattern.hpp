// A sparse pattern in canonical form, with the way from the caller's values to its entries.
#pragma once

#include <algorithm>
#include <carya/sparse.hpp>
#include <cstdint>
#include <limits>
#include <vector>

namespace carya::detail {

using Int = std::int32_t;

/// The limit on a sparse matrix's rows, columns and entries. Factors have no such limit.
constexpr Index max_sparse_size = std::numeric_limits<Int>::max() - 1;

/// The whole matrix as sorted CSR.
struct Pattern {
  Int rows = 0;
  Int columns = 0;
  Int given = 0;
  Storage storage;
  std::vector<Int> row_start;
  std::vector<Int> column;
  /// Entry e sums the caller's values source[source_start[e] .. source_start[e + 1]), in the
  /// caller's order; without starts it is source[e] alone. A negative source s is the mirror image
  /// of
  /// value ~s.
  std::vector<Int> source_start;
  std::vector<Int> source;

  [[nodiscard]] std::span<const Int> row(Int i) const {
    return {column.data() + row_start[i], column.data() + row_start[i + 1]};
  }

  [[nodiscard]] bool is_one_to_one() const { return source_start.empty(); }

  [[nodiscard]] std::span<const Int> sources(Int entry) const {
    if (is_one_to_one()) return {&source[entry], 1};
    return {source.data() + source_start[entry], source.data() + source_start[entry + 1]};
  }

  /// The entry at (i, j), or -1.
  [[nodiscard]] Int find(Int i, Int j) const {
    const auto entries = row(i);
    const auto found = std::ranges::lower_bound(entries, j);
    return found == entries.end() || *found != j
               ? -1
               : row_start[i] + static_cast<Int>(found - entries.begin());
  }

  friend bool operator==(const Pattern&, const Pattern&) = default;
};

template <Scalar T>
constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();

/// Assembling the triangles in different orders leaves them a few roundings apart, relative to the
/// sum of a row. That still counts as symmetric: refinement against the matrix as given removes it.
template <Scalar T>
constexpr double asymmetry_tolerance = 64 * epsilon<T>;

/// The value at (j, i) when `value` is at (i, j).
template <Scalar T>
T mirror_image(T value, Symmetry symmetry) {
  if (symmetry == Symmetry::skew_symmetric) return -value;
  return symmetry == Symmetry::hermitian ? conjugate(value) : value;
}

}  // namespace carya::detail
