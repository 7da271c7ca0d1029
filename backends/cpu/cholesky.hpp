// A multifrontal Cholesky factorization on the CPU. factor.hpp and solve.hpp hold the sweeps.
#pragma once

#include <memory>
#include <vector>

#include "common/front_ops.hpp"
#include "cpu/kernels.hpp"
#include "cpu/plan.hpp"

namespace carya::backend::cpu {

template <class T>
class Cholesky final : public carya_factors {
 public:
  Cholesky(carya_queue* queue, const Tree& tree);

  carya_factor_status factor(const void* values) override;
  void forward(const carya_block& x) override;
  void backward(const carya_block& x) override;

 private:
  /// Right-hand sides that pass through the factor together. Their rows borrow the strips' room.
  static constexpr int sweep_columns = 16;
  static_assert(sweep_columns <= block_pivots);
  /// What handling one entry of the factor costs, in floating-point operations.
  static constexpr double operations_per_entry = 100;

  /// What depends on the number of threads.
  struct Room {
    Room(const Cholesky& owner, int threads);

    Plan plan;
    Index strips_size;  ///< Each thread has its strips, then its stack.
    Index thread_size;
    Buffer<T> by_thread;
    Buffer<T> arena;
  };

  /// The threads for a sweep of that many operations, with the room made to fit them.
  Team team_for(double operations);
  [[nodiscard]] T* panel(int f) const { return factor_.data() + panel_start_[f]; }
  [[nodiscard]] T* own_room(const Worker& worker) const {
    return room_->by_thread.data() + worker.rank() * room_->thread_size;
  }

  [[nodiscard]] T* update_of(int f, const Worker& worker) const;
  void factor_front(int f, const T* values, Worker& worker) const;
  void add_children(int f, const Front<T>& front, int first, int end, const Worker& worker) const;
  void eliminate(const PivotBlock<T>& block, Worker& worker) const;

  template <auto visit_front, auto direction>
  void sweep(const carya_block& x);
  void forward_front(int f, const Block<T>& x, int count, Worker& worker) const;
  void backward_front(int f, const Block<T>& x, int count, Worker& worker) const;

  carya_queue* queue_;
  Tree tree_;
  const Kernels<T>& kernels_ = kernels<T>();
  std::vector<Index> panel_start_{0};
  std::vector<int> diagonal_entry_;
  int most_rows_ = 0;
  double operations_ = 0;
  Buffer<T> factor_;
  Buffer<Real<T>> inverse_root_;
  Buffer<T> vector_updates_;
  std::unique_ptr<Room> room_;
};

}  // namespace carya::backend::cpu
