// One panel of a QR front: its reflectors, and their effect on the columns to its right.
#pragma once

#include <limits>

#include "common/fronts/record.hpp"

namespace carya::backend {

/// A QR front is stored transposed, so that its rows, and those of R, are contiguous.
template <class T>
struct Staircase {
  Dense<T> transposed;
  int order, height;
  int own;           ///< The first columns are the pivots.
  const int* stair;  ///< The rows that can be nonzero in each column.
  int* lead;
  Real<T> zero;
};

template <class Crew, class T>
class Panel {
  using R = Real<T>;

  /// In a scaled matrix, far below rounding, and with a square that does not underflow.
  static constexpr R negligible =
      std::numeric_limits<R>::epsilon() * std::numeric_limits<R>::epsilon();

 public:
  /// `block` has its room and first row set, and no reflectors yet.
  CARYA_KERNEL Panel(const Staircase<T>& front, int left, Reflectors<T>& block)
      : front_(front),
        left_(left),
        block_(block),
        corner_(front.transposed.from(left, block.first_row)),
        dots_(Crew::near_memory(block.width, &front.transposed(0, front.height))) {
    T* const near = Crew::near_memory(block.size() + block.width, nullptr);
    Reflectors<T> copy = block;
    if (near != nullptr) copy.v = near + block.width;
    v_ = copy.vectors();
    t_ = copy.triangle();
  }

  /// Works on a copy, whose columns become the reflectors. Multiplies `phase` by their
  /// determinants.
  CARYA_KERNEL void factor(T& phase) {
    const Dense<T> v = v_;
    const Dense<T> corner = corner_;
    Crew::move(block_.width, block_.height, corner, [=](int j, int i, T value) {
      v(i, j) = value;
      corner(j, i) = T{};
    });
    for (int j = 0; j < block_.width; ++j) reduce(j, phase);
    if (v.data != block_.v)
      Crew::each(static_cast<int>(block_.size()), [v, to = block_.v](int e) { to[e] = v.data[e]; });
  }

  /// With F the front, F -= V T^H V^H F.
  template <class Share>
  CARYA_KERNEL void apply(Share& share) const {
    const int count = block_.count;
    const int height = block_.height;
    const Dense<T> rows = front_.transposed.from(0, block_.first_row);
    const Dense<T> w = front_.transposed.from(0, front_.height);
    if (count == 0) return;
    share_runs(share, left_ + block_.width, front_.order, Crew::reflected_columns,
               [=, v = block_.vectors(), t = block_.triangle()](int first, int end) {
                 const Dense<T> g = rows.from(first, 0);
                 const Dense<T> gv = w.from(first, 0);
                 const Dense<T> gvt = w.from(first, count);
                 Crew::template multiply<is_alone<Share>>(
                     {gv, g, v.data, 1, v.leading, end - first, count, height, true, true});
                 Crew::template multiply<is_alone<Share>>(
                     {gvt, gv, t.data, 1, t.leading, end - first, count, count, true, true});
                 Crew::template multiply<is_alone<Share>>(
                     {g, gvt, v.data, v.leading, 1, end - first, height, count});
               });
  }

 private:
  /// A pivot column that is too small depends on those before it, and gets no row of R.
  CARYA_KERNEL void reduce(int j, T& phase) {
    const int top = block_.count;
    const int length = front_.stair[left_ + j] - block_.first_row - top;
    T* const x = &v_(top, j);
    R norm = 0;
    if (length > 0) {
      // One pass gives the norm, the products with the later columns, and the new column of T.
      Crew::each(block_.width, [&](int c) { dots_[c] = T{}; });
      Crew::subtract_transposed(
          {v_.from(top + 1, 0), length - 1, block_.width, dots_, x + 1, 0, 1, true});
      norm = std::sqrt(real(x[0] * conj(x[0])) - real(dots_[j]));
    }
    Crew::each(top, [&](int i) { corner_(j, i) = v_(i, j); });
    if (!(norm > (left_ + j < front_.own ? greater(front_.zero, negligible) : negligible))) return;

    // H = I - tau v v^H with v = (1, x(1..) / (x(0) - beta)) takes x to beta e1 under H^H.
    const T alpha = x[0];
    const R beta = -std::copysign(norm, real(alpha));
    const T tau = (from_real<T>(beta) - alpha) * (1 / beta);
    const T shrink = reciprocal(alpha - from_real<T>(beta));
    phase = is_complex<T> ? -(phase * tau * reciprocal(conj(tau))) : -phase;
    // From here dots_[c] is conj(column c) . v.
    Crew::each(block_.width, [&](int c) { dots_[c] = conj(v_(top, c)) - dots_[c] * shrink; });
    Crew::each(block_.width, [&](int c) {
      if (c > j) dots_[c] = conj(dots_[c] * tau);
      T sum{};
      for (int k = c; k < top; ++k) sum = multiply_add(t_(c, k), dots_[k], sum);
      t_(c, top) = c == top ? tau : -(sum * tau);
      if (c > 0) return;
      corner_(j, top) = from_real<T>(beta);
      front_.lead[block_.first_row + top] = left_ + j;
    });
    T* const reflector = &v_(0, top);
    const T* const column = &v_(0, j);
    assign<Crew>(v_.from(0, top), block_.height, 1, [=](int i, int) {
      return i > top ? column[i] * shrink : from_real<T>(i == top ? 1 : 0);
    });
    Crew::subtract_outer(v_.from(top, j + 1), length, block_.width - j - 1, reflector + top,
                         dots_ + j + 1, 1);
    ++block_.count;
  }

  const Staircase<T>& front_;
  int left_;
  Reflectors<T>& block_;
  Dense<T> corner_;
  T* dots_;
  Dense<T> v_{};
  Dense<T> t_{};
};

}  // namespace carya::backend
