// The search for LDLT's 1 x 1 and 2 x 2 threshold pivots. Within a panel it is left-looking, so
// that any two fully summed columns can be tried without disturbing the front.
#pragma once

#include "common/fronts/elimination.hpp"

namespace carya::backend {

template <class Crew, class Share, class T>
class Ldlt : Elimination<T> {
  using R = Real<T>;
  using Elimination<T>::a, Elimination<T>::order, Elimination<T>::summed,
      Elimination<T>::is_hermitian;

 public:
  /// `columns` has room for two.
  CARYA_KERNEL Ldlt(const Elimination<T>& front, Share& share, int done, T* columns)
      : Elimination<T>(front),
        share_(share),
        w_(columns),
        v_(w_ + order),
        done_(done),
        panel_(done) {}

  /// Tries columns until it has `width` pivots. Those that fail go behind the untried ones.
  CARYA_KERNEL Progress search(int untried, int width) {
    while (done_ < untried && done_ - panel_ < width) {
      if (!try_column(done_)) swap_variables(done_, --untried);
    }
    update_summed<Crew>(share_, *this, panel_, done_, done_);
    return {done_, untried};
  }

 private:
  /// Column j as it would be after the panel's pivots.
  CARYA_KERNEL void load(T* to, int j) const {
    const int top = done_;
    assign<Crew>(Dense<T>{to + j, 0}, order - j, 1, a.from(j, j));
    if (j > top)
      Crew::each(j - top, [&](int i) { to[top + i] = conj_if(is_hermitian, a(j, top + i)); });
    if (top > panel_)
      Crew::subtract_product(
          {a.from(top, panel_), order - top, top - panel_, &a(panel_, j), to + top});
  }

  [[nodiscard]] CARYA_KERNEL T diagonal(const T* column, int j) const {
    return Elimination<T>::diagonal(column[j]);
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
    if (is_single(w_, j, others, this->single_threshold()))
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
      this->coupling[p] = 0;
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
          const Pair<T> l = pivot.multipliers(row, scale);
          front(i, p) = l.first;
          front(i, p + 1) = l.second;
          front(p, i) = conj_if(hermitian, row.first);
          front(p + 1, i) = conj_if(hermitian, row.second);
        });
    Crew::once([&] {
      a(p, p) = diagonal(w_, p);
      a(p, p + 1) = conj_if(is_hermitian, w_[p + 1]);
      a(p + 1, p) = T{};
      a(p + 1, p + 1) = diagonal(v_, p + 1);
      this->coupling[p] = 1;
      this->coupling[p + 1] = -1;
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
  T* w_;
  T* v_;
  int done_;
  int panel_;  ///< The first pivot whose update the summed columns still lack.
};

}  // namespace carya::backend
