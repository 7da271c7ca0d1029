// The triangular solves. Each front gathers its rows of x into a dense block, solves there, and in
// the forward sweep leaves an update for its parent to pull.
#pragma once

#include <algorithm>

#include "common/fronts/trapezoid.hpp"
#include "cpu/cholesky.hpp"

namespace carya::backend::cpu {

template <class T>
template <class Sweep>
void Cholesky<T>::for_column_runs(const carya_block& x, const Sweep& sweep) {
  for (Index first = 0; first < x.columns; first += sweep_columns) {
    const auto count = static_cast<int>(std::min<Index>(sweep_columns, x.columns - first));
    vector_updates_.reserve(tree_.update_start[tree_.fronts] * count);
    sweep(Dense<T>{static_cast<T*>(x.data), static_cast<int>(x.column_stride)}.from(0, first),
          count);
  }
}

template <class T>
void Cholesky<T>::forward(carya_mode /*mode*/, const carya_block& x) {
  for_column_runs(x, [&](Dense<T> columns, int count) {
    walker_.upward(
        [&](Worker& worker, int f, T* /*slot*/) { forward_front(f, columns, count, worker); });
  });
}

template <class T>
void Cholesky<T>::backward(carya_mode /*mode*/, const carya_block& x) {
  for_column_runs(x, [&](Dense<T> columns, int count) {
    walker_.downward(
        [&](Worker& worker, int f, T* /*slot*/) { backward_front(f, columns, count, worker); });
  });
}

template <class T>
auto Cholesky<T>::trapezoid(int f, int count, const Worker& worker) const {
  const int rows = tree_.variables(f);
  return Trapezoid<Crew<T>, T>{{panel(f), rows},
                               tree_.pivots(f),
                               {walker_.private_room(worker), rows},
                               count,
                               true,
                               inverse_root_.data() + tree_.pivot_start[f]};
}

template <class T>
void Cholesky<T>::forward_front(int f, Dense<T> x, int count, Worker& worker) const {
  const int first = tree_.pivot_start[f];
  const int pivots = tree_.pivots(f);
  const int rows = tree_.variables(f);
  const auto update = [&](int front, int k) {
    return vector_updates_.data() + tree_.update_start[front] * count +
           Index{k} * tree_.updates(front);
  };
  T* const block = walker_.private_room(worker);
  for (int k = 0; k < count; ++k) {
    T* const t = block + Index{k} * rows;
    std::fill(std::copy_n(&x(first, k), pivots, t), t + rows, T{});
    for (const int child : tree_.children(f)) {
      const T* from = update(child, k);
      for (const int i : tree_.parent_rows(child)) t[i] += *from++;
    }
  }
  trapezoid(f, count, worker).forward(worker);
  for (int k = 0; k < count; ++k) {
    const T* const t = block + Index{k} * rows;
    std::copy_n(t, pivots, &x(first, k));
    std::copy(t + pivots, t + rows, update(f, k));
  }
}

template <class T>
void Cholesky<T>::backward_front(int f, Dense<T> x, int count, Worker& worker) const {
  const int first = tree_.pivot_start[f];
  const int pivots = tree_.pivots(f);
  const int rows = tree_.variables(f);
  T* const block = walker_.private_room(worker);
  for (int k = 0; k < count; ++k) {
    const T* const column = &x(0, k);
    T* to = std::copy_n(column + first, pivots, block + Index{k} * rows);
    for (Index r = tree_.update_start[f]; r < tree_.update_start[f + 1]; ++r)
      *to++ = column[tree_.update_row[r]];
  }
  trapezoid(f, count, worker).backward(worker);
  for (int k = 0; k < count; ++k) std::copy_n(block + Index{k} * rows, pivots, &x(first, k));
}

}  // namespace carya::backend::cpu
