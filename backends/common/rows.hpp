// The rows of a CSR matrix: finding an entry, and cutting a long row into pieces.
#pragma once

#include "common/scalar.hpp"

namespace carya::backend {

/// Entries [first, end) of a matrix.
struct Entries {
  /// Up to this many are searched one by one.
  static constexpr int few = 8;

  int first, end;

  [[nodiscard]] CARYA_SHARED int size() const { return end - first; }

  /// The first of them whose column is at least j, or `end`.
  [[nodiscard]] CARYA_SHARED int from_column(const std::int32_t* column, int j) const {
    int at = first;
    int left = size();
    if (left <= few) {
      while (at < end && column[at] < j) ++at;
      return at;
    }
    for (; left > 1; left -= left / 2) at += column[at + left / 2 - 1] < j ? left / 2 : 0;
    return at + (column[at] < j ? 1 : 0);
  }

  /// The one in column j, or -1.
  [[nodiscard]] CARYA_SHARED int find(const std::int32_t* column, int j) const {
    const int at = from_column(column, j);
    return at < end && column[at] == j ? at : -1;
  }
};

CARYA_SHARED inline Entries row_of(const carya_csr& a, Index i) {
  return {a.row_start[i], a.row_start[i + 1]};
}

/// Entry (i, j), or 0 if it is absent.
template <class T>
CARYA_SHARED T value_at(const carya_csr& a, int i, int j) {
  const int e = row_of(a, i).find(a.column, j);
  return e < 0 ? T{} : static_cast<const T*>(a.values)[e];
}

/// SpMV first sums the pieces of each row that has more than `Limit` entries, which balances any
/// matrix. No piece is shorter than that, so its first entry gives it a place of its own.
template <int Limit>
struct LongRows {
  CARYA_SHARED static int pieces(Entries row) {
    return row.size() > Limit ? row.size() / Limit : 0;
  }

  CARYA_SHARED static Entries piece(Entries row, int p) {
    const int first = row.first + p * Limit;
    return {first, p + 1 == pieces(row) ? row.end : first + Limit};
  }

  CARYA_SHARED static int place(Entries piece) { return piece.first / Limit; }
  static int places(const carya_csr& a) { return a.entries / Limit; }
};

}  // namespace carya::backend
