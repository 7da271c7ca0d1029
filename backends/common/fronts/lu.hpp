// The search for LU's pivots: threshold partial pivoting, right-looking in a panel.
#pragma once

#include "common/fronts/elimination.hpp"

namespace carya::backend {

template <class Crew, class Share, class T>
class Lu : Elimination<T> {
  using Elimination<T>::a, Elimination<T>::order, Elimination<T>::summed;

 public:
  CARYA_KERNEL Lu(const Elimination<T>& front, Share& share, int done)
      : Elimination<T>(front), share_(share), done_(done) {}

  /// Tries up to `width` columns. Those that fail go behind the untried ones.
  CARYA_KERNEL Progress search(int untried, int width) {
    const int end = lesser(untried, done_ + width);
    factor_panel(end);
    const int failed = end - done_;
    for (int k = 0; k < lesser(failed, untried - end); ++k)
      swap_variables(done_ + k, untried - 1 - k);
    return {done_, untried - failed};
  }

 private:
  CARYA_KERNEL void factor_panel(int end) {
    const int first = done_;
    for (int untried = end; done_ < untried;) {
      const int row = pivot_row();
      if (row < 0) {
        swap_variables(done_, --untried);
        continue;
      }
      swap_rows(done_, row);
      const int p = done_++;
      const T inverse = reciprocal(a(p, p));
      T* const below = &a(done_, p);
      assign<Crew>(a.from(done_, p), order - done_, 1,
                   [=](int i, int) { return below[i] * inverse; });
      Crew::subtract_outer(a.from(done_, done_), order - done_, end - done_, below, &a(p, done_),
                           a.leading);
    }
    if (done_ == first) return;
    solve_rows(first, end);
    update_summed<Crew>(share_, *this, first, done_, end);
  }

  /// The pivot for the next column, or -1. The diagonal, which the analysis planned for, comes
  /// first.
  [[nodiscard]] CARYA_KERNEL int pivot_row() const {
    const T* const column = &a(done_, done_);
    const Real<T> most = Crew::largest(column, order - done_, -1, -1);
    const auto is_usable = [&](int i) {
      const Real<T> size = magnitude(column[i]);
      return size > this->zero && size >= this->threshold * most && most < HUGE_VAL;
    };
    if (is_usable(0)) return done_;
    const int best = Crew::locate(column, summed - done_, -1, -1);
    return is_usable(best) ? done_ + best : -1;
  }

  /// Makes the rows of U for the pivots from `first`, in the columns from `left`.
  CARYA_KERNEL void solve_rows(int first, int left) {
    share_runs(
        share_, left, order, Crew::tile_rows, [a = a, first, end = done_](int begin, int stop) {
          for (int top = first; top < end; top += Crew::narrow) {
            const int rows = lesser(Crew::narrow, end - top);
            if (Crew::narrow < panel_width(INT_MAX) && top > first) {
              Crew::template multiply<is_alone<Share>>({a.from(top, begin), a.from(top, first),
                                                        &a(first, begin), 1, a.leading, rows,
                                                        stop - begin, top - first});
            }
            Crew::solve_lower(
                {a.from(top, top), rows, rows, &a(top, begin), nullptr, a.leading, stop - begin});
          }
        });
  }

  CARYA_KERNEL void swap_rows(int p, int q) const {
    if (p == q) return;
    swap_vectors<Crew>(&a(p, 0), &a(q, 0), a.leading, order);
    Crew::once([&] { exchange(this->row_from[p], this->row_from[q]); });
  }

  /// Rows move with their columns, which keeps the large entries on the diagonal.
  CARYA_KERNEL void swap_variables(int p, int q) const {
    if (p == q) return;
    swap_rows(p, q);
    swap_vectors<Crew>(&a(0, p), &a(0, q), 1, order);
    Crew::once([&] { exchange(this->column_from[p], this->column_from[q]); });
  }

  Share& share_;
  int done_;
};

}  // namespace carya::backend
