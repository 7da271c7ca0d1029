// A multifrontal Cholesky factorization on the CPU. factor.hpp and solve.hpp hold the sweeps.
#pragma once

#include <algorithm>
#include <vector>

#include "common/front_ops.hpp"
#include "cpu/walker.hpp"

namespace carya::backend::cpu {

template <class T>
class Cholesky final : public carya_factors {
 public:
  static Index bytes(carya_queue* queue, const Tree& tree, carya_method /*method*/) {
    return Walker<T>::bytes(queue, tree, packed_update_sizes(tree), strips_size(tree)) +
           (panel_starts(tree).back() + tree.order) * Index{sizeof(T)};
  }

  Cholesky(carya_queue* queue, const Tree& tree, carya_method /*method*/)
      : queue_(queue),
        tree_(tree),
        panel_start_(panel_starts(tree)),
        diagonal_entry_(tree.order),
        factor_(panel_start_.back()),
        inverse_root_(tree.order),
        walker_(queue, tree, packed_update_sizes(tree), strips_size(tree)) {}

  carya_factor_status factor(const void* values, const carya_pivoting& pivoting) override;
  void forward(carya_mode mode, const carya_block& x) override;
  void backward(carya_mode mode, const carya_block& x) override;

  void pivots(void* values, std::int32_t* rows) override {
    cholesky_pivots<T>({inverse_root_.data(), inverse_root_.data() + tree_.order}, values, rows);
  }

 private:
  /// Right-hand sides that pass through the factor together. Their rows borrow the strips' room.
  static constexpr int sweep_columns = 16;
  static_assert(sweep_columns <= block_pivots);

  static std::vector<Index> panel_starts(const Tree& tree) {
    std::vector<Index> start(tree.fronts + 1);
    for (int f = 0; f < tree.fronts; ++f)
      start[f + 1] = start[f] + panel_column<block_pivots>(tree.variables(f), tree.pivots(f));
    return start;
  }

  static Index strips_size(const Tree& tree) {
    int rows = 0;
    for (int f = 0; f < tree.fronts; ++f) rows = std::max(rows, tree.variables(f));
    return Index{round_up(rows, kernels<T>().strip_rows)} * block_pivots;
  }

  [[nodiscard]] T* panel(int f) const { return factor_.data() + panel_start_[f]; }

  void factor_front(int f, const T* values, Worker& worker) const;
  void add_children(int f, const Front<T>& front, int first, int end, const Worker& worker) const;
  void eliminate(const PivotBlock<T>& block, Worker& worker) const;

  template <class Sweep>
  void for_column_runs(const carya_block& x, const Sweep& sweep);
  [[nodiscard]] auto trapezoid(int f, int count, const Worker& worker) const;
  void forward_front(int f, Dense<T> x, int count, Worker& worker) const;
  void backward_front(int f, Dense<T> x, int count, Worker& worker) const;

  carya_queue* queue_;
  Tree tree_;
  const Kernels<T>& kernels_ = kernels<T>();
  std::vector<Index> panel_start_;
  Buffer<int> diagonal_entry_;
  Buffer<T> factor_;
  Buffer<Real<T>> inverse_root_;
  Buffer<T> vector_updates_;
  Walker<T> walker_;
};

}  // namespace carya::backend::cpu
