// LDLT of a front with 1 x 1 and 2 x 2 threshold pivots. Within a panel it is left-looking, so that
// any two fully summed columns can be tried without disturbing the front.
#pragma once

#include "common/fronts/elimination.hpp"

namespace carya::backend {

/// The pivot [a b'; b c], where b' is b or its conjugate, scaled so that nothing overflows.
template <class T>
struct DoublePivot {
  CARYA_SHARED DoublePivot(T first, T below, T second, bool hermitian)
      : size(greater(magnitude(below), greater(magnitude(first), magnitude(second)))),
        a(first * (1 / size)),
        b(below * (1 / size)),
        c(second * (1 / size)),
        above(conj_if(hermitian, b)),
        determinant(a * c - b * above) {
    if (hermitian) determinant = from_real<T>(real(determinant));
  }

  /// Whether the determinant kept its digits, and the multipliers stay below 1 / threshold for
  /// columns whose other entries are at most these.
  [[nodiscard]] CARYA_SHARED bool is_stable(Real<T> first_most, Real<T> second_most,
                                            Real<T> threshold) const {
    const Real<T> room = magnitude(determinant) * size;
    return 2 * magnitude(determinant) > greater(magnitude(a * c), magnitude(b * above)) &&
           threshold * (magnitude(c) * first_most + magnitude(b) * second_most) <= room &&
           threshold * (magnitude(b) * first_most + magnitude(a) * second_most) <= room;
  }

  /// The inverse is this times [c -b'; -b a].
  [[nodiscard]] CARYA_SHARED T inverse_scale() const { return reciprocal(determinant * size); }

  Real<T> size;
  T a, b, c, above, determinant;
};

/// Variable i's part of the pivot that it has with its neighbour at i + partner.
template <class T>
CARYA_SHARED PivotPart<T> double_pivot(const Dense<T>& front, int i, int partner, bool hermitian) {
  const int p = lesser(i, i + partner);
  const DoublePivot<T> d(front(p, p), conj_if(hermitian, front(p, p + 1)), front(p + 1, p + 1),
                         hermitian);
  Real<T> larger = 1;
  if (hermitian || !is_complex<T>) {
    const Real<T> mean = real(d.a + d.c) / 2;
    const Real<T> half_gap = real(d.a - d.c) / 2;
    larger = mean + std::copysign(std::sqrt(half_gap * half_gap + real(d.b * d.above)), mean);
  }
  const T scale = d.inverse_scale();
  if (partner > 0) return {from_real<T>(larger * d.size), d.c * scale, -(d.b * scale)};
  return {d.determinant * (d.size / larger), d.a * scale, T{}};
}

template <class Crew, class Share, class T>
class Ldlt : Elimination<T> {
  using R = Real<T>;
  using Elimination<T>::a, Elimination<T>::order, Elimination<T>::summed,
      Elimination<T>::is_hermitian;

 public:
  /// coupling[i] becomes 0 for a 1 x 1 pivot, and the way to its partner, 1 or -1, for a 2 x 2 one.
  CARYA_KERNEL Ldlt(const Elimination<T>& front, Share& share, int* coupling)
      : Elimination<T>(front),
        share_(share),
        coupling_(coupling),
        w_(Crew::near_memory(2 * order, &a(0, order))),
        v_(w_ + order) {}

  /// Returns the number of pivots. It goes round the columns until all that remain have failed.
  CARYA_KERNEL int run() {
    for (int j = 0, failures = 0; failures < summed - done_;
         j = j + 1 < summed ? greater(j + 1, done_) : done_) {
      failures = try_column(j) ? 0 : failures + 1;
      if (done_ - panel_ >= panel_width(order)) end_panel();
    }
    end_panel();
    update<Crew>(share_, a, 0, done_, {summed, order, summed, order}, true);
    return done_;
  }

 private:
  /// Below this share of its column, a 1 x 1 pivot gives way to a stable 2 x 2 one.
  static constexpr R single_preference = 0.1;

  CARYA_KERNEL void end_panel() {
    update<Crew>(share_, a, panel_, done_, {done_, order, done_, summed}, true);
    panel_ = done_;
  }

  /// Column j as it would be after the panel's pivots.
  CARYA_KERNEL void load(T* to, int j) const {
    const Dense<T> front = a;
    const int top = done_;
    assign<Crew>(Dense<T>{to + j, 0}, order - j, 1, [=](int i, int) { return front(j + i, j); });
    if (j > top)
      Crew::each(j - top, [&](int i) { to[top + i] = conj_if(is_hermitian, front(j, top + i)); });
    if (top > panel_)
      Crew::subtract_product(
          {a.from(top, panel_), order - top, top - panel_, &a(panel_, j), to + top});
  }

  [[nodiscard]] CARYA_KERNEL T diagonal(const T* column, int j) const {
    return is_hermitian ? from_real<T>(real(column[j])) : column[j];
  }

  [[nodiscard]] CARYA_KERNEL R largest(const T* column, int skip, int other_skip) const {
    return Crew::largest(column + done_, order - done_, skip - done_, other_skip - done_);
  }

  [[nodiscard]] CARYA_KERNEL bool is_single(const T* column, int j, R others, R share) const {
    const R size = magnitude(diagonal(column, j));
    return size > this->zero && size >= share * others && size < HUGE_VAL;
  }

  CARYA_KERNEL bool try_column(int j) {
    load(w_, j);
    const R others = largest(w_, j, j);
    if (others <= this->zero && magnitude(diagonal(w_, j)) <= this->zero)
      return take_single(w_, j, T{});
    if (is_single(w_, j, others, greater(single_preference, this->threshold)))
      return take_single(w_, j, diagonal(w_, j));
    const int r =
        summed - done_ > 1 ? done_ + Crew::locate(w_ + done_, summed - done_, j - done_, -1) : j;
    const bool has_partner = r != j && magnitude(w_[r]) > this->zero;
    if (has_partner) {
      load(v_, r);
      const DoublePivot<T> pivot(diagonal(w_, j), w_[r], diagonal(v_, r), is_hermitian);
      if (pivot.is_stable(largest(w_, j, r), largest(v_, j, r), this->threshold))
        return take_double(j, r, pivot);
    }
    if (has_partner && is_single(v_, r, largest(v_, r, r), single_preference))
      return take_single(v_, r, diagonal(v_, r));
    return is_single(w_, j, others, this->threshold) && take_single(w_, j, diagonal(w_, j));
  }

  /// A pivot of 0 drops the column.
  CARYA_KERNEL bool take_single(const T* column, int j, T pivot) {
    const int p = done_++;
    swap_variables(p, j);
    const T inverse = single_pivot(pivot).inverse;
    const Dense<T> front = a;
    Crew::move(
        order - p - 1, [=](int k) { return column[p + 1 + k]; },
        [=, hermitian = is_hermitian](int k, T value) {
          front(p + 1 + k, p) = value * inverse;
          front(p, p + 1 + k) = conj_if(hermitian, value);
        });
    Crew::once([&] {
      a(p, p) = pivot;
      coupling_[p] = 0;
    });
    return true;
  }

  CARYA_KERNEL bool take_double(int j, int r, const DoublePivot<T>& pivot) {
    const int p = done_;
    done_ += 2;
    swap_variables(p, j);
    swap_variables(p + 1, r == p ? j : r);
    const T scale = pivot.inverse_scale();
    const Dense<T> front = a;
    Crew::move(
        order - done_, [w = w_ + done_, v = v_ + done_](int k) { return Pair<T>{w[k], v[k]}; },
        [=, hermitian = is_hermitian](int k, Pair<T> row) {
          const int i = p + 2 + k;
          front(i, p) = (row.first * pivot.c - row.second * pivot.b) * scale;
          front(i, p + 1) = (row.second * pivot.a - row.first * pivot.above) * scale;
          front(p, i) = conj_if(hermitian, row.first);
          front(p + 1, i) = conj_if(hermitian, row.second);
        });
    Crew::once([&] {
      a(p, p) = diagonal(w_, p);
      a(p, p + 1) = conj_if(is_hermitian, w_[p + 1]);
      a(p + 1, p) = T{};
      a(p + 1, p + 1) = diagonal(v_, p + 1);
      coupling_[p] = 1;
      coupling_[p + 1] = -1;
    });
    return true;
  }

  /// Exchanges variables p <= q in the lower triangle, in the rows of U so far, and in both
  /// columns.
  CARYA_KERNEL void swap_variables(int p, int q) const {
    if (p == q) return;
    swap_vectors<Crew>(&a(p, 0), &a(q, 0), a.leading, p);
    swap_vectors<Crew>(&a(0, p), &a(0, q), 1, p);
    swap_vectors<Crew>(&a(q + 1, p), &a(q + 1, q), 1, order - q - 1);
    Crew::each(q - p, [&](int k) {
      const int i = p + 1 + k;
      const T kept = a(i, p);
      a(i, p) = conj_if(is_hermitian, i < q ? a(q, i) : kept);
      if (i < q) {
        a(q, i) = conj_if(is_hermitian, kept);
        return;
      }
      exchange(a(p, p), a(q, q));
      exchange(w_[p], w_[q]);
      exchange(v_[p], v_[q]);
      exchange(this->row_from[p], this->row_from[q]);
    });
  }

  Share& share_;
  int* coupling_;
  T* w_;
  T* v_;
  int done_ = 0;
  int panel_ = 0;  ///< The first pivot whose update the summed columns still lack.
};

}  // namespace carya::backend
