// What a pivoting factorization knows about a front only once it has run, and the room for it.
#pragma once

#include "common/fronts/panel.hpp"
#include "common/tree.hpp"

namespace carya::backend {

/// The width of a front's panels: narrow ones waste less on small fronts.
CARYA_SHARED constexpr int panel_width(int order) { return order < 160 ? 16 : 32; }

/// The front's equations, or its unknowns. Its fully summed variables are its own pivots, then
/// those that its children delayed. Pivoting reorders them, with the eliminated ones first.
template <class T>
struct Side {
  T* panel;    ///< L, or U transposed, with a unit diagonal: a BlockedPanel.
  int* name;   ///< The variable at each final position.
  int* place;  ///< The final position of each variable as assembled.
  int* from;   ///< The inverse of `place`.
};

/// Householder reflectors I - V T V^H on consecutive rows of a QR front.
template <class T>
struct Reflectors {
  T* v;  ///< `height` x `count`, with its zeros and ones. T follows the `width` columns of room.
  int first_row, height, count, width;

  [[nodiscard]] CARYA_SHARED Index size() const { return Index{height + width} * width; }
  [[nodiscard]] CARYA_SHARED Dense<T> vectors() const { return {v, height}; }
  [[nodiscard]] CARYA_SHARED Dense<T> triangle() const {
    return {v + Index{height} * width, width};
  }
};

template <class T>
struct Record {
  T* work;  ///< The front itself, until its parent has read it. Null if it found no room.
  Index work_size;
  Side<T> rows, columns;
  T* inverse;    ///< The diagonal of D^-1, then its subdiagonal, `pivots` entries each.
  Index vector;  ///< Where its rows start in the workspace of a solve.
  int order, summed, pivots;
  int delayed;     ///< The variables that go up to the parent uneliminated,
  int delayed_at;  ///< and where they are in the parent as assembled.

  // QR alone. Its rows keep the name of the matrix's row that they started as.
  int height, reflected;
  int* lead;  ///< The first column of each reflected row.
  int* slot;  ///< The row of the parent that each of them becomes.

  /// A QR front has two products with a panel's reflectors below its rows.
  [[nodiscard]] CARYA_SHARED int vector_rows() const {
    return height == 0 ? order : greater(order, height + 2 * lesser(reflected, panel_width(order)));
  }

  [[nodiscard]] CARYA_SHARED Side<T> side(bool of_columns) const {
    return of_columns ? columns : rows;
  }
};

/// Where the variables of a child's update lie in its parent as assembled.
class ChildPlaces {
 public:
  template <class T>
  CARYA_KERNEL ChildPlaces(const Tree& tree, int c, const Record<T>& child, int parents_own,
                           int parents_summed)
      : planned_(tree.parent_row + tree.update_start[c]),
        delayed_(child.delayed),
        delayed_at_(child.delayed_at),
        own_(parents_own),
        shift_(parents_summed - parents_own) {}

  CARYA_KERNEL int operator()(int i) const {
    const int planned = planned_[greater(i - delayed_, 0)];
    return i < delayed_ ? delayed_at_ + i : planned + (planned < own_ ? 0 : shift_);
  }

 private:
  const int* planned_;
  int delayed_, delayed_at_, own_, shift_;
};

/// Positions in the three pools.
struct Amounts {
  Index scalars, indices, vector_rows;
};

/// Fronts take what they need from pools, in whatever order they run. No result depends on where.
/// Crews would queue for one cache line, so fronts that are far apart count their pivots apart.
struct Counters {
  struct alignas(64) Tally {
    Index rank, negative;
  };

  static constexpr int tallies = 64;

  Amounts taken;
  Index overflows;
  Tally tally[tallies];
};

/// What the kernels of every sweep share. All pointers are to the device's memory.
template <class T>
struct Forest {
  Tree tree;
  carya_method method;
  bool is_hermitian;
  Record<T>* records;
  const int* block_start;  ///< For each QR front, into `blocks`.
  Reflectors<T>* blocks;
};

template <class T>
struct Factoring : Forest<T> {
  const T* values;
  Real<T> threshold, zero;
  T* scalars;
  int* indices;
  Counters* used;
  Index scalar_room, index_room;
  const Amounts* planned;  ///< Where the room that is set aside for each front starts.
  const Index* slot_size;
  T* pivot;  ///< For each variable, as carya_front_ops::pivots gives them.
  int* pivot_row;
};

constexpr int planned_width = 32;

/// Two spare columns serve LDLT's search for pivots. A front that takes its pivots as planned keeps
/// a block's columns and rows there.
template <class Crew>
CARYA_SHARED Index square_work_size(Index order) {
  return order * (order + (order < Crew::least_planned_order ? 2 : 2 * planned_width));
}

/// Whether no other front's slot will lie over this one's, so that the front can keep its factors
/// there, in room that fronts below have left. A thread's stack does not last.
template <class Crew>
CARYA_SHARED bool has_lasting_slot(const Tree& tree, int f) {
  return !Crew::is_one_thread && (tree.parent[f] < 0 || tree.parent[tree.parent[f]] < 0);
}

/// A QR front is stored row by row, and followed by two products with a panel of reflectors.
CARYA_SHARED inline Index qr_work_size(int order, Index height) {
  return order * (height + 2 * panel_width(order));
}

/// Takes room for one front: what is set aside for it, or else from the pools. After an overflow
/// the sweep goes on, to learn what it needs.
template <class Crew, class T>
class Claims {
 public:
  CARYA_KERNEL Claims(const Factoring<T>& sweep, int f)
      : sweep_(sweep),
        f_(f),
        slot_size_(sweep.slot_size[f]),
        next_(sweep.planned[f]),
        end_(sweep.planned[f + 1]) {}

  CARYA_KERNEL T* scalars(Index count) {
    const Index first = take(next_.scalars, end_.scalars, sweep_.used->taken.scalars, count);
    failed_ |= first + count > sweep_.scalar_room;
    return failed_ ? nullptr : sweep_.scalars + first;
  }

  /// For the factors of a square front: behind its work if that lasts and has room.
  CARYA_KERNEL T* factors(T* slot, Index work_size, Index count) {
    const bool fits = has_lasting_slot<Crew>(sweep_.tree, f_) && work_size + count <= slot_size_;
    return fits ? slot + work_size : scalars(count);
  }

  CARYA_KERNEL int* indices(Index count) {
    const Index first = take(next_.indices, end_.indices, sweep_.used->taken.indices, count);
    failed_ |= first + count > sweep_.index_room;
    return failed_ ? nullptr : sweep_.indices + first;
  }

  [[nodiscard]] CARYA_KERNEL Counters::Tally& tally() const {
    return sweep_.used->tally[f_ / (sweep_.tree.fronts / Counters::tallies + 1)];
  }

  /// The front's planned slot, unless it has outgrown that.
  CARYA_KERNEL T* work(T* slot, Index size) { return size <= slot_size_ ? slot : scalars(size); }

  [[nodiscard]] CARYA_KERNEL bool failed() const { return failed_; }

  /// Ends the front. After a failure its parent gives up too.
  CARYA_KERNEL void publish(Record<T> record) {
    record.vector = take(next_.vector_rows, end_.vector_rows, sweep_.used->taken.vector_rows,
                         record.vector_rows());
    Crew::once([&] {
      if (failed_) {
        record.work = nullptr;
        Crew::add(sweep_.used->overflows, 1);
      }
      Crew::add(tally().rank, record.pivots);
      sweep_.records[f_] = record;
    });
  }

  /// Whether a child failed, which fails this front too.
  CARYA_KERNEL bool inherits_failure() {
    for (int c = sweep_.tree.child_start[f_]; c < sweep_.tree.child_start[f_ + 1]; ++c) {
      failed_ |= sweep_.records[sweep_.tree.child[c]].work == nullptr;
    }
    return failed_;
  }

 private:
  CARYA_KERNEL static Index take(Index& next, Index end, Index& taken, Index amount) {
    if (next + amount > end) return Crew::once([&] { return Crew::add(taken, amount); });
    next += amount;
    return next - amount;
  }

  const Factoring<T>& sweep_;
  int f_;
  Index slot_size_;
  Amounts next_;
  Amounts end_;
  bool failed_ = false;
};

}  // namespace carya::backend
