// The shape of a carya_staircase, and what each of its entries adds.
#pragma once

#include <carya/backend.h>

#include "common/scalar.hpp"

namespace carya::backend {

template <class T>
struct Stairs {
  struct Rows {
    int first, end;
  };

  explicit Stairs(const carya_staircase& request)
      : a(request.a),
        edges(request.edges),
        rows(static_cast<int>(request.a.rows)),
        columns(static_cast<int>(request.a.columns)),
        is_lower(request.triangle == CARYA_LOWER),
        is_hermitian(request.symmetry == CARYA_HERMITIAN) {}

  [[nodiscard]] CARYA_SHARED int above(int j) const { return edges[2 * Index{j}]; }
  [[nodiscard]] CARYA_SHARED int not_below(int j) const { return edges[2 * Index{j} + 1]; }

  [[nodiscard]] CARYA_SHARED Rows stored(int j) const {
    return is_lower ? Rows{above(j), rows} : Rows{0, not_below(j)};
  }
  [[nodiscard]] CARYA_SHARED int length(int j) const { return stored(j).end - stored(j).first; }

  /// The rows that all the columns [first, end) have off the diagonal.
  [[nodiscard]] CARYA_SHARED Rows common(int first, int end) const {
    return is_lower ? Rows{not_below(end - 1), rows} : Rows{0, above(first)};
  }

  /// For a stored entry.
  CARYA_SHARED void take(int i, int j, T entry, T of_row, T of_column, T& row_sum,
                         T& column_sum) const {
    const bool is_diagonal = i >= above(j) && i < not_below(j);
    if (is_diagonal && is_hermitian) entry = from_real<T>(real(entry));
    row_sum = multiply_add(entry, of_column, row_sum);
    if (!is_diagonal) column_sum = multiply_add(conj_if(is_hermitian, entry), of_row, column_sum);
  }

  Block<const T> a;
  const std::int32_t* edges;
  int rows, columns;
  bool is_lower, is_hermitian;
};

}  // namespace carya::backend
