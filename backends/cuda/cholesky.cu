// A multifrontal Cholesky factorization on a GPU: its memory, and the few launches of each sweep.
#include <climits>

#include "common/front_ops.hpp"
#include "cuda/executor.cuh"
#include "cuda/factor.cuh"
#include "cuda/groups.hpp"
#include "cuda/solve.cuh"

namespace carya::backend::cuda {
namespace {

/// Puts a row of the matrix into its column of the factor, with a few threads.
template <class T>
struct ScatterRow {
  static constexpr int lanes = 4;

  const Front* fronts;
  int front_count;
  const int* entry_start;
  const int* entry_row;
  const T* values;
  T* factor;
  int* diagonal_entry;

  __device__ void operator()(Index thread, Index /*column*/) const {
    const auto i = static_cast<int>(thread / lanes);
    int f = 0;
    for (int count = front_count; count > 1; count -= count / 2) {
      if (fronts[f + count / 2].first_pivot <= i) f += count / 2;
    }
    const Front& front = fronts[f];
    const int j = i - front.first_pivot;
    T* const column = factor + front.panel + Index{j} * front.leading;
    const int first = entry_start[i];
    for (int e = entry_start[i + 1] - 1 - static_cast<int>(thread % lanes); e >= first;
         e -= lanes) {
      const int row = entry_row[e];
      if (row < 0) break;
      column[row < front.pivots ? row : row - front.pivots + front.update_offset] = conj(values[e]);
      if (row == j) diagonal_entry[i] = e;
    }
  }
};

template <class T>
class Cholesky final : public carya_factors {
  static_assert(geometry<T>.tiers.back().rows <= small_slots * warp_size);
  /// Right-hand sides that share a reading of the factor.
  static constexpr int group_width = 4;

 public:
  static Index bytes(carya_queue* /*queue*/, const Tree& tree, carya_method /*method*/) {
    const Plan plan(tree, geometry<T>);
    const auto size = [](const auto&... lists) {
      return (static_cast<Index>(std::span(lists).size_bytes()) + ...);
    };
    return (plan.factor_size + plan.arena_size + tree.order) * Index{sizeof(T)} +
           (2 * (tree.update_start[tree.fronts] + tree.order) + tree.entry_start[tree.order]) *
               Index{sizeof(int)} +
           size(plan.fronts, plan.pieces, plan.factor_tasks);
  }

  Cholesky(carya_queue* queue, const Tree& tree, carya_method /*method*/)
      : Cholesky(queue, tree, Plan(tree, geometry<T>), queue->stream) {}

  carya_factor_status factor(const void* values, const carya_pivoting& /*pivoting*/) override {
    const auto* const entries = static_cast<const T*>(values);
    queue_->cleared(factor_, factor_size_);
    int* const counters = queue_->cleared(counters_, factor_counters());
    Executor(queue_).for_each(
        Index{tree_.order} * ScatterRow<T>::lanes, 1,
        ScatterRow<T>{fronts_.data(), tree_.fronts, entry_start_.data(), entry_row_.data(), entries,
                      factor_.data(), diagonal_entry_.data()});
    // A solve that failed to enlarge the arena has lost it.
    const FactorSweep<T> sweep{device_tree(), arena_.reserve(arena_size_), counters, counters + 1,
                               counters + 1 + tree_.fronts};
    for (int t = 0; t < small_tiers; ++t) {
      const Tier tier = geometry<T>.tiers[t];
      launch(*queue_,
             {blocks_for(starts_[t].size), blocks_for(tier.threads),
              packed_size(tier.rows) * sizeof(T)},
             factor_small<T>, sweep, starts_[t].items.data());
    }
    launch(*queue_, {blocks_for(factor_tasks_.size), tile_threads, TileFactor<T>::shared_bytes},
           factor_tiles<T>, sweep, factor_tasks_.items.data());
    return judge_pivots<Executor>(
        queue_, JudgePivot<T>{inverse_root_.data(), entries, diagonal_entry_.data(), tree_.order});
  }

  void forward(carya_mode /*mode*/, const carya_block& x) override {
    for_sweeps(x, [&]<int Width>(const SolveSweep<T, Width>& sweep) {
      run_small(sweep, forward_small<T, Width>, small_leaves_);
      run_tiles<true>(sweep, forward_tasks_);
    });
  }

  void backward(carya_mode /*mode*/, const carya_block& x) override {
    for_sweeps(x, [&]<int Width>(const SolveSweep<T, Width>& sweep) {
      run_tiles<false>(sweep, backward_tasks_);
      run_small(sweep, backward_small<T, Width>, small_downward_);
    });
  }

  void pivots(void* values, std::int32_t* rows) override {
    std::vector<Real<T>> inverse_root(tree_.order);
    queue_->download(inverse_root.data(), inverse_root_.data(), tree_.order);
    cholesky_pivots<T>(inverse_root, values, rows);
  }

 private:
  Cholesky(carya_queue* queue, const Tree& tree, const Plan& plan, cudaStream_t stream)
      : queue_(queue),
        tree_(tree),
        factor_size_(plan.factor_size),
        arena_size_(plan.arena_size),
        tile_rows_(plan.tile_rows),
        factor_(plan.factor_size),
        arena_(plan.arena_size),
        inverse_root_(tree.order),
        counters_(factor_counters()),
        fronts_(plan.fronts, stream),
        child_({tree.child, tree.child + tree.child_start[tree.fronts]}, stream),
        update_row_({tree.update_row, tree.update_row + tree.update_start[tree.fronts]}, stream),
        parent_row_({tree.parent_row, tree.parent_row + tree.update_start[tree.fronts]}, stream),
        diagonal_entry_(tree.order),
        entry_start_({tree.entry_start, tree.entry_start + tree.order + 1}, stream),
        entry_row_({tree.entry_row, tree.entry_row + tree.entry_start[tree.order]}, stream),
        pieces_(plan.pieces, stream),
        small_leaves_(plan.small_leaves, stream),
        small_downward_(plan.small_downward, stream),
        factor_tasks_(plan.factor_tasks, stream),
        forward_tasks_(plan.forward_tasks, stream),
        backward_tasks_(plan.backward_tasks, stream) {
    for (int t = 0; t < small_tiers; ++t) starts_[t] = {plan.starts[t], stream};
  }

  [[nodiscard]] Index factor_counters() const { return Index{1} + tree_.fronts + tile_rows_; }

  [[nodiscard]] DeviceTree<T> device_tree() const {
    return {fronts_.data(), child_.data(),  update_row_.data(),  parent_row_.data(),
            pieces_.data(), factor_.data(), inverse_root_.data()};
  }

  /// Fewer than two groups would gain less than they add to the chain of fronts.
  template <class Run>
  void for_sweeps(const carya_block& x, const Run& run_sweep) {
    x.columns < 2 * group_width ? in_groups<1>(x, run_sweep) : in_groups<group_width>(x, run_sweep);
  }

  /// Takes as many groups at once as 32-bit tickets can number.
  template <int Width, class Run>
  void in_groups(const carya_block& x, const Run& run_sweep) {
    const Index most = INT_MAX / (Index{tree_.fronts} + tile_rows_);
    for (Index first = 0; first < x.columns; first += most) {
      const auto columns = static_cast<int>(std::min(most, x.columns - first));
      const int count = ceil_div(columns, Width);
      const Index per_kind = Index{tree_.fronts} * count;
      // Fewer columns may be more groups, and must not move what a graph has captured.
      queue_->grown(counters_, 2 + 2 * Index{tree_.fronts} * std::min(columns, 2 * group_width));
      int* const counters = queue_->cleared(counters_, 2 + 2 * per_kind);
      T* const updates = queue_->grown(arena_, tree_.update_start[tree_.fronts] * count * Width);
      run_sweep(SolveSweep<T, Width>{device_tree(), &Block<T>(x)(0, first), x.column_stride,
                                     columns, count, reinterpret_cast<Several<T, Width>*>(updates),
                                     counters, counters + 2, counters + 2 + per_kind});
    }
  }

  template <class Sweep>
  void run_small(const Sweep& sweep, void (*kernel)(Sweep, const int*),
                 const WorkList<int>& list) const {
    launch(*queue_, {blocks_for(list.size * sweep.count), warp_size}, kernel, sweep,
           list.items.data());
  }

  template <bool Forward, int Width>
  void run_tiles(const SolveSweep<T, Width>& sweep, const WorkList<Task>& list) const {
    launch(*queue_,
           {blocks_for(list.size * sweep.count), solve_warps * warp_size,
            sizeof(typename TileSolve<T, Width>::Shared)},
           solve_tiles<T, Width, Forward>, sweep, list.items.data());
  }

  carya_queue* queue_;
  Tree tree_;
  Index factor_size_;
  Index arena_size_;
  int tile_rows_;
  Buffer<T> factor_;
  Buffer<T> arena_;  ///< The fronts' updates, of the matrix or of the right-hand sides.
  Buffer<Real<T>> inverse_root_;
  Buffer<int> counters_;
  Buffer<Front> fronts_;
  Buffer<int> child_;
  Buffer<int> update_row_;
  Buffer<int> parent_row_;
  Buffer<int> diagonal_entry_;
  Buffer<int> entry_start_;
  Buffer<int> entry_row_;
  Buffer<Piece> pieces_;
  std::array<WorkList<int>, small_tiers> starts_;
  WorkList<int> small_leaves_;
  WorkList<int> small_downward_;
  WorkList<Task> factor_tasks_;
  WorkList<Task> forward_tasks_;
  WorkList<Task> backward_tasks_;
};

}  // namespace

const carya_front_ops front_ops = FrontOps<Cholesky, DeviceScope>::table;

}  // namespace carya::backend::cuda
