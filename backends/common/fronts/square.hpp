// A square front of LU or LDLT: assembly, and the storing of its factors.
#pragma once

#include "common/fronts/ldlt.hpp"
#include "common/fronts/lu.hpp"

namespace carya::backend {

template <class Crew, class Share, class T>
class SquareFront {
 public:
  CARYA_KERNEL SquareFront(const Factoring<T>& sweep, Share& share, int f)
      : sweep_(sweep),
        tree_(sweep.tree),
        share_(share),
        claims_(sweep, f),
        f_(f),
        own_(tree_.pivots(f)),
        is_lu_(sweep.method == CARYA_LU) {}

  CARYA_KERNEL void factor(T* slot) {
    if (!claims_.inherits_failure() && make_room(slot)) {
      assemble();
      const Elimination<T> front{{r_.work, r_.order}, r_.order,           r_.summed,
                                 r_.rows.from,        r_.columns.from,    sweep_.threshold,
                                 sweep_.zero,         sweep_.is_hermitian};
      r_.pivots = is_lu_ ? Lu<Crew, Share, T>(front, share_).run()
                         : Ldlt<Crew, Share, T>(front, share_, coupling_).run();
      r_.delayed = r_.summed - r_.pivots;
      store();
      if constexpr (Crew::is_one_thread)
        Crew::discard(r_.work, Index{r_.order} * r_.pivots, r_.pivots);
    }
    claims_.publish(r_);
  }

 private:
  struct Sum {
    T* to;
    T value;
  };

  CARYA_KERNEL bool make_room(T* slot) {
    r_.summed = own_ + static_cast<int>(Crew::once([&] {
                  Index delayed = 0;
                  for (int c = tree_.child_start[f_]; c < tree_.child_start[f_ + 1]; ++c) {
                    Record<T>& child = sweep_.records[tree_.child[c]];
                    child.delayed_at = own_ + static_cast<int>(delayed);
                    delayed += child.delayed;
                  }
                  return delayed;
                }));
    const Index s = r_.summed;
    r_.order = r_.summed + tree_.updates(f_);
    r_.work_size = square_work_size(r_.order);
    r_.work = claims_.work(slot, r_.work_size);
    int* const lists = claims_.indices((is_lu_ ? 6 : 4) * s);
    if (claims_.failed()) return false;
    r_.rows = {nullptr, lists, lists + s, lists + 2 * s};
    r_.columns = is_lu_ ? Side<T>{nullptr, lists + 3 * s, lists + 4 * s, lists + 5 * s} : r_.rows;
    coupling_ = lists + 3 * s;
    return true;
  }

  CARYA_KERNEL void assemble() {
    const Dense<T> a{r_.work, r_.order};
    clear<Crew>(share_, a, r_.order);
    Crew::each(r_.summed, [&](int i) { r_.rows.from[i] = r_.columns.from[i] = i; });
    Crew::each(own_, [&](int i) {
      const int row = tree_.pivot_start[f_] + i;
      for (int e = tree_.entry_start[row + 1] - 1;
           e >= tree_.entry_start[row] && tree_.entry_row[e] >= 0; --e) {
        const int j =
            tree_.entry_row[e] < own_ ? tree_.entry_row[e] : tree_.entry_row[e] + r_.summed - own_;
        a(j, i) = sweep_.values[tree_.mirror[e]];
        if (is_lu_) a(i, j) = sweep_.values[e];
      }
    });
    for (int c = tree_.child_start[f_]; c < tree_.child_start[f_ + 1]; ++c) {
      if constexpr (Crew::is_one_thread) {
        const Record<T>& child = sweep_.records[tree_.child[c]];
        child.delayed == 0 ? add_columns(tree_.child[c]) : add_child(tree_.child[c]);
        Crew::discard(child.work, child.work_size, child.pivots);
      } else {
        add_child(tree_.child[c]);
      }
    }
  }

  /// Without delayed pivots the rows keep their order, so one thread can add whole columns.
  void add_columns(int c) {
    const Record<T>& child = sweep_.records[c];
    const std::span<const int> place = tree_.parent_rows(c);
    const auto order = static_cast<int>(place.size());
    const auto pivots = static_cast<int>(std::ranges::lower_bound(place, own_) - place.begin());
    const int shift = r_.summed - own_;
    share_runs(share_, 0, order, columns_per_run(order), [&](int first, int end) {
      for (int j = first; j < end; ++j) {
        const T* __restrict const from =
            child.work + (child.pivots + j) * Index{child.order} + child.pivots;
        T* __restrict const to = r_.work + (place[j] + (j < pivots ? 0 : shift)) * Index{r_.order};
        int i = is_lu_ ? 0 : j;
        for (; i < pivots && shift > 0; ++i) to[place[i]] += from[i];
        for (; i < order; ++i) to[place[i] + shift] += from[i];
      }
    });
  }

  CARYA_KERNEL void add_child(int c) {
    const Record<T>& child = sweep_.records[c];
    const Dense<T> a{r_.work, r_.order};
    const Dense<T> update = Dense<T>{child.work, child.order}.from(child.pivots, child.pivots);
    const int order = child.order - child.pivots;
    const ChildPlaces place(tree_, c, child, own_, r_.summed);
    share_runs(share_, 0, order, columns_per_run(order),
               [=, is_lu = is_lu_, is_hermitian = sweep_.is_hermitian](int first, int end) {
                 // Delayed variables come first in the child, but after the parent's own. So an
                 // entry of the child's lower triangle may belong at its mirror image.
                 const int top = is_lu ? 0 : first;
                 Crew::move(
                     order - top, end - first,
                     [=](int i, int j) {
                       if (!is_lu && i < j) return Sum{nullptr, T{}};
                       const int row = place(top + i);
                       const int column = place(first + j);
                       const bool is_mirrored = !is_lu && row < column;
                       T* const to = is_mirrored ? &a(column, row) : &a(row, column);
                       return Sum{to, *to + conj_if(is_mirrored && is_hermitian,
                                                    update(top + i, first + j))};
                     },
                     [](int, int, Sum sum) {
                       if (sum.to != nullptr) *sum.to = sum.value;
                     });
               });
  }

  CARYA_KERNEL void name_variables(bool of_columns) {
    const Side<T>& side = r_.side(of_columns);
    Crew::each(r_.summed, [&](int i) {
      side.place[side.from[i]] = i;
      side.name[i] = tree_.pivot_start[f_] + side.from[i];
    });
    for (int c = tree_.child_start[f_]; c < tree_.child_start[f_ + 1] && r_.summed > own_; ++c) {
      const Record<T>& child = sweep_.records[tree_.child[c]];
      Crew::each(child.delayed, [&](int i) {
        side.name[side.place[child.delayed_at + i]] = child.side(of_columns).name[child.pivots + i];
      });
    }
  }

  CARYA_KERNEL void store() {
    name_variables(false);
    if (is_lu_) name_variables(true);
    const Index panel_size = Index{r_.order} * r_.pivots;
    r_.inverse = claims_.scalars(2 * r_.pivots + (is_lu_ ? 2 : 1) * panel_size);
    if (claims_.failed()) return;
    r_.rows.panel = r_.inverse + 2 * r_.pivots;
    r_.columns.panel = r_.rows.panel + (is_lu_ ? panel_size : 0);
    Crew::each(r_.summed, [&](int i) { store_pivot(i); });

    const Dense<T> a{r_.work, r_.order};
    const Dense<T> l{r_.rows.panel, r_.order};
    const Dense<T> u{is_lu_ ? r_.columns.panel : nullptr, r_.order};
    share_runs(share_, 0, r_.pivots, columns_per_run(r_.order),
               [=, inverse = r_.inverse](int first, int end) {
                 const int height = static_cast<int>(a.leading) - first;
                 const Dense<T> corner = a.from(first, first);
                 assign<Crew>(l.from(first, first), height, end - first, corner);
                 if (u.data == nullptr) return;
                 Crew::move(
                     end - first, height,
                     [=](int j, int i) { return corner(j, i) * inverse[first + j]; },
                     [=](int j, int i, T value) { u(first + i, first + j) = value; });
               });
  }

  CARYA_KERNEL void store_pivot(int i) const {
    const Dense<T> a{r_.work, r_.order};
    const int variable = r_.columns.name[i];
    if (i >= r_.pivots && tree_.parent[f_] >= 0) return;
    sweep_.pivot_row[variable] = r_.rows.name[i];
    T pivot{};
    if (i < r_.pivots) {
      const int partner = is_lu_ ? 0 : coupling_[i];
      const PivotPart<T> part =
          partner == 0 ? single_pivot(a(i, i)) : double_pivot(a, i, partner, sweep_.is_hermitian);
      pivot = part.value;
      r_.inverse[i] = part.inverse;
      r_.inverse[r_.pivots + i] = part.inverse_below;
      if (pivot == T{}) Crew::add(claims_.tally().rank, -1);
      if (!is_lu_ && real(pivot) < 0) Crew::add(claims_.tally().negative, 1);
    }
    sweep_.pivot[variable] = pivot;
  }

  const Factoring<T>& sweep_;
  const Tree& tree_;
  Share& share_;
  Claims<Crew, T> claims_;
  int f_;
  int own_;
  bool is_lu_;
  Record<T> r_{};
  int* coupling_ = nullptr;
};

}  // namespace carya::backend
