// The memory plan of a pivoting factorization.
#pragma once

#include <algorithm>
#include <vector>

#include "common/fronts/record.hpp"

namespace carya::backend {

/// Each front has a slot to work in, with some slack for delayed pivots. Its factors come from a
/// pool, and so does its workspace if it outgrows the slot. Only an empty pool needs a new plan.
/// Small fronts of LU and LDLT are too many to take turns at the pool, so what they are expected to
/// need is set aside.
template <class Crew>
struct Room {
  Room(const Tree& tree, carya_method method)
      : slot_size(tree.fronts), block_start(tree.fronts + 1), planned(tree.fronts + 1) {
    method == CARYA_QR ? plan_qr(tree) : plan_square(tree, method == CARYA_LU ? 2 : 1);
    // The reserve is what an unlucky pivot order takes: a share of the factors, and for a small
    // matrix several times them. A front that outgrows what is set aside takes all its room from
    // the pool. Both are rare in LU, which has the largest entries on its diagonal.
    constexpr Index small_reserve = Index{1} << 22;
    scalars += (method == CARYA_LU ? scalars / 32
                                   : (scalars + kept_in_slots_) / 4 + planned.back().scalars) +
               std::min(small_reserve, 16 * (scalars + kept_in_slots_));
    indices += indices + std::min(small_reserve / 4, 16 * indices);
    indices += planned.back().indices;
  }

  /// Makes room after an overflow. The fronts that the sweep did not reach are expected to receive
  /// all the pivots that were delayed below them, and half as many again.
  template <class T>
  void grow(const Tree& tree, std::span<const Record<T>> records, const Counters& used) {
    constexpr Index growth = 4;
    std::vector<Index> arriving(tree.fronts);
    Index extra = 0;
    for (int f = 0; f < tree.fronts; ++f) {
      const Record<T>& record = records[f];
      slot_size[f] = std::max(slot_size[f], record.work_size);
      if (record.work == nullptr && arriving[f] > 0) {
        const Index order = tree.variables(f) + arriving[f] * 3 / 2;
        slot_size[f] = std::max(slot_size[f], square_work_size<Crew>(order));
        scalars += 2 * order * (tree.pivots(f) + (tree.parent[f] < 0 ? arriving[f] : 0));
        extra += 6 * order;
      }
      if (tree.parent[f] >= 0)
        arriving[tree.parent[f]] += record.work == nullptr ? arriving[f] : record.delayed;
    }
    scalars = 2 * std::max(scalars, used.taken.scalars);
    indices = growth * (std::max(indices, used.taken.indices) + extra);
  }

  std::vector<Index> slot_size;
  std::vector<int> block_start;
  std::vector<Amounts> planned;
  Index scalars = 0;
  Index indices = 0;

 private:
  Index kept_in_slots_ = 0;

  static int with_slack(int size) { return size + 4 + size / 32; }

  void plan_square(const Tree& tree, int panels) {
    for (int f = 0; f < tree.fronts; ++f) {
      const int order = tree.variables(f);
      slot_size[f] = square_work_size<Crew>(tree.children(f).empty() ? order : with_slack(order));
      constexpr int small = 96;
      const Index pivots = tree.pivots(f);
      const Amounts need{panels * panel_column<Crew::wide>(order, tree.pivots(f)) + 2 * pivots,
                         (2 * panels + 2) * pivots + 1, order};
      const bool keeps_own = order > small && has_lasting_slot<Crew>(tree, f);
      if (keeps_own)
        slot_size[f] += need.scalars + Index{panels} * (with_slack(order) - order) * order;
      (keeps_own ? kept_in_slots_ : scalars) += need.scalars;
      indices += 6 * pivots + 1;
      const Amounts own = order <= small ? need : Amounts{};
      planned[f + 1] = {planned[f].scalars + own.scalars, planned[f].indices + own.indices,
                        planned[f].vector_rows + own.vector_rows};
    }
  }

  /// Plays the staircases out for a matrix of full rank.
  void plan_qr(const Tree& tree) {
    std::vector<bool> starts_row(tree.update_start[tree.fronts]);
    std::vector<int> starting;
    for (int f = 0; f < tree.fronts; ++f) {
      const int order = tree.variables(f);
      const int own = tree.pivots(f);
      starting.assign(order, 0);
      for (int i = tree.row_start[f]; i < tree.row_start[f + 1]; ++i)
        ++starting[tree.entry_row[tree.entry_start[i]]];
      for (const int c : tree.children(f)) {
        for (Index r = tree.update_start[c]; r < tree.update_start[c + 1]; ++r)
          starting[tree.parent_row[r]] += starts_row[r] ? 1 : 0;
      }
      const int width = panel_width(order);
      int height = 0;
      for (int left = 0, reflected = 0; left < order; left += width) {
        const int first_row = reflected;
        const int right = std::min(order, left + width);
        for (int j = left; j < right; ++j) {
          height += starting[j];
          if (reflected == height) continue;
          ++reflected;
          if (j >= own) starts_row[tree.update_start[f] + j - own] = true;
        }
        if (height > first_row)
          scalars += Index{height - first_row + right - left} * (right - left);
      }
      block_start[f + 1] = block_start[f] + ceil_div(order, width);
      slot_size[f] = qr_work_size(order, with_slack(height));
      scalars += panel_column<Crew::wide>(order, std::min(own, height)) + 2 * own;
      indices += 3 * own + 3 * order + height;
    }
  }
};

}  // namespace carya::backend
