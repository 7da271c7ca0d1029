// ILU(0) on a GPU: its memory, its factorization, and the packing of the factors for the sweeps.
#pragma once

#include <array>
#include <utility>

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
    factor_rows_kernel(const __grid_constant__ Sweep<T> sweep, int chunks, int* counters) {
  const int chunk = take_ticket(counters[chunks]) % chunks;
  const int first = sweep.step_start[sweep.chunk_start[chunk]];
  const int count = sweep.step_start[sweep.chunk_start[chunk + 1]] - first;
  RowWarp crew{sweep.lu.a.column, counters + chunks + 1};
  while (true) {
    const int slot = shuffle(lane_index() == 0 ? atomicAdd(counters + chunk, 1) : 0, 0);
    if (slot >= count) return;
    const int row = sweep.slot_row[first + slot];
    if (row < 0) continue;
    sweep.lu.factor_row(row, crew);
    __syncwarp();
    if (lane_index() == 0) atomic(crew.is_done[row]).store(1, ::cuda::memory_order_release);
  }
}

struct FindSlot {
  const int* slot_row;
  int* slot_of;

  __device__ void operator()(Index slot, Index /*column*/) const {
    if (slot_row[slot] >= 0) slot_of[slot_row[slot]] = static_cast<int>(slot);
  }
};

template <class T>
struct PackSlot {
  Sweep<T> sweep;
  const int* slot_of;

  __device__ void operator()(Index slot, Index /*column*/) const {
    Index leader = slot;
    while (sweep.slot_row[leader] == follower_slot) --leader;
    const int row = sweep.slot_row[leader];
    const Entries entries = row >= 0 ? sweep.slotted(row) : Entries{};
    for (int k = 0; k < sweep.depth; ++k) {
      const Index e = entries.first + (slot - leader) * slot_entries + k;
      sweep.value[k * sweep.slots + slot] = e < entries.end ? sweep.lu.values[e] : T{};
      sweep.source[k * sweep.slots + slot] =
          e < entries.end ? source(row, sweep.lu.a.column[e], slot) : Sweep<T>::no_source;
    }
    if (sweep.is_upper && row >= 0) sweep.scale[slot] = sweep.lu.inverse[row];
  }

  __device__ int source(int row, int column, Index slot) const {
    const bool is_in_ring = sweep.chunk_of(column) == sweep.chunk_of(row) &&
                            slot - slot_of[column] <= ring_slots<T> - step_slots;
    return is_in_ring ? ~(slot_of[column] & (ring_slots<T> - 1)) : column;
  }
};

/// Lays arrays out in one allocation, which costs a small matrix less than many would.
class Arena {
 public:
  template <class Item>
  void add(Item*& array, Index size) {
    array = memory_.data() == nullptr ? nullptr : reinterpret_cast<Item*>(memory_.data() + used_);
    used_ += round_up<Index>(size * Index{sizeof(Item)}, 256);
  }

  /// Calls lay_out() once to measure, and once to place.
  template <class LayOut>
  void make(const LayOut& lay_out) {
    lay_out();
    memory_.reserve(std::exchange(used_, 0));
    lay_out();
  }

 private:
  Buffer<std::byte> memory_;
  Index used_ = 0;
};

template <class T>
class Incomplete : public carya_incomplete {
 public:
  Incomplete(carya_queue& queue, const carya_csr& a) {
    queue.refuse_capture();
    const std::array<SweepPlan, 2> plans = plan_sweeps(queue, a);
    IncompleteLu<T> lu{a, nullptr, nullptr, nullptr};
    chunks_ = {count_chunks(plans[0]), count_chunks(plans[1])};
    arena_.make([&] {
      arena_.add(lu.upper_start, a.rows);
      arena_.add(lu.values, a.entries);
      arena_.add(lu.inverse, a.rows);
      arena_.add(between_, a.rows);
      arena_.add(counters_, counter_count(a));
      for (const int side : {0, 1}) lay_out(sweeps_[side], lu, side == 1, plans[side]);
    });
    for (const int side : {0, 1}) {
      upload(sweeps_[side].chunk_start, plans[side].chunk_start, queue);
      upload(sweeps_[side].step_start, plans[side].step_start, queue);
      upload(sweeps_[side].slot_row, plans[side].slot_row, queue);
      queue.fill(sweeps_[side].tickets, 0, sizeof(int));
    }
    queue.fill(between_, 0xFF, a.rows * Index{sizeof(T)});
    Executor(&queue).for_each(a.rows, 1, FindUpperStart{a, lu.upper_start});
  }

  int factor(carya_queue& queue, double shift, bool must_be_positive) override {
    queue.refuse_capture();
    IncompleteLu<T>& lu = sweeps_[0].lu;
    lu.shift = shift;
    lu.must_be_positive = must_be_positive;
    queue.fill(counters_, 0, counter_count(lu.a) * Index{sizeof(int)});
    constexpr int rows_for_block = 4 * factor_row_threads / warp_size;
    const Index for_chunk = lesser<Index>(ceil_div(sweeps_[0].chunk_rows, rows_for_block),
                                          greater(4 * queue.processors / chunks_[0], 1));
    launch(queue, {blocks_for(for_chunk * chunks_[0]), factor_row_threads}, factor_rows_kernel<T>,
           sweeps_[0], chunks_[0], counters_);
    const Executor executor(&queue);
    for (const Sweep<T>& sweep : sweeps_) {
      executor.for_each(sweep.slots, 1, FindSlot{sweep.slot_row, counters_});
      executor.for_each(sweep.slots, 1, PackSlot<T>{sweep, counters_});
    }
    return first_rows<Executor>(&queue, lu.a.rows, FindFailedPivot<T>{lu.inverse, lu.a.rows})[0];
  }

  void apply(carya_queue& queue, const carya_block& from, const carya_block& to,
             const carya_complex* gate) override {
    const carya_block between{between_, from.rows, 1, 1, 0};
    const auto sweep = [&](int side, const carya_block& b, const carya_block& x,
                           const carya_block& next) {
      launch(queue, {blocks_for(chunks_[side]), sweep_teams<T> * step_slots, 0, true},
             sweep_kernel<T>, sweeps_[side], checked_block<const T>(b), checked_block<T>(x),
             checked_block<T>(next), gate);
    };
    sweep(0, from, between, to);
    sweep(1, between, to, between);
  }

 private:
  static std::array<SweepPlan, 2> plan_sweeps(carya_queue& queue, carya_csr a) {
    detail::Array<int> row_start(a.rows + 1);
    detail::Array<int> column(a.entries);
    download(row_start.data(), a.row_start, a.rows + 1, queue.stream);
    download(column.data(), a.column, a.entries, queue.stream);
    a.row_start = row_start.data();
    a.column = column.data();
    return SweepPlan::for_both(a, queue.processors);
  }

  static int count_chunks(const SweepPlan& plan) {
    return static_cast<int>(plan.chunk_start.size()) - 1;
  }

  static void upload(const int* to, std::span<const int> host, const carya_queue& queue) {
    check(cudaMemcpyAsync(const_cast<int*>(to), host.data(), host.size_bytes(),
                          cudaMemcpyHostToDevice, queue.stream));
  }

  /// A counter for each chunk, one for tickets, and a flag for each row.
  [[nodiscard]] Index counter_count(const carya_csr& a) const {
    return Index{chunks_[0]} + 1 + a.rows;
  }

  void lay_out(Sweep<T>& sweep, const IncompleteLu<T>& lu, bool is_upper, const SweepPlan& plan) {
    sweep.lu = lu;
    sweep.is_upper = is_upper;
    sweep.chunk_rows = plan.chunk_rows;
    sweep.depth = plan.depth;
    sweep.slots = std::ssize(plan.slot_row);
    arena_.add(sweep.chunk_start, std::ssize(plan.chunk_start));
    arena_.add(sweep.step_start, std::ssize(plan.step_start));
    arena_.add(sweep.slot_row, sweep.slots);
    arena_.add(sweep.source, sweep.depth * sweep.slots);
    arena_.add(sweep.value, sweep.depth * sweep.slots);
    arena_.add(sweep.scale, is_upper ? sweep.slots : 0);
    arena_.add(sweep.tickets, 1);
  }

  Arena arena_;
  std::array<Sweep<T>, 2> sweeps_{};
  std::array<int, 2> chunks_{};
  T* between_ = nullptr;  ///< The forward sweep's result.
  int* counters_ = nullptr;
};

}  // namespace carya::backend::cuda
