// A QR front: the matrix's rows that start in its pivot columns and its children's triangles,
// sorted into a staircase, and reduced to a triangle by Householder reflectors, which are kept.
#pragma once

#include "common/fronts/householder.hpp"

namespace carya::backend {

/// Turns counts into running totals.
template <class Crew>
CARYA_KERNEL void accumulate(int* counts, int size) {
  constexpr int run = 32;
  Crew::each(ceil_div(size, run), [=](int r) {
    for (int i = r * run + 1; i < lesser(size, (r + 1) * run); ++i) counts[i] += counts[i - 1];
  });
  if (size <= run) return;
  Crew::once([=] {
    for (int i = 2 * run - 1; i < size; i += run) counts[i] += counts[i - run];
  });
  Crew::each(size, [=](int i) {
    if (i >= run && i % run != run - 1) counts[i] += counts[i / run * run - 1];
  });
}

template <class Crew, class Share, class T>
class QrFront {
 public:
  CARYA_KERNEL QrFront(const Factoring<T>& sweep, Share& share, int f)
      : sweep_(sweep),
        tree_(sweep.tree),
        share_(share),
        claims_(sweep, f),
        f_(f),
        first_row_(tree_.row_start[f]),
        own_rows_(tree_.row_start[f + 1] - first_row_) {}

  CARYA_KERNEL void factor(T* slot) {
    if (!claims_.inherits_failure() && make_room(slot)) {
      sort_rows();
      assemble();
      reduce();
      if (!claims_.failed()) store();
    }
    claims_.publish(r_);
  }

 private:
  /// Calls visit(child, how many of its rows come up, where its update columns are here).
  template <class Visit>
  CARYA_KERNEL void for_children(const Visit& visit) const {
    for (int c = tree_.child_start[f_]; c < tree_.child_start[f_ + 1]; ++c) {
      const Record<T>& child = sweep_.records[tree_.child[c]];
      visit(child, child.reflected - child.pivots,
            tree_.parent_row + tree_.update_start[tree_.child[c]]);
    }
  }

  CARYA_KERNEL bool make_room(T* slot) {
    r_.order = tree_.variables(f_);
    r_.summed = tree_.pivots(f_);
    r_.height = own_rows_;
    for_children(
        [&](const Record<T>& /*child*/, int rows, const int* /*place*/) { r_.height += rows; });
    r_.work_size = qr_work_size(r_.order, r_.height);
    r_.work = claims_.work(slot, r_.work_size);
    const Index m = r_.order;
    const Index k = r_.summed;
    int* const lists = claims_.indices(3 * k + 3 * m + r_.height);
    if (claims_.failed()) return false;
    r_.columns = {nullptr, lists, lists + k, lists + 2 * k};
    stair_ = lists + 3 * k;
    r_.lead = stair_ + m;
    r_.slot = r_.lead + m;
    r_.rows.name = r_.slot + m;
    return true;
  }

  [[nodiscard]] CARYA_KERNEL int own_lead(int i) const {
    return tree_.entry_row[tree_.entry_start[first_row_ + i]];
  }

  /// How many of the front's own rows start before a column.
  [[nodiscard]] CARYA_KERNEL int own_rows_before(int column) const {
    int low = 0;
    for (int high = own_rows_; low < high;) {
      const int middle = low + (high - low) / 2;
      own_lead(middle) < column ? low = middle + 1 : high = middle;
    }
    return low;
  }

  [[nodiscard]] CARYA_KERNEL int rows_before(int column) const {
    return column == 0 ? 0 : stair_[column - 1];
  }

  /// A counting sort by first column. No two rows of one child start in the same column.
  CARYA_KERNEL void sort_rows() {
    Crew::each(r_.order, [&](int j) {
      stair_[j] = j < r_.summed ? own_rows_before(j + 1) - own_rows_before(j) : 0;
    });
    for_children([&](const Record<T>& child, int rows, const int* place) {
      Crew::each(rows, [&](int i) {
        child.slot[i] = stair_[place[child.lead[child.pivots + i] - child.summed]]++;
      });
    });
    accumulate<Crew>(stair_, r_.order);
    for_children([&](const Record<T>& child, int rows, const int* place) {
      Crew::each(rows, [&](int i) {
        child.slot[i] += rows_before(place[child.lead[child.pivots + i] - child.summed]);
        r_.rows.name[child.slot[i]] = child.rows.name[child.pivots + i];
      });
    });
  }

  CARYA_KERNEL void assemble() {
    const Dense<T> g{r_.work, r_.order};
    clear<Crew>(share_, g, r_.height);
    Crew::each(own_rows_, [&](int i) {
      const int row = first_row_ + i;
      const int slot = rows_before(own_lead(i)) + i - own_rows_before(own_lead(i));
      r_.rows.name[slot] = row;
      for (int e = tree_.entry_start[row]; e < tree_.entry_start[row + 1]; ++e)
        g(tree_.entry_row[e], slot) = sweep_.values[e];
    });
    for_children([&](const Record<T>& child, int rows, const int* place) {
      const Dense<T> triangle = Dense<T>{child.work, child.order}.from(child.summed, child.pivots);
      const int columns = child.order - child.summed;
      share_columns<Crew>(share_, columns, rows, [=, slot = child.slot](int first, int end) {
        Crew::move(columns - first, end - first, triangle.from(first, first),
                   [=](int j, int i, T value) { g(place[first + j], slot[first + i]) = value; });
      });
      if constexpr (Crew::is_one_thread) Crew::discard(child.work, child.work_size, child.pivots);
    });
  }

  CARYA_KERNEL void reduce() {
    const Staircase<T> front{{r_.work, r_.order}, r_.order, r_.height, r_.summed, stair_, r_.lead,
                             sweep_.zero};
    const int width = panel_width(r_.order);
    for (int left = 0, b = sweep_.block_start[f_]; left < r_.order; left += width, ++b) {
      const int right = lesser(r_.order, left + width);
      Reflectors<T> block{nullptr, r_.reflected, stair_[right - 1] - r_.reflected, 0, right - left};
      if (block.height > 0) {
        block.v = claims_.scalars(block.size());
        if (claims_.failed()) return;
        Panel<Crew, T> panel(front, left, block);
        panel.factor(phase_);
        panel.apply(share_);
        r_.reflected += block.count;
      }
      Crew::once([&] { sweep_.blocks[b] = block; });
    }
  }

  /// R is kept as D U, with the dependent pivot columns moved behind the others.
  CARYA_KERNEL void store() {
    const Dense<T> g{r_.work, r_.order};
    const Side<T>& side = r_.columns;
    r_.pivots = lesser(r_.reflected, r_.summed);
    while (r_.pivots > 0 && r_.lead[r_.pivots - 1] >= r_.summed) --r_.pivots;
    r_.inverse = claims_.scalars(2 * r_.pivots + panel_column<Crew::wide>(r_.order, r_.pivots));
    if (claims_.failed()) return;
    r_.columns.panel = r_.inverse + 2 * r_.pivots;
    Crew::each(r_.pivots + 1, [&](int i) {
      const int end = i < r_.pivots ? r_.lead[i] : r_.summed;
      for (int j = i == 0 ? 0 : r_.lead[i - 1] + 1; j < end; ++j) side.from[r_.pivots + j - i] = j;
      if (i < r_.pivots) side.from[i] = end;
    });
    Crew::each(r_.summed, [&](int i) {
      const int j = side.from[i];
      const int variable = tree_.pivot_start[f_] + j;
      const T pivot = i < r_.pivots ? g(j, i) : T{};
      side.place[j] = i;
      side.name[i] = variable;
      sweep_.pivot[variable] = i == 0 ? pivot * phase_ : pivot;
      sweep_.pivot_row[variable] = i < r_.pivots ? r_.rows.name[i] : -1;
      if (i >= r_.pivots) return;
      r_.inverse[i] = reciprocal(pivot);
      r_.inverse[r_.pivots + i] = T{};
    });
    const BlockedPanel<Crew::wide, T> u{side.panel, r_.order};
    share_columns<Crew>(
        share_, r_.order, r_.pivots,
        [=, from = side.from, own = r_.summed, inverse = r_.inverse](int first, int end) {
          u.for_blocks(first, end, [&](int left, int right) {
            assign<Crew>(u.from(left, left), g.leading - left, right - left, [=](int below, int i) {
              const int j = left + below;
              return g(j < own ? from[j] : j, left + i) * inverse[left + i];
            });
          });
        });
  }

  const Factoring<T>& sweep_;
  const Tree& tree_;
  Share& share_;
  Claims<Crew, T> claims_;
  int f_;
  int first_row_;
  int own_rows_;
  Record<T> r_{};
  int* stair_ = nullptr;
  T phase_ = from_real<T>(1);
};

}  // namespace carya::backend
