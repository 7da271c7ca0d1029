// ILU(0) on a GPU: its memory, its factorization, and the packing of the factors for the sweeps.
#pragma once

#include <array>

#include "common/krylov_ops.hpp"
#include "cuda/sweep.cuh"

namespace carya::backend::cuda {

/// The crew of common/incomplete.hpp, as a warp.
struct RowWarp {
  static constexpr int lanes = warp_size;

  __device__ static int lane() { return lane_index(); }
  __device__ static void sync() { __syncwarp(); }
  template <class Value>
  __device__ static Value sum(Value value) {
    return lane_sum(value);
  }

  __device__ void wait(int k) const { wait_for(is_done[k], 1); }
  __device__ void enter(Entries own) { row = own; }
  __device__ int find(int j) const { return row.find(column, j); }

  const int* column;
  int* is_done;
  Entries row{};
};

constexpr int factor_row_threads = 256;

/// Warps take the rows of a chunk in the forward sweep's order. The first blocks to start serve one
/// chunk each, so a row waits only for rows that are sure to be done.
template <class T>
__global__ void __launch_bounds__(factor_row_threads)
    factor_rows_kernel(const __grid_constant__ IncompleteLu<T> lu, SweepOrder sweep,
                       int* counters) {
  const int chunks = sweep.chunks();
  const int chunk = take_ticket(counters[chunks]) % chunks;
  const int first = chunk * sweep.chunk_rows;
  RowWarp crew{lu.a.column, counters + chunks + 1};
  const int count = lesser(sweep.chunk_rows, lu.a.rows - first);
  const int batch = sweep.is_spread ? 2 : 1;  // All warps share one counter there.
  for (int taken = 0;; ++taken) {
    if (taken % batch == 0)
      taken = shuffle(lane_index() == 0 ? atomicAdd(counters + chunk, batch) : 0, 0);
    if (taken >= count) return;
    const int row = sweep.order[first + taken];
    lu.factor_row(row, crew);
    __syncwarp();
    if (lane_index() == 0) atomic(crew.is_done[row]).store(1, ::cuda::memory_order_release);
  }
}

/// Fills one row's slots. U's rows are divided by their pivots.
template <class T>
struct PackRow {
  Sweep<T> sweep;
  const T* inverse;

  __device__ void operator()(Index position, Index /*column*/) const {
    const int row = sweep.order[position];
    const Entries entries = sweep.slotted(row);
    Slot<T> slot{};
    slot.scale = sweep.is_upper ? inverse[row] : from_real<T>(1);
    for (int s = 0; s < slots_for(entries.size()); ++s) {
#pragma unroll
      for (int k = 0; k < slot_entries; ++k) {
        const bool exists = s * slot_entries + k < entries.size();
        const int e = entries.first + (exists ? s * slot_entries + k : 0);
        slot.value[k] = exists ? sweep.values[e] * slot.scale : T{};
        slot.source[k] = exists ? source(row, sweep.pattern.a.column[e]) : Slot<T>::no_source;
      }
      slot.row = s == 0 ? row : Slot<T>::follower;
      store(sweep.slots + sweep.slot_of[row] + s, slot);
    }
  }

  /// The row's own step must not overwrite it.
  __device__ int source(int row, int column) const {
    const bool is_in_ring =
        !sweep.is_spread &&
        sweep.turned(column) / sweep.chunk_rows == sweep.turned(row) / sweep.chunk_rows &&
        sweep.slot_of[row] - sweep.slot_of[column] <= ring_slots<T> - step_slots;
    return is_in_ring ? ~(sweep.slot_of[column] & (ring_slots<T> - 1)) : column;
  }
};

template <class T>
class Incomplete : public carya_incomplete {
 public:
  Incomplete(carya_queue& queue, const carya_csr& a)
      : upper_start_(a.rows),
        lu_{split(queue, a, upper_start_.data()), nullptr, nullptr},
        plans_{SweepPlan(queue, lu_, false), SweepPlan(queue, lu_, true)} {
    arena_.make([&] {
      arena_.add(lu_.values, a.entries);
      arena_.add(lu_.inverse, a.rows);
      arena_.add(between_, a.rows);
      arena_.add(counters_, counter_count());
      for (const int side : {0, 1}) {
        sweeps_[side] = {plans_[side].order(), lu_.values, nullptr, nullptr};
        arena_.add(sweeps_[side].slots, plans_[side].slots());
        arena_.add(sweeps_[side].tickets, 1);
      }
    });
    for (const int side : {0, 1}) {
      queue.fill(sweeps_[side].slots, 0xFF, plans_[side].slots() * Index{sizeof(Slot<T>)});
      queue.fill(sweeps_[side].tickets, 0, sizeof(int));
    }
    queue.fill(between_, 0xFF, a.rows * Index{sizeof(T)});
  }

  int factor(carya_queue& queue, double shift, bool is_definite) override {
    queue.refuse_capture();
    lu_.shift = shift;
    lu_.is_definite = is_definite;
    queue.fill(counters_, 0, counter_count() * Index{sizeof(int)});
    const SweepOrder& forward = plans_[0].order();
    constexpr int rows_for_block = 4 * factor_row_threads / warp_size;
    const auto for_chunk = lesser<Index>(ceil_div<Index>(forward.chunk_rows, rows_for_block),
                                         greater(8 * queue.processors / forward.chunks(), 1));
    launch(queue, {blocks_for(for_chunk * forward.chunks()), factor_row_threads},
           factor_rows_kernel<T>, lu_, forward, counters_);
    for (const Sweep<T>& sweep : sweeps_)
      Executor(&queue).for_each(lu_.a.rows, 1, PackRow<T>{sweep, lu_.inverse});
    return first_rows<Executor>(&queue, lu_.a.rows, FindFailedPivot<T>{lu_.inverse, lu_.a.rows})[0];
  }

  void apply(carya_queue& queue, const void* from, void* to, const carya_complex* gate) override {
    require_aligned<T>(from);
    require_aligned<T>(to);
    const auto sweep = [&](int side, const void* b, void* x, void* next_result) {
      const Sweep<T>& own = sweeps_[side];
      const Shape spread{blocks_for(plans_[side].steps(), spread_steps), spread_steps * step_slots,
                         0, true};
      const Shape by_chunk{blocks_for(own.chunks()), sweep_teams<T> * step_slots, 0, true};
      launch(queue, own.is_spread ? spread : by_chunk,
             own.is_spread ? spread_sweep_kernel<T> : chunk_sweep_kernel<T>, own,
             static_cast<const T*>(b), static_cast<T*>(x), static_cast<T*>(next_result), gate);
    };
    sweep(0, from, between_, to);
    sweep(1, between_, to, between_);
  }

 private:
  static Triangles split(carya_queue& queue, const carya_csr& a, int* upper_start) {
    queue.refuse_capture();
    Executor(&queue).for_each(a.rows, 1, FindUpperStart{a, upper_start});
    return {a, upper_start};
  }

  /// A counter for each chunk, one for tickets, and a flag for each row.
  [[nodiscard]] Index counter_count() const {
    return Index{plans_[0].order().chunks()} + 1 + lu_.a.rows;
  }

  Buffer<int> upper_start_;
  IncompleteLu<T> lu_;
  std::array<SweepPlan, 2> plans_;
  Arena arena_;
  std::array<Sweep<T>, 2> sweeps_{};
  T* between_ = nullptr;  ///< The forward sweep's result.
  int* counters_ = nullptr;
};

}  // namespace carya::backend::cuda
