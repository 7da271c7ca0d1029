// What LU and LDLT share. Both leave L below the diagonal of the front and D U on and above it, so
// both update what remains with the same product.
#pragma once

#include "common/fronts/pivot.hpp"
#include "common/fronts/record.hpp"

namespace carya::backend {

template <class T>
struct Elimination {
  Dense<T> a;  ///< With the spare columns of square_work_size.
  int order;
  int summed;  ///< Only these first variables may be pivots.
  int* row_from;
  int* column_from;
  /// For LDLT: 0 for a 1 x 1 pivot, and the way to its partner, 1 or -1, for a 2 x 2 one.
  int* coupling;
  Real<T> threshold, zero;
  bool is_lu, is_hermitian;

  [[nodiscard]] CARYA_SHARED T diagonal(T entry) const {
    return is_hermitian ? from_real<T>(real(entry)) : entry;
  }

  /// The least share of its column at which a 1 x 1 pivot is taken without looking further.
  [[nodiscard]] CARYA_SHARED Real<T> single_threshold() const {
    return is_lu ? threshold : greater(static_cast<Real<T>>(single_preference), threshold);
  }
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

/// By value: a choice between addresses would move both out of a GPU's registers.
CARYA_SHARED inline Rectangle either(bool is_first, Rectangle a, Rectangle b) {
  return {is_first ? a.top : b.top, is_first ? a.bottom : b.bottom, is_first ? a.left : b.left,
          is_first ? a.right : b.right};
}

/// Subtracts the product of the pivots [first, end) from two rectangles. LDLT needs no more of them
/// than the tiles that reach the lower triangle.
template <class Crew, class Share, class T>
CARYA_KERNEL void update(Share& share, const Elimination<T>& front, int first, int end,
                         Rectangle one, Rectangle other = {}) {
  if (first == end) return;
  const auto product_in = [=, a = front.a, lower = !front.is_lu](Rectangle r) {
    return Multiplication<T>{a.from(r.top, r.left),
                             a.from(r.top, first),
                             &a(first, r.left),
                             1,
                             a.leading,
                             r.bottom - r.top,
                             r.right - r.left,
                             end - first,
                             false,
                             false,
                             lower ? r.left - r.top : INT_MIN};
  };
  if constexpr (is_alone<Share>) {
    share(other.bottom > other.top ? 2 : 1,
          [&](int k) { Crew::template multiply<true>(product_in(either(k == 0, one, other))); });
  } else {
    const auto down = [](Rectangle r) { return ceil_div(r.bottom - r.top, Crew::tile_rows); };
    const auto tiles = [&](Rectangle r) {
      return down(r) * ceil_div(r.right - r.left, Crew::tile_columns);
    };
    share(tiles(one) + tiles(other), [=, in_one = tiles(one)](int item) {
      const Rectangle r = either(item < in_one, one, other);
      const int tile = item < in_one ? item : item - in_one;
      const int top = r.top + tile % down(r) * Crew::tile_rows;
      const int left = r.left + tile / down(r) * Crew::tile_columns;
      const Multiplication<T> g = product_in({top, lesser(top + Crew::tile_rows, r.bottom), left,
                                              lesser(left + Crew::tile_columns, r.right)});
      if (g.rows > g.diagonal) Crew::multiply_tile(g);
    });
  }
}

/// Brings the fully summed rows, and columns from `left`, up to date with the pivots [first, end).
template <class Crew, class Share, class T>
CARYA_KERNEL void update_summed(Share& share, const Elimination<T>& front, int first, int end,
                                int left) {
  update<Crew>(share, front, first, end, {end, front.order, left, front.summed},
               {end, front.is_lu ? front.summed : end, front.summed, front.order});
}

/// The pivots before `done` are taken, and the columns from `untried` have failed in this pass.
struct Progress {
  int done, untried;
};

}  // namespace carya::backend
