// One triangular solve of ILU(0) in one launch, in either way of cuda/sweep_plan.hpp. It finds x
// unknown, and makes `next_result` so for the sweep that follows. That may be b.
#pragma once

#include "common/scalar_code.hpp"
#include "cuda/slots.cuh"
#include "cuda/turns.cuh"

namespace carya::backend::cuda {

/// Each has a barrier of its own, and the widest scalar needs more registers.
template <class T>
constexpr int sweep_teams = sizeof(T) > 8 ? 10 : 15;

/// Keeps the compiler from putting off the making of a value.
template <class Value>
__device__ void settle(Value& value) {
  value = shuffle_words(value, [](auto word) {
    // NOLINTNEXTLINE(bugprone-branch-clone): the constraints differ.
    if constexpr (std::is_same_v<decltype(word), double>) {
      asm volatile("" : "+d"(word));
    } else if constexpr (std::is_same_v<decltype(word), float>) {
      asm volatile("" : "+f"(word));
    } else {
      asm volatile("" : "+r"(word));
    }
    return word;
  });
}

template <class T>
using SweepTurns = Turns<sweep_teams<T>, step_slots>;

/// Teams of two warps take a chunk's steps in turn, so a team has the time of the others' steps for
/// its loads. Recent results pass through the ring.
template <class T>
class SweepTeam {
 public:
  __device__ SweepTeam(const Sweep<T>& sweep, int chunk, T* ring, const SweepTurns<T>& turns)
      : sweep_(sweep),
        ring_(ring),
        turns_(turns),
        step_(sweep.chunk_start[chunk] + turns.team()),
        end_(sweep.chunk_start[chunk + 1]),
        own_(sweep.slot_at(step_, end_)),
        next_(sweep.slot_at(step_ + teams, end_)) {}

  __device__ void run(const T* b, T* x) {
    if (turns_.team() == teams - 1) turns_.give();
    Slot<T> coming = sweep_.load_slot(own_);
    for (; step_ < end_; step_ += teams) {
      Slot<T> slot = coming;
      T sum = slot.row >= 0 ? b[slot.row] : T{};
      coming = sweep_.load_slot(next_);
      const int after_next = sweep_.slot_at(step_ + 2 * teams, end_);
      const unsigned followers = lanes_where(slot.row == Slot<T>::follower);
      sum = start_sum(sweep_, slot, followers, sum, x);
      if (coming.row >= 0) prefetch(b + coming.row);
      sum = take_turn(slot, sum, followers);
      if (slot.row >= 0) Awaited<T>::give(x[slot.row], sum);
      own_ = next_;
      next_ = after_next;
    }
    if (step_ == end_) turns_.await();
  }

 private:
  static constexpr int teams = sweep_teams<T>;

  /// The chain of these sets the pace, so all that can be is worked out before the turn comes.
  __device__ T take_turn(Slot<T>& slot, T sum, unsigned followers) {
    const auto in_ring = [](int place) { return place * unsigned{sizeof(T)}; };
    const auto at = [&](unsigned offset) -> T& {
      return *reinterpret_cast<T*>(reinterpret_cast<char*>(ring_) + offset);
    };
    unsigned source[slot_entries];
#pragma unroll
    for (int k = 0; k < slot_entries; ++k) {
      settle(source[k] = in_ring(~slot.source[k]));
      settle(slot.value[k]);
    }
    unsigned result = in_ring(own_ & (ring_slots<T> - 1));
    settle(result);
    settle(sum);
    turns_.await();
#pragma unroll
    for (int k = 0; k < slot_entries; ++k) sum = multiply_add(-slot.value[k], at(source[k]), sum);
    if (followers != 0) sum = join_followers(sum, followers);
    if (slot.row >= 0) at(result) = sum;
    turns_.give();
    return sum;
  }

  const Sweep<T>& sweep_;
  T* ring_;
  SweepTurns<T> turns_;
  int step_, end_;
  int own_, next_;  ///< Slots.
};

/// As take_ticket, with a counter that is 0 again for the next launch.
__device__ inline int take_wrapping_ticket(unsigned& counter) {
  return static_cast<int>(on_first_thread([&] { return atomicInc(&counter, gridDim.x - 1); }));
}

/// A block for each chunk.
template <class T>
__global__ void __launch_bounds__(sweep_teams<T>* step_slots, 1)
    chunk_sweep_kernel(const __grid_constant__ Sweep<T> sweep, const T* b, T* x, T* next_result,
                       const carya_complex* gate) {
  __shared__ T ring[ring_slots<T> + 1];
  __shared__ typename SweepTurns<T>::Barriers barriers;
  const SweepTurns<T> turns(barriers);
  if (thread_index() == 0) ring[ring_slots<T>] = T{};
  const int chunk = take_wrapping_ticket(*sweep.tickets);
  SweepTeam<T> team(sweep, chunk, ring, turns);
  follow_previous_kernel();
  if (is_shut(gate)) return;
  team.run(b, x);
  __syncthreads();
  const auto end = lesser<Index>(Index{chunk + 1} * sweep.chunk_rows, sweep.pattern.a.rows);
  for (Index p = Index{chunk} * sweep.chunk_rows + thread_index(); p < end; p += thread_count())
    Awaited<T>::forget(next_result[sweep.turned(static_cast<int>(p))]);
}

constexpr int spread_steps = 4;

/// A block for every few steps of one chunk, which is the whole matrix.
template <class T>
__global__ void __launch_bounds__(spread_steps* step_slots)
    spread_sweep_kernel(const __grid_constant__ Sweep<T> sweep, const T* b, T* x, T* next_result,
                        const carya_complex* gate) {
  const int step =
      take_wrapping_ticket(*sweep.tickets) * spread_steps + thread_index() / step_slots;
  const int own = sweep.slot_at(step, sweep.chunk_start[1]);
  follow_previous_kernel();
  Slot<T> slot = sweep.load_slot(own);
  if (is_shut(gate)) return;
  const unsigned followers = lanes_where(slot.row == Slot<T>::follower);
  const T sum = join_followers(
      start_sum(sweep, slot, followers, slot.row >= 0 ? b[slot.row] : T{}, x), followers);
  if (slot.row < 0) return;
  Awaited<T>::give(x[slot.row], sum);
  Awaited<T>::forget(next_result[slot.row]);
}

}  // namespace carya::backend::cuda
