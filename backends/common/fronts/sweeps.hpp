// One front's part of each sweep of LU, LDLT and QR. A sweep is called as sweep(share, f, slot).
#pragma once

#include "common/fronts/qr.hpp"
#include "common/fronts/square.hpp"
#include "common/fronts/trapezoid.hpp"

namespace carya::backend {

template <class Crew, class T, template <class, class, class> class Front>
struct FactorSweep : Factoring<T> {
  template <class Share>
  CARYA_KERNEL void operator()(Share& share, int f, T* slot) const {
    Front<Crew, Share, T>(*this, share, f).factor(slot);
  }
};

/// A sweep reads `from` and writes `to`, which starts as zeros. Between the two sweeps of a solve,
/// a pivot's entry is kept under the name that the second sweep knows it by.
template <class T>
struct Solving : Forest<T> {
  bool is_transposed;
  int count;
  Dense<T> from, to;
  T* vectors;
  int first_column = 0;
  int all_columns = count;

  /// The same sweep for up to `most` of the right-hand sides.
  [[nodiscard]] CARYA_KERNEL Solving columns(int first, int most) const {
    return {*this,
            is_transposed,
            lesser(most, count - first),
            from.from(0, first),
            to.from(0, first),
            vectors,
            first,
            count};
  }

  /// A front's own rows of the right-hand sides.
  [[nodiscard]] CARYA_KERNEL Dense<T> block(const Record<T>& r) const {
    return Dense<T>{vectors + r.vector * all_columns, r.vector_rows()}.from(0, first_column);
  }

  /// The same, or the crew's near memory if no other crew will help.
  template <class Crew>
  [[nodiscard]] CARYA_KERNEL Dense<T> near_block(const Record<T>& r) const {
    T* const near = Crew::near_memory(Index{r.order} * count, nullptr);
    const bool is_alone = r.pivots <= Crew::wide && r.order - r.pivots <= Crew::own_rows;
    return near != nullptr && is_alone ? Dense<T>{near, r.order} : block(r);
  }
};

/// Going up: solves with L, or U^T, and then with D. Parents pull their children's updates.
template <class Crew, class T>
struct ForwardSweep : Solving<T> {
  template <class Share>
  CARYA_KERNEL void operator()(Share& share, int f, T* /*slot*/) const {
    const Tree& plan = this->tree;
    const Record<T> r = this->records[f];
    const Side<T> side = r.side(this->is_transposed);
    const Dense<T> t = this->template near_block<Crew>(r);
    const int first_pivot = plan.pivot_start[f];
    const int own = plan.pivots(f);
    const int summed = r.summed;
    Crew::each(r.order, this->count, [&](int i, int k) {
      t(i, k) = i < summed && side.from[i] < own ? this->from(first_pivot + side.from[i], k) : T{};
    });
    for (int c = plan.child_start[f]; c < plan.child_start[f + 1]; ++c) {
      const Record<T>& child = this->records[plan.child[c]];
      const ChildPlaces place(plan, plan.child[c], child, own, summed);
      const int first = child.summed - child.delayed;
      const Dense<T> update = this->block(child).from(first, 0);
      Crew::each(child.order - first, this->count, [&](int i, int k) {
        const int assembled = place(i);
        t(assembled < summed ? side.place[assembled] : assembled, k) += update(i, k);
      });
    }
    Trapezoid<Crew, T>{{side.panel, r.order}, r.pivots, t, this->count, false}.forward(share);

    const int* const name = r.side(!this->is_transposed || this->method == CARYA_QR).name;
    const T* const below = r.inverse + r.pivots;
    Crew::each(r.pivots, this->count, [&](int i, int k) {
      T value = r.inverse[i] * t(i, k);
      if (!(below[i] == T{})) value += conj_if(this->is_hermitian, below[i]) * t(i + 1, k);
      if (i > 0 && !(below[i - 1] == T{})) value += below[i - 1] * t(i - 1, k);
      this->to(name[i], k) = value;
    });
    const Dense<T> kept = this->block(r);
    if (t.data != kept.data)
      assign<Crew>(kept.from(r.pivots, 0), r.order - r.pivots, this->count, t.from(r.pivots, 0));
  }
};

/// Going down: solves with U, or L^T. For QR it solves with D first.
template <class Crew, class T>
struct BackwardSweep : Solving<T> {
  template <class Share>
  CARYA_KERNEL void operator()(Share& share, int f, T* /*slot*/) const {
    const Record<T> r = this->records[f];
    const Side<T> side = r.side(!this->is_transposed);
    const Dense<T> t = this->template near_block<Crew>(r);
    const int* const update_row = this->tree.update_row + this->tree.update_start[f];
    Crew::each(r.order, this->count, [&](int i, int k) {
      if (i >= r.pivots) {
        t(i, k) = this->to(i < r.summed ? side.name[i] : update_row[i - r.summed], k);
      } else {
        const T value = this->from(side.name[i], k);
        t(i, k) = this->method == CARYA_QR ? r.inverse[i] * value : value;
      }
    });
    Trapezoid<Crew, T>{{side.panel, r.order}, r.pivots, t, this->count, this->is_hermitian}
        .backward(share);
    Crew::each(r.pivots, this->count, [&](int i, int k) { this->to(side.name[i], k) = t(i, k); });
  }
};

/// Going up it applies Q^H, in place in `from`; transposed, going down, conj(Q), in place in `to`.
/// Fronts that may run together have no row in common.
template <class Crew, class T>
struct ReflectorSweep : Solving<T> {
  template <class Share>
  CARYA_KERNEL void operator()(Share& /*share*/, int f, T* /*slot*/) const {
    const Record<T>& r = this->records[f];
    const bool down = this->is_transposed;
    const Dense<T> x = down ? this->to : this->from;
    const Dense<T> t = this->block(r);
    Crew::each(r.height, this->count, [&](int i, int k) {
      t(i, k) = conj_if(
          down, down && i < r.pivots ? this->from(r.columns.name[i], k) : x(r.rows.name[i], k));
    });
    const int first = this->block_start[f];
    const int panels = this->block_start[f + 1] - first;
    for (int b = 0; b < panels; ++b)
      reflect(this->blocks[first + (down ? panels - 1 - b : b)], t, t.from(r.height, 0));
    Crew::each(r.height, this->count, [&](int i, int k) {
      (!down && i < r.pivots ? this->to(r.columns.name[i], k) : x(r.rows.name[i], k)) =
          conj_if(down, t(i, k));
    });
  }

 private:
  /// t -= V T^H V^H t, or with T if transposed. w is scratch.
  CARYA_KERNEL void reflect(const Reflectors<T> block, Dense<T> t, Dense<T> w) const {
    if (block.count == 0) return;
    const Dense<T> z = w.from(block.count, 0);
    const Dense<T> triangle = block.triangle();
    T* const rows = &t(block.first_row, 0);
    Crew::each(block.count, this->count, [&](int i, int k) { w(i, k) = T{}; });
    Crew::subtract_transposed(
        {block.vectors(), block.height, block.count, w.data, rows, t.leading, this->count, true});
    Crew::each(block.count, this->count, [&](int i, int k) {
      T sum{};
      for (int j = this->is_transposed ? i : 0; j < (this->is_transposed ? block.count : i + 1);
           ++j) {
        sum =
            multiply_add(this->is_transposed ? triangle(i, j) : conj(triangle(j, i)), w(j, k), sum);
      }
      z(i, k) = -sum;
    });
    Crew::subtract_product(
        {block.vectors(), block.height, block.count, z.data, rows, t.leading, this->count});
  }
};

}  // namespace carya::backend
