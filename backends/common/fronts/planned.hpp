// Takes the pivots of a large front just as the analysis planned them, a block at a time, and tests
// them afterwards. With no search in long columns, other crews can share nearly all of the work.
#pragma once

#include "common/fronts/elimination.hpp"

namespace carya::backend {

/// A block of pivots, and the strips of rows below it and, for LU, of columns beside it. The
/// front's spare columns keep what these were, in case a pivot fails.
template <class Crew, class T>
class PlannedBlock {
  static constexpr int width = planned_width;
  static constexpr int strip = sizeof(T) > 8 ? 64 : 128;

  /// A triangle, the two diagonals of D^-1, and a strip that is padded for transposing.
  static constexpr int near_size = (width + 2 + strip + 1) * width;
  using Near = typename Crew::template Near<near_size>;

 public:
  static CARYA_KERNEL bool has_room() { return Near::exists(); }

  /// `passed` is scratch that all crews can reach.
  CARYA_KERNEL PlannedBlock(const Elimination<T>& front, int first, int* passed)
      : front_(front), first_(first), passed_(passed) {}

  /// Returns how many of the columns up to `end` became pivots, and whether none failed.
  template <class Share>
  CARYA_KERNEL Pair<int> take(Share& share, int end) {
    const bool is_whole = factor_diagonal(lesser(width, end - first_), end - first_ <= width);
    if (size_ == 0) return {0, 0};
    const int strips = ceil_div(rows() - size_, strip);
    share(front_.is_lu ? 2 * strips : strips, [*this, strips](int item) {
      solve_strip(size_ + item % strips * strip, item >= strips);
    });
    const int passed = *passed_;
    if (passed < size_) restore(share, passed);
    update_summed<Crew>(share, front_, first_, first_ + passed, first_ + passed);
    return {passed, is_whole && passed == size_ ? 1 : 0};
  }

 private:
  [[nodiscard]] CARYA_KERNEL int rows() const { return front_.order - first_; }
  [[nodiscard]] CARYA_KERNEL Dense<T> corner() const { return front_.a.from(first_, first_); }

  /// The block's columns as they were, or its rows, transposed.
  [[nodiscard]] CARYA_KERNEL Dense<T> kept(bool of_rows) const {
    return front_.a.from(0, front_.order + (of_rows ? width : 0));
  }

  [[nodiscard]] CARYA_KERNEL int partner(int j) const {
    return static_cast<int>(pairs_ >> j & 1U) - static_cast<int>(pairs_ << 1U >> j & 1U);
  }

  /// Entry (p, j) of D U, while the columns of d are those of L D.
  [[nodiscard]] CARYA_KERNEL T upper(Dense<T> d, int p, int j) const {
    return front_.is_lu ? d(p, j) : conj_if(front_.is_hermitian, d(j, p));
  }

  CARYA_KERNEL void invert_pivots(Dense<T> from, Dense<T> inverse) const {
    Crew::each(size_, [&](int j) {
      const PivotPart<T> part = pivot_part(from, j, partner(j), front_.is_hermitian);
      inverse(j, 0) = part.inverse;
      inverse(j, 1) = part.inverse_across;
    });
  }

  /// Entry (i, j) of L, from the columns w of L D.
  [[nodiscard]] CARYA_KERNEL T multiplier(Dense<T> w, Dense<T> inverse, int i, int j) const {
    return multiply_add(w(i, j + partner(j)), inverse(j, 1), w(i, j) * inverse(j, 0));
  }

  /// How many pivots a multiplier in column j lets pass.
  [[nodiscard]] CARYA_KERNEL int allowed_by(T multiplier, int j) const {
    const Real<T> threshold = partner(j) == 0 ? front_.single_threshold() : front_.threshold;
    return magnitude(multiplier) * threshold <= 1 ? size_ : lesser(j, j + partner(j));
  }

  /// Takes the next pivot out of the rest of d, unless it is too small.
  CARYA_KERNEL bool eliminate(Dense<T> d, int order) {
    constexpr Real<T> pairing = 0.64;  // Bunch and Kaufman's ratio.
    const int p = size_;
    const T pivot = front_.diagonal(d(p, p));
    const T below = front_.is_lu || p + 1 == order ? T{} : d(p + 1, p);
    if (magnitude(pivot) < pairing * magnitude(below) && magnitude(below) > front_.zero) {
      const DoublePivot<T> two(pivot, below, front_.diagonal(d(p + 1, p + 1)), front_.is_hermitian);
      if (two.keeps_digits()) {
        const T scale = two.inverse_scale();
        const int next = size_ += 2;
        pairs_ |= 1U << p;
        Crew::each(order - next, order - next, [&](int i, int j) {
          const Pair<T> l = two.multipliers({d(next + i, p), d(next + i, p + 1)}, scale);
          d(next + i, next + j) -=
              l.first * upper(d, p, next + j) + l.second * upper(d, p + 1, next + j);
        });
        return true;
      }
    }
    if (!(magnitude(pivot) > front_.zero && magnitude(pivot) < HUGE_VAL)) return false;
    const T inverse = reciprocal(pivot);
    const int next = ++size_;
    Crew::each(order - next, order - next, [&](int i, int j) {
      d(next + i, next + j) -= d(next + i, p) * inverse * upper(d, p, next + j);
    });
    return true;
  }

  /// Sets the size to the pivots that pass within the block, and returns whether none failed.
  CARYA_KERNEL bool factor_diagonal(int order, bool is_last) {
    Near near;
    const Dense<T> d{near.data(), width};
    const Dense<T> inverse = d.from(0, width);
    const Dense<T> a = corner();
    const Dense<T> old = kept(false);
    Crew::move(order, order, a, [=](int i, int j, T value) { d(i, j) = old(i, j) = value; });
    // The partner of the last column may be in the next block.
    const int least = front_.is_lu || is_last ? order : order - 1;
    while (size_ < least && eliminate(d, order)) {
    }
    if (!front_.is_lu) {
      Crew::each(size_, size_, [&](int i, int j) {
        if (i <= j) d(i, j) = i == j ? front_.diagonal(d(i, j)) : upper(d, i, j);
      });
    }
    invert_pivots(d, inverse);
    const auto factor_entry = [&](int i, int j) {
      if (i <= j) return d(i, j);
      return i == j + partner(j) ? T{} : multiplier(d, inverse, i, j);
    };
    size_ = lesser(size_, Crew::least(size_, size_, [&](int i, int j) {
                     return i > j ? allowed_by(factor_entry(i, j), j) : size_;
                   }));
    Crew::each(size_, size_, [&](int i, int j) {
      a(i, j) = factor_entry(i, j);
      if (i == 0 && !front_.is_lu) front_.coupling[first_ + j] = partner(j);
      if (i + j == 0) *passed_ = size_;
    });
    return size_ >= least;
  }

  /// Makes the rows of L from `top`, or those columns of D U.
  CARYA_KERNEL void solve_strip(int top, bool is_beside) const {
    Near near;
    const Dense<T> l{near.data(), width};
    const Dense<T> inverse = l.from(0, width);
    const Dense<T> w{&inverse(0, 2), strip + 1};
    const Dense<T> a = corner();
    const Dense<T> old = kept(is_beside).from(top, 0);
    const int height = lesser(strip, rows() - top);
    if (is_beside) {
      Crew::move(size_, height, a.from(0, top), [=](int j, int i, T value) { w(i, j) = value; });
    } else {
      assign<Crew>(w, height, size_, a.from(top, 0));
      invert_pivots(a, inverse);
    }
    assign<Crew>(old, height, size_, w);
    assign<Crew>(l, size_, size_, [&](int i, int j) {
      if (front_.is_lu && !is_beside) return conj(a(j, i) * inverse(j, 0));
      return conj_if(!front_.is_hermitian, a(i, j));
    });
    Crew::solve_right(w, height, l, size_);
    if (is_beside || !front_.is_lu) {
      assign<Crew>(a.from(0, top), size_, height,
                   [&](int j, int i) { return conj_if(front_.is_hermitian, w(i, j)); });
    }
    if (is_beside) return;
    const int passed = Crew::least(height, size_, [&](int i, int j) {
      return allowed_by(a(top + i, j) = multiplier(w, inverse, i, j), j);
    });
    if (passed < size_) Crew::once([&] { Crew::lower(*passed_, passed); });
  }

  /// Puts the block's rows and columns from `passed` back as they were.
  template <class Share>
  CARYA_KERNEL void restore(Share& share, int passed) const {
    share_runs(share, passed, rows(), strip, [*this, passed](int top, int bottom) {
      const Dense<T> a = corner();
      Crew::each(bottom - top, size_ - passed, [&](int i, int j) {
        a(top + i, passed + j) = kept(false)(top + i, passed + j);
        if (front_.is_lu && top + i >= size_)
          a(passed + j, top + i) = kept(true)(top + i, passed + j);
      });
    });
  }

  Elimination<T> front_;
  int first_;
  int* passed_;
  int size_ = 0;
  unsigned pairs_ = 0;  ///< A bit for the first column of each 2 x 2 pivot.
};

/// Takes blocks until a pivot fails or none is left to try.
template <class Crew, class Share, class T>
CARYA_KERNEL void take_planned(Share& share, const Elimination<T>& front, Progress& at,
                               int* scratch) {
  for (bool passes = true; passes && at.done < at.untried;) {
    const Pair<int> result = PlannedBlock<Crew, T>(front, at.done, scratch).take(share, at.untried);
    at.done += result.first;
    passes = result.second != 0;
  }
}

}  // namespace carya::backend
