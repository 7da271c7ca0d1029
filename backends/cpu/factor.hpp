// The numeric factorization: assemble a front, eliminate its pivots, and leave its update.
#pragma once

#include <algorithm>

#include "cpu/cholesky.hpp"
#include "cpu/sparse.hpp"

namespace carya::backend::cpu {

template <class T>
carya_factor_status Cholesky<T>::factor(const void* values, const carya_pivoting& pivoting) {
  const auto* const entries = static_cast<const T*>(values);
  walker_.spare(panel(0), panel_start_.back());
  walker_.upward(
      [&](Worker& worker, int f, T* /*slot*/) {
        factor_front(f, entries, worker);
        walker_.spare_room(f, worker);
      },
      pivoting.cancel);
  return judge_pivots<Executor>(
      queue_, JudgePivot<T>{inverse_root_.data(), entries, diagonal_entry_.data(), tree_.order});
}

/// The children's share of the update comes last, so that the update never has to be cleared.
template <class T>
void Cholesky<T>::factor_front(int f, const T* values, Worker& worker) const {
  const Front<T> front{panel(f), walker_.slot(f, worker), tree_.variables(f), tree_.pivots(f)};
  share_columns<Crew<T>>(worker, front.rows, front.pivots, [&](int first, int end) {
    std::fill(front.panel + panel_column<block_pivots>(front.rows, first),
              front.panel + panel_column<block_pivots>(front.rows, end), T{});
    for (int j = first; j < end; ++j) {
      const int i = tree_.pivot_start[f] + j;
      T* const column = front.column(j);
      int e = tree_.entry_start[i + 1] - 1;
      for (; e >= tree_.entry_start[i] && tree_.entry_row[e] >= 0; --e)
        column[tree_.entry_row[e]] = conj(values[e]);
      diagonal_entry_.data()[i] = e + 1;
    }
    add_children(f, front, first, end, worker);
  });
  for (int first = 0; first < front.pivots; first += block_pivots) {
    eliminate({front, first, std::min(block_pivots, front.pivots - first),
               walker_.private_room(worker), inverse_root_.data() + tree_.pivot_start[f] + first},
              worker);
  }
  if (tree_.children(f).empty()) return;
  share_columns<Crew<T>>(worker, front.rows, front.rows - front.pivots, [&](int first, int end) {
    add_children(f, front, front.pivots + first, front.pivots + end, worker);
  });
  for (const int c : tree_.children(f))
    Crew<T>::discard(walker_.slot(c, worker), packed_size<Index>(tree_.updates(c)),
                     tree_.pivots(c));
}

/// Adds what the children give to the columns [first, end).
template <class T>
void Cholesky<T>::add_children(int f, const Front<T>& front, int first, int end,
                               const Worker& worker) const {
  for (const int child : tree_.children(f)) {
    const std::span<const int> place = tree_.parent_rows(child);
    const Index order = std::ssize(place);
    const T* const update = walker_.slot(child, worker);
    for (Index j = std::ranges::lower_bound(place, first) - place.begin();
         j < order && place[j] < end; ++j) {
      const T* __restrict const from = update + packed_column(order, j);
      T* __restrict const to = front.column(place[j]);
      for (Index i = j; i < order; ++i) to[place[i]] += from[i];
    }
  }
}

template <class T>
void Cholesky<T>::eliminate(const PivotBlock<T>& block, Worker& worker) const {
  const int strips = ceil_div(block.front.rows - block.first, kernels_.strip_rows);
  const int diagonal = ceil_div(block.width, kernels_.strip_rows);
  for (int s = 0; s < diagonal; ++s) kernels_.eliminate(block, s);

  // A task's strips fill about a third of a second-level cache.
  constexpr int task_bytes = 300 << 10;
  const int side = std::max(task_bytes / int{sizeof(T)} / block_pivots / kernels_.strip_rows, 1);
  const int solve_strips = std::max(side * block_pivots / block.width / 4, 1);
  share_runs(worker, diagonal, strips, solve_strips, [&](int first, int end) {
    for (int s = first; s < end; ++s) kernels_.eliminate(block, s);
  });

  if (block.first + block.width == block.front.rows) return;
  const int first = block.width / kernels_.strip_rows;
  const int tasks = ceil_div(strips - first, side);
  worker(packed_size(tasks), [&](int item) {
    // The tasks form a triangle, taken row by row from the bottom, so that the last are the least.
    int row = tasks - 1;
    for (; item > row; --row) item -= row + 1;
    const int top = first + row * side;
    const int left = first + item * side;
    kernels_.update(block, top, top + side, left, left + side);
  });
}

}  // namespace carya::backend::cpu
