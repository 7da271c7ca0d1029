// The triangular solves. Each front gathers its rows of x into a dense block, solves there, and in
// the forward sweep leaves an update for its parent to pull.
#pragma once

#include <algorithm>

#include "cpu/cholesky.hpp"

namespace carya::backend::cpu {

/// A front's factor, and the block of its rows of each right-hand side.
template <class T>
class FrontSolve {
 public:
  FrontSolve(const T* panel, const Real<T>* inverse_root, int rows, int pivots, T* t, int count,
             Worker& worker)
      : panel_(panel),
        inverse_root_(inverse_root),
        rows_(rows),
        pivots_(pivots),
        t_(t),
        count_(count),
        worker_(worker) {}

  void forward() const {
    for (int first = 0; first < pivots_; first += wide) {
      const int end = std::min(pivots_, first + wide);
      const int near = near_rows(end);
      for (int j = first; j < end; j += narrow) {
        const int stop = std::min(end, j + narrow);
        forward_triangle(j, stop);
        kernels_.subtract_product(rectangle(stop, near, j, stop));
      }
      worker_.for_each(ceil_div(rows_ - near, task_rows), [&](int item) {
        const int top = near + item * task_rows;
        kernels_.subtract_product(rectangle(top, std::min(rows_, top + task_rows), first, end));
      });
    }
  }

  void backward() const {
    for (int first = (pivots_ - 1) / wide * wide; first >= 0; first -= wide) {
      const int end = std::min(pivots_, first + wide);
      const int near = near_rows(end);
      worker_.for_each(near < rows_ ? ceil_div(end - first, narrow) : 0, [&](int item) {
        const int j = first + item * narrow;
        for (int top = near; top < rows_; top += task_rows) {
          kernels_.subtract_adjoint(
              rectangle(top, std::min(rows_, top + task_rows), j, std::min(end, j + narrow)));
        }
      });
      for (int j = (end - 1) / narrow * narrow; j >= first; j -= narrow) {
        const int stop = std::min(end, j + narrow);
        kernels_.subtract_adjoint(rectangle(stop, near, j, stop));
        backward_triangle(j, stop);
      }
    }
  }

 private:
  /// Narrow triangles are solved one scalar at a time. Below a wide block, others may help.
  static constexpr int narrow = 8;
  static constexpr int wide = 128;
  /// A narrow block of this many rows stays in the first-level cache for every right-hand side.
  static constexpr int task_rows = 4096 / sizeof(T);

  /// The end of the rows that the owner of the front handles with the wide block that ends at
  /// `end`.
  [[nodiscard]] int near_rows(int end) const { return rows_ - end <= task_rows ? rows_ : end; }

  [[nodiscard]] Product<T> rectangle(int top, int bottom, int left, int right) const {
    return {panel_ + Index{left} * rows_ + top,
            rows_,
            bottom - top,
            right - left,
            t_ + left,
            t_ + top,
            rows_,
            count_};
  }

  void forward_triangle(int first, int end) const {
    for (int k = 0; k < count_; ++k) {
      T* const t = t_ + Index{k} * rows_;
      for (int i = first; i < end; ++i) {
        T sum = t[i];
        for (int j = first; j < i; ++j) sum -= panel_[Index{j} * rows_ + i] * t[j];
        t[i] = sum * inverse_root_[i];
      }
    }
  }

  void backward_triangle(int first, int end) const {
    for (int k = 0; k < count_; ++k) {
      T* const t = t_ + Index{k} * rows_;
      for (int j = end - 1; j >= first; --j) {
        T sum = t[j];
        for (int i = end - 1; i > j; --i) sum -= conj(panel_[Index{j} * rows_ + i]) * t[i];
        t[j] = sum * inverse_root_[j];
      }
    }
  }

  const Kernels<T>& kernels_ = kernels<T>();
  const T* panel_;
  const Real<T>* inverse_root_;
  int rows_;
  int pivots_;
  T* t_;
  int count_;
  Worker& worker_;
};

template <class T>
template <auto visit_front, auto direction>
void Cholesky<T>::sweep(const carya_block& x) {
  for (Index first = 0; first < x.columns; first += sweep_columns) {
    const auto count = static_cast<int>(std::min<Index>(sweep_columns, x.columns - first));
    vector_updates_.reserve(tree_.update_start[tree_.fronts] * count);
    Block<T> columns(x);
    columns.data = &columns(0, first);
    const auto visit = [&](int f, Worker& worker) {
      (this->*visit_front)(f, columns, count, worker);
    };
    const Team team = team_for(static_cast<double>(panel_start_.back()) * operations_per_entry);
    (room_->plan.schedule.*direction)(team, std::cref(visit));
  }
}

template <class T>
void Cholesky<T>::forward(const carya_block& x) {
  sweep<&Cholesky::forward_front, &Schedule::upward>(x);
}

template <class T>
void Cholesky<T>::backward(const carya_block& x) {
  sweep<&Cholesky::backward_front, &Schedule::downward>(x);
}

template <class T>
void Cholesky<T>::forward_front(int f, const Block<T>& x, int count, Worker& worker) const {
  const int first = tree_.pivot_start[f];
  const int pivots = tree_.pivots(f);
  const int rows = tree_.rows(f);
  const auto update = [&](int front, int k) {
    return vector_updates_.data() + tree_.update_start[front] * count +
           Index{k} * tree_.updates(front);
  };
  T* const block = own_room(worker);
  for (int k = 0; k < count; ++k) {
    T* const t = block + Index{k} * rows;
    std::fill(std::copy_n(&x(first, k), pivots, t), t + rows, T{});
    for (const int child : tree_.children(f)) {
      const T* from = update(child, k);
      for (const int i : tree_.parent_rows(child)) t[i] += *from++;
    }
  }
  FrontSolve<T>(panel(f), inverse_root_.data() + first, rows, pivots, block, count, worker)
      .forward();
  for (int k = 0; k < count; ++k) {
    const T* const t = block + Index{k} * rows;
    std::copy_n(t, pivots, &x(first, k));
    std::copy(t + pivots, t + rows, update(f, k));
  }
}

template <class T>
void Cholesky<T>::backward_front(int f, const Block<T>& x, int count, Worker& worker) const {
  const int first = tree_.pivot_start[f];
  const int pivots = tree_.pivots(f);
  const int rows = tree_.rows(f);
  T* const block = own_room(worker);
  for (int k = 0; k < count; ++k) {
    const T* const column = &x(0, k);
    T* to = std::copy_n(column + first, pivots, block + Index{k} * rows);
    for (Index r = tree_.update_start[f]; r < tree_.update_start[f + 1]; ++r)
      *to++ = column[tree_.update_row[r]];
  }
  FrontSolve<T>(panel(f), inverse_root_.data() + first, rows, pivots, block, count, worker)
      .backward();
  for (int k = 0; k < count; ++k) std::copy_n(block + Index{k} * rows, pivots, &x(first, k));
}

}  // namespace carya::backend::cpu
