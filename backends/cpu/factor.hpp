// The numeric factorization: assemble a front, eliminate its pivots, and leave its update.
#pragma once

#include <algorithm>

#include "cpu/cholesky.hpp"
#include "cpu/sparse.hpp"

namespace carya::backend::cpu {

template <class T>
Cholesky<T>::Cholesky(carya_queue* queue, const Tree& tree)
    : queue_(queue),
      tree_(tree),
      diagonal_entry_(diagonal_entries(tree)),
      inverse_root_(tree.order) {
  for (int f = 0; f < tree.fronts; ++f) {
    const Index entries = Index{tree.rows(f)} * tree.pivots(f);
    panel_start_.push_back(panel_start_.back() + entries);
    most_rows_ = std::max(most_rows_, tree.rows(f));
    operations_ += static_cast<double>(entries) * (tree.rows(f) + operations_per_entry);
  }
  factor_.reserve(panel_start_.back());
  team_for(operations_);
}

template <class T>
Cholesky<T>::Room::Room(const Cholesky& owner, int threads)
    : plan(owner.tree_, threads),
      strips_size(Index{round_up(owner.most_rows_, owner.kernels_.strip_rows)} * block_pivots),
      thread_size(strips_size + round_up(plan.stack_size, line_items<T>)),
      by_thread(threads * thread_size),
      arena(plan.arena_size) {}

template <class T>
Team Cholesky<T>::team_for(double operations) {
  constexpr double least_shared_operations = 2e6;
  const Team team(*queue_, operations >= least_shared_operations);
  if (!room_ || room_->plan.schedule.threads() < team.size()) {
    room_.reset();
    room_ = std::make_unique<Room>(*this, team.size());
  }
  return team;
}

template <class T>
carya_factor_status Cholesky<T>::factor(const void* values) {
  const auto* const entries = static_cast<const T*>(values);
  const auto visit = [&](int f, Worker& worker) { factor_front(f, entries, worker); };
  const Team team = team_for(operations_);
  room_->plan.schedule.upward(team, std::cref(visit));
  return judge_pivots<Executor>(
      queue_, JudgePivot<T>{inverse_root_.data(), entries, diagonal_entry_.data(), tree_.order});
}

template <class T>
T* Cholesky<T>::update_of(int f, const Worker& worker) const {
  const auto [offset, is_on_stack] = room_->plan.update[f];
  return (is_on_stack ? own_room(worker) + room_->strips_size : room_->arena.data()) + offset;
}

/// The children's share of the update comes last, so that the update never has to be cleared.
template <class T>
void Cholesky<T>::factor_front(int f, const T* values, Worker& worker) const {
  const Front<T> front{panel(f), update_of(f, worker), tree_.rows(f), tree_.pivots(f)};
  const auto for_columns = [&](int first, int end, const auto& work) {
    constexpr int task_entries = 32768;
    const int step = std::max(task_entries / front.rows, 16);
    worker.for_each(ceil_div(end - first, step), [&](int item) {
      work(first + item * step, std::min(end, first + (item + 1) * step));
    });
  };

  for_columns(0, front.pivots, [&](int first, int end) {
    std::fill(front.panel + Index{first} * front.rows, front.panel + Index{end} * front.rows, T{});
    for (int j = first; j < end; ++j) {
      const int i = tree_.pivot_start[f] + j;
      T* const column = front.column(j);
      for (int e = tree_.entry_start[i + 1] - 1;
           e >= tree_.entry_start[i] && tree_.entry_row[e] >= 0; --e) {
        column[tree_.entry_row[e]] = conj(values[e]);
      }
    }
    add_children(f, front, first, end, worker);
  });
  for (int first = 0; first < front.pivots; first += block_pivots) {
    eliminate({front, first, std::min(block_pivots, front.pivots - first), own_room(worker),
               inverse_root_.data() + tree_.pivot_start[f] + first},
              worker);
  }
  if (tree_.children(f).empty()) return;
  for_columns(front.pivots, front.rows,
              [&](int first, int end) { add_children(f, front, first, end, worker); });
}

/// Adds what the children give to the columns [first, end).
template <class T>
void Cholesky<T>::add_children(int f, const Front<T>& front, int first, int end,
                               const Worker& worker) const {
  for (const int child : tree_.children(f)) {
    const std::span<const int> place = tree_.parent_rows(child);
    const Index order = std::ssize(place);
    const T* const update = update_of(child, worker);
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
  worker.for_each(ceil_div(strips - diagonal, solve_strips), [&](int item) {
    const int first = diagonal + item * solve_strips;
    for (int s = first; s < std::min(strips, first + solve_strips); ++s)
      kernels_.eliminate(block, s);
  });

  if (block.first + block.width == block.front.rows) return;
  const int first = block.width / kernels_.strip_rows;
  const int tasks = ceil_div(strips - first, side);
  worker.for_each(packed_size(tasks), [&](int item) {
    // The tasks form a triangle, taken row by row from the bottom, so that the last are the least.
    int row = tasks - 1;
    for (; item > row; --row) item -= row + 1;
    const int top = first + row * side;
    const int left = first + item * side;
    kernels_.update(block, top, top + side, left, left + side);
  });
}

}  // namespace carya::backend::cpu
