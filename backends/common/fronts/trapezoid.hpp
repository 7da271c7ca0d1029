// Triangular solves with one front's panel of a factor.
#pragma once

#include "common/fronts/panel.hpp"

namespace carya::backend {

/// A panel of `pivots` columns, and the block t of its rows of `count` right-hand sides.
/// The diagonal is 1 unless `inverse_diagonal` is given.
template <class Crew, class T>
struct Trapezoid {
  BlockedPanel<Crew::wide, T> l;
  int pivots;
  Dense<T> t;
  int count;
  bool conjugate;  ///< Whether the backward solve is with L^H or L^T.
  const Real<T>* inverse_diagonal = nullptr;

  /// Solves for the pivots' rows, and subtracts their effect from the others.
  template <class Share>
  CARYA_KERNEL void forward(Share& share) const {
    for (int first = 0; first < pivots; first += wide) {
      const int end = lesser(pivots, first + wide);
      const int near = near_rows(end);
      for (int j = first; j < end; j += Crew::narrow) {
        const int stop = lesser(end, j + Crew::narrow);
        Crew::solve_lower(rectangle(j, stop, j, stop));
        if (stop < near) Crew::subtract_product(rectangle(stop, near, j, stop));
      }
      share_runs(share, near, l.rows, Crew::solve_rows, [*this, first, end](int top, int bottom) {
        Crew::subtract_product(rectangle(top, bottom, first, end));
      });
    }
  }

  /// Solves with the transpose for the pivots' rows, given the others.
  template <class Share>
  CARYA_KERNEL void backward(Share& share) const {
    const int last = (pivots - 1) / wide * wide;
    int bottom = near_rows(pivots);
    if (bottom < l.rows) subtract_rows(share, bottom, l.rows, pivots);
    for (int first = last; first >= 0 && pivots > 0; bottom = first, first -= wide) {
      const int end = lesser(pivots, first + wide);
      for (int j = (end - 1) / Crew::narrow * Crew::narrow; j >= first; j -= Crew::narrow) {
        const int stop = lesser(end, j + Crew::narrow);
        if (stop < bottom) Crew::subtract_transposed(rectangle(stop, bottom, j, stop));
        Crew::solve_transposed(rectangle(j, stop, j, stop));
      }
      if (first > 0) subtract_rows(share, first, bottom, first);
    }
  }

 private:
  /// Beside a block this wide, other crews may help.
  static constexpr int wide = Crew::wide;

  /// Subtracts the effect of the rows [top, bottom) from the first `columns` pivots.
  template <class Share>
  CARYA_KERNEL void subtract_rows(Share& share, int top, int bottom, int columns) const {
    constexpr int unit = 8;
    const auto subtract = [*this, top, bottom](int first, int end) {
      l.for_blocks(first, end, [&](int left, int right) {
        for (int i = top; i < bottom; i += Crew::cached_rows)
          Crew::subtract_transposed(
              rectangle(i, lesser(bottom, i + Crew::cached_rows), left, right));
      });
    };
    share_columns<Crew>(share, bottom - top, columns, subtract, unit);
  }

  /// The end of the rows that the front's own crew handles with the block that ends at `end`.
  [[nodiscard]] CARYA_KERNEL int near_rows(int end) const {
    return l.rows - end <= Crew::own_rows ? l.rows : end;
  }

  [[nodiscard]] CARYA_KERNEL Product<T> rectangle(int top, int bottom, int left, int right) const {
    return {l.from(top, left),
            bottom - top,
            right - left,
            &t(left, 0),
            &t(top, 0),
            t.leading,
            count,
            conjugate,
            inverse_diagonal == nullptr ? nullptr : inverse_diagonal + left};
  }
};

}  // namespace carya::backend
