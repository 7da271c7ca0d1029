// What LU and LDLT share. Both leave L below the diagonal of the front and D U on and above it, so
// both update what remains with the same product.
#pragma once

#include "common/fronts/record.hpp"

namespace carya::backend {

template <class T>
struct Elimination {
  Dense<T> a;
  int order;
  int summed;  ///< Only these first variables may be pivots.
  int* row_from;
  int* column_from;
  Real<T> threshold, zero;
  bool is_hermitian;
};

template <class T>
struct Pair {
  T first, second;
};

template <class Crew, class T>
CARYA_KERNEL void swap_vectors(T* x, T* y, Index stride, int size) {
  Crew::move(
      size, [=](int i) { return Pair<T>{x[i * stride], y[i * stride]}; },
      [=](int i, Pair<T> old) {
        x[i * stride] = old.second;
        y[i * stride] = old.first;
      });
}

/// Rows [top, bottom) by columns [left, right).
struct Rectangle {
  int top, bottom, left, right;
};

/// Subtracts the product of the pivots [first, end) from a rectangle; if `lower`, from no more of
/// it than the tiles that reach the lower triangle.
template <class Crew, class Share, class T>
CARYA_KERNEL void update(Share& share, Dense<T> a, int first, int end, Rectangle r, bool lower) {
  constexpr int side = Crew::tile;
  if (first == end || r.top >= r.bottom || r.left >= r.right) return;
  const int down = ceil_div(r.bottom - r.top, side);
  share(down * ceil_div(r.right - r.left, side), [=](int item) {
    const int top = r.top + item % down * side;
    const int left = r.left + item / down * side;
    if (lower && top + side <= left) return;
    Crew::multiply({a.from(top, left), a.from(top, first), &a(first, left), 1, a.leading,
                    lesser(side, r.bottom - top), lesser(side, r.right - left), end - first, false,
                    false, lower ? left - top : INT_MIN});
  });
}

/// What one variable has of a pivot: its value for the determinant and inertia, and its column of
/// D^-1.
template <class T>
struct PivotPart {
  T value, inverse, inverse_below;
};

template <class T>
CARYA_SHARED PivotPart<T> single_pivot(T d) {
  return {d, d == T{} ? T{} : reciprocal(d), T{}};
}

}  // namespace carya::backend
