// A sparse pattern in canonical form, with the way from the caller's values to its entries.
#pragma once

#include <algorithm>
#include <carya/sparse.hpp>
#include <limits>

#include "lists.hpp"

namespace carya::detail {

inline void check_sparse_sizes(Index rows, Index columns, Index entries) {
  if (rows < 0 || columns < 0) fail("a size is negative: ", rows, " x ", columns);
  if (std::max({rows, columns, entries}) > max_sparse_size) {
    fail("the matrix is ", rows, " x ", columns, " with ", entries,
         " entries; the limit on each is ", max_sparse_size);
  }
}

/// A fault that shows at one of the caller's entries, for which a file has a line.
struct BadEntry : InvalidArgument {
  template <class... Parts>
  explicit BadEntry(Int at, const Parts&... parts)
      : InvalidArgument(message(parts...)), entry(at) {}

  Int entry;
};

/// The whole matrix as sorted CSR.
struct Pattern {
  Int rows = 0;
  Int columns = 0;
  Int given = 0;
  Storage storage;
  Array<Int> row_start;
  Array<Int> column;
  /// Entry e sums the caller's values source[source_start[e] .. source_start[e + 1]), in the
  /// caller's order; without starts it is source[e] alone. A negative source s is the mirror image
  /// of value ~s.
  Array<Int> source_start;
  Array<Int> source;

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
    // A bisection without branches on the columns, which no processor could predict.
    Int at = row_start[i];
    Int size = row_start[i + 1] - at;
    for (; size > 1; size -= size / 2) at += column[at + size / 2] <= j ? size / 2 : 0;
    return size == 1 && column[at] == j ? at : -1;
  }

  /// Whether the entries on one side of the diagonal are the mirror images of those on the other.
  [[nodiscard]] bool is_mirrored() const { return std::ssize(source) > given; }

  /// Whether any real values make the matrix symmetric.
  [[nodiscard]] bool mirrors_real_values() const {
    return is_mirrored() && storage.symmetry != Symmetry::skew_symmetric;
  }

  friend bool operator==(const Pattern&, const Pattern&) = default;
};

/// A run of this many rows repays handing it to a thread.
inline Index rows_per_run(const Pattern& pattern) {
  return 4 * light_step * pattern.rows / (std::ssize(pattern.column) + 1) + 1;
}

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

/// The value of an entry, from the caller's values.
template <Scalar T>
T entry_value(const Pattern& pattern, std::span<const T> values, Int entry) {
  T sum{};
  for (const Int s : pattern.sources(entry))
    sum += s >= 0 ? values[s] : mirror_image(values[~s], pattern.storage.symmetry);
  return sum;
}

}  // namespace carya::detail
