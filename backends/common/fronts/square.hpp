// A square front of LU or LDLT: assembly, elimination, and the storing of its factors. It is worked
// on in the crew's near memory if it fits there.
#pragma once

#include "common/fronts/ldlt.hpp"
#include "common/fronts/lu.hpp"
#include "common/fronts/planned.hpp"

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
        first_pivot_(tree_.pivot_start[f]),
        own_(tree_.pivots(f)),
        updates_(tree_.updates(f)),
        first_child_(tree_.child_start[f]),
        end_child_(tree_.child_start[f + 1]),
        is_lu_(sweep.method == CARYA_LU) {}

  CARYA_KERNEL void factor(T* slot) {
    r_.summed = own_;
    for (int c = first_child_; c < end_child_; ++c)
      r_.summed += sweep_.records[tree_.child[c]].delayed;
    r_.order = r_.summed + updates_;
    if constexpr (!Crew::is_one_thread && !is_alone<Share>) {
      Alone alone;
      if (near_memory(nullptr) != nullptr)
        return SquareFront<Crew, Alone, T>(sweep_, alone, f_).factor(slot);
    }
    if (!claims_.inherits_failure() && make_room(slot)) {
      assemble();
      r_.pivots = eliminate();
      r_.delayed = r_.summed - r_.pivots;
      store(slot);
      if constexpr (Crew::is_one_thread)
        Crew::discard(r_.work, Index{r_.order} * r_.pivots, r_.pivots);
    }
    claims_.publish(r_);
  }

 private:
  struct Term {
    T* to;
    T old, value;
    bool is_mirrored;
  };

  /// In near memory, two columns for LDLT's search and three for lists follow the front.
  static constexpr int near_columns = 5;

  [[nodiscard]] CARYA_KERNEL T* near_memory(T* otherwise) const {
    return Crew::near_memory(r_.order * Index{r_.order + near_columns}, otherwise);
  }

  [[nodiscard]] CARYA_KERNEL bool is_near() const { return is_alone<Share> && a_.data != r_.work; }

  CARYA_KERNEL bool make_room(T* slot) {
    const Index s = r_.summed;
    r_.work_size = square_work_size<Crew>(r_.order);
    r_.work = claims_.work(slot, r_.work_size);
    scratch_ = claims_.indices((is_lu_ ? 6 : 4) * s + 1);
    if (claims_.failed()) return false;
    int* const lists = scratch_ + 1;
    r_.rows = {nullptr, lists, lists + s, lists + 2 * s};
    r_.columns = is_lu_ ? Side<T>{nullptr, lists + 3 * s, lists + 4 * s, lists + 5 * s} : r_.rows;
    a_ = {is_alone<Share> ? near_memory(r_.work) : r_.work, r_.order};
    int* const near_lists = reinterpret_cast<int*>(&a_(0, r_.order + 2));
    row_from_ = is_near() ? near_lists : r_.rows.from;
    column_from_ = is_near() ? near_lists + (is_lu_ ? s : 0) : r_.columns.from;
    coupling_ = is_near() ? near_lists + 2 * s : lists + 3 * s;
    return true;
  }

  CARYA_KERNEL void assemble() {
    clear<Crew>(share_, a_, r_.order);
    Crew::each(r_.summed, [&](int i) { row_from_[i] = column_from_[i] = i; });
    const int lanes = Crew::lanes(own_);
    Crew::each(lanes, own_, [&](int lane, int i) {
      const int first = tree_.entry_start[first_pivot_ + i];
      for (int e = tree_.entry_start[first_pivot_ + i + 1] - 1 - lane; e >= first; e -= lanes) {
        const int planned = tree_.entry_row[e];
        if (planned < 0) break;
        const int j = planned < own_ ? planned : planned + r_.summed - own_;
        const Pair<T> values{sweep_.values[tree_.mirror[e]], sweep_.values[e]};
        a_(j, i) = values.first;
        if (is_lu_) a_(i, j) = values.second;
      }
    });
    for (int c = first_child_, delayed_at = own_; c < end_child_; ++c) {
      Record<T>& child = sweep_.records[tree_.child[c]];
      if (child.delayed > 0) Crew::once([&] { child.delayed_at = delayed_at; });
      delayed_at += child.delayed;
      if constexpr (Crew::is_one_thread) {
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
    share_columns<Crew>(share_, order, order, [&](int first, int end) {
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
    const Dense<T> a = a_;
    const Dense<T> update = Dense<T>{child.work, child.order}.from(child.pivots, child.pivots);
    const int order = child.order - child.pivots;
    const ChildPlaces place(tree_, c, child, own_, r_.summed);
    share_columns<Crew>(
        share_, order, order,
        [=, is_lu = is_lu_, is_hermitian = sweep_.is_hermitian](int first, int end) {
          // Delayed variables come first in the child, but after the parent's own. So an
          // entry of the child's lower triangle may belong at its mirror image.
          const int top = is_lu ? 0 : first;
          Crew::move(
              order - top, end - first,
              [=](int i, int j) {
                const int row = place(top + (is_lu ? i : greater(i, j)));
                const int column = place(first + j);
                const bool is_mirrored = !is_lu && row < column;
                T* const to = &a(is_mirrored ? column : row, is_mirrored ? row : column);
                const bool exists = is_lu || i >= j;
                return Term{exists ? to : nullptr, exists ? *to : T{},
                            exists ? update(top + i, first + j) : T{}, is_mirrored};
              },
              [=](int, int, Term term) {
                if (term.to != nullptr)
                  *term.to = term.old + conj_if(term.is_mirrored && is_hermitian, term.value);
              });
        });
  }

  /// Returns the number of pivots. A column that fails waits at the end for another pass, and the
  /// passes go on while they gain a pivot.
  CARYA_KERNEL int eliminate() {
    const Elimination<T> front{a_,           r_.order,           r_.summed,        row_from_,
                               column_from_, coupling_,          sweep_.threshold, sweep_.zero,
                               is_lu_,       sweep_.is_hermitian};
    T* const columns =
        is_near() ? &a_(0, r_.order) : Crew::near_memory(2 * r_.order, &a_(0, r_.order));
    Progress at{0, 0};
    for (int before = -1; before < at.done && at.done < r_.summed;) {
      before = at.done;
      at.untried = r_.summed;
      for (int width = 1; at.done < at.untried;) {
        width = try_plan(front, at, width);
        if (at.done == at.untried) break;
        at = is_lu_
                 ? Lu<Crew, Share, T>(front, share_, at.done).search(at.untried, width)
                 : Ldlt<Crew, Share, T>(front, share_, at.done, columns).search(at.untried, width);
      }
    }
    update<Crew>(share_, front, 0, at.done, {r_.summed, r_.order, r_.summed, r_.order});
    return at.done;
  }

  /// Returns how many pivots to search for next: twice `searched` unless the plan held for a while.
  CARYA_KERNEL int try_plan(const Elimination<T>& front, Progress& at, int searched) const {
    if constexpr (!is_alone<Share>) {
      if (r_.order >= Crew::least_planned_order && PlannedBlock<Crew, T>::has_room()) {
        const int before = at.done;
        take_planned<Crew>(share_, front, at, scratch_);
        return lesser(at.done - before > planned_width / 4 ? 2 : 2 * searched,
                      panel_width(r_.order));
      }
    }
    return panel_width(r_.order);
  }

  CARYA_KERNEL void name_variables() const {
    const int sides = is_lu_ ? 2 : 1;
    Crew::each(r_.summed, sides, [&](int i, int s) {
      const Side<T> side = r_.side(s > 0);
      const int from = side.from[i] = (s > 0 ? column_from_ : row_from_)[i];
      side.place[from] = i;
      side.name[i] = first_pivot_ + from;
    });
    for (int c = first_child_; c < end_child_ && r_.summed > own_; ++c) {
      const Record<T>& child = sweep_.records[tree_.child[c]];
      Crew::each(child.delayed, sides, [&](int i, int s) {
        const Side<T> side = r_.side(s > 0);
        side.name[side.place[child.delayed_at + i]] = child.side(s > 0).name[child.pivots + i];
      });
    }
  }

  CARYA_KERNEL void store(T* slot) {
    name_variables();
    const Index panel_size = panel_column<Crew::wide>(r_.order, r_.pivots);
    r_.inverse = claims_.factors(slot, r_.work_size, 2 * r_.pivots + (is_lu_ ? 2 : 1) * panel_size);
    if (claims_.failed()) return;
    r_.rows.panel = r_.inverse + 2 * r_.pivots;
    r_.columns.panel = r_.rows.panel + (is_lu_ ? panel_size : 0);
    Crew::each(r_.summed, [&](int i) { store_pivot(i); });

    const Dense<T> a = a_;
    const BlockedPanel<Crew::wide, T> l{r_.rows.panel, r_.order};
    const BlockedPanel<Crew::wide, T> u{is_lu_ ? r_.columns.panel : nullptr, r_.order};
    share_columns<Crew>(share_, r_.order, r_.pivots, [=, inverse = r_.inverse](int first, int end) {
      l.for_blocks(first, end, [&](int left, int right) {
        const int height = a.leading - left;
        const Dense<T> corner = a.from(left, left);
        assign<Crew>(l.from(left, left), height, right - left, corner);
        if (u.data == nullptr) return;
        Crew::move(
            right - left, height, [=](int j, int i) { return corner(j, i) * inverse[left + j]; },
            [to = u.from(left, left)](int j, int i, T value) { to(i, j) = value; });
      });
    });
    if (!is_near()) return;
    const int rest = r_.order - r_.pivots;
    assign<Crew>(Dense<T>{r_.work, r_.order}.from(r_.pivots, r_.pivots), rest, rest,
                 a.from(r_.pivots, r_.pivots));
  }

  CARYA_KERNEL void store_pivot(int i) const {
    const int variable = r_.columns.name[i];
    if (i >= r_.pivots && tree_.parent[f_] >= 0) return;
    const int partner = is_lu_ || i >= r_.pivots ? 0 : coupling_[i];
    sweep_.pivot_row[variable] = r_.rows.name[i];
    T pivot{};
    if (i < r_.pivots) {
      const PivotPart<T> part = pivot_part(a_, i, partner, sweep_.is_hermitian);
      pivot = part.value;
      r_.inverse[i] = part.inverse;
      r_.inverse[r_.pivots + i] = partner > 0 ? part.inverse_across : T{};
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
  int first_pivot_;
  int own_;
  int updates_;
  int first_child_;
  int end_child_;
  bool is_lu_;
  Record<T> r_{};
  Dense<T> a_{};
  int* scratch_ = nullptr;
  int* row_from_ = nullptr;
  int* column_from_ = nullptr;
  int* coupling_ = nullptr;
};

}  // namespace carya::backend
