// One triangular solve of ILU(0), in one launch, with a block for each chunk of
// cuda/sweep_plan.hpp. Teams of two warps take the steps in turn, and hand over by a barrier, so a
// team has the time of the others' steps for its loads. Recent results pass through a ring in
// shared memory. All others are read from the result itself, in which an entry is all ones until it
// is known.
#pragma once

#include "common/incomplete.hpp"
#include "common/scalar_code.hpp"
#include "cuda/operands.cuh"
#include "cuda/sweep_plan.hpp"

namespace carya::backend::cuda {

/// Each has a barrier of its own, and the widest scalar needs more registers.
template <class T>
constexpr int sweep_teams = sizeof(T) > 8 ? 10 : 15;

template <class T>
constexpr int ring_slots = sizeof(T) > 8 ? 2048 : 4096;

/// An entry that one block writes while others wait for it. Each of its parts is its own flag.
template <class T>
class Awaited {
  using Word = std::conditional_t<sizeof(Real<T>) == 4, int, long long>;
  static constexpr int words = is_complex<T> ? 2 : 1;

 public:
  Awaited() = default;

  __device__ explicit Awaited(const T& entry) {
#pragma unroll
    for (int w = 0; w < words; ++w) bits_[w] = word(entry, w).load(::cuda::memory_order_relaxed);
  }

  __device__ bool is_known() const { return bits_[0] != -1 && bits_[words - 1] != -1; }

  __device__ T value() const {
    T result;
    memcpy(&result, bits_, sizeof result);
    return result;
  }

  /// A NaN with the bits of an unknown entry becomes another NaN.
  __device__ static void give(T& entry, T value) {
    Word bits[words];
    memcpy(bits, &value, sizeof value);
#pragma unroll
    for (int w = 0; w < words; ++w)
      word(entry, w).store(bits[w] == -1 ? -2 : bits[w], ::cuda::memory_order_relaxed);
  }

  __device__ static void forget(T& entry) { memset(&entry, 0xFF, sizeof entry); }

 private:
  __device__ static auto word(const T& entry, int w) {
    return atomic(reinterpret_cast<Word*>(const_cast<T*>(&entry))[w]);
  }

  Word bits_[words];
};

/// A SweepPlan on the device, with the values.
template <class T>
struct Sweep {
  IncompleteLu<T> lu;
  bool is_upper;
  int chunk_rows, depth;
  Index slots;
  const int *chunk_start, *step_start, *slot_row;
  /// For entry k of a slot, at k * slots + slot: a row, or the complement of a place in the ring.
  int* source;
  T* value;
  T* scale;  ///< The inverse pivot for each slot of U.
  int* tickets;

  static constexpr int no_source = ~ring_slots<T>;

  __device__ int chunk_of(int row) const {
    return (is_upper ? lu.a.rows - 1 - row : row) / chunk_rows;
  }

  /// The first of a row's entries that has a slot.
  __device__ Entries slotted(int row) const {
    const Entries all = lu.part(row, is_upper);
    return {greater(all.first, all.end - warp_size * slot_entries), all.end};
  }
};

template <class T>
class SweepTeam {
 public:
  __device__ SweepTeam(const Sweep<T>& sweep, int chunk)
      : sweep_(sweep),
        first_(sweep.chunk_start[chunk]),
        end_(sweep.chunk_start[chunk + 1]),
        own_(slot_at(first_ + team())),
        next_(slot_at(first_ + team() + teams)),
        row_(row_at(own_)) {
    prefetch_slot(own_);
  }

  __device__ void run(Block<const T> from, Block<T> to, T* ring) {
    for (int step = first_ + team(); step < end_; step += teams) {
      int source[slot_entries];
      T value[slot_entries];
#pragma unroll
      for (int k = 0; k < slot_entries; ++k) {
        const bool exists = k < sweep_.depth && own_ >= 0;
        source[k] =
            exists ? load_once(sweep_.source + k * sweep_.slots + own_) : Sweep<T>::no_source;
        value[k] = exists ? load_once(sweep_.value + k * sweep_.slots + own_) : T{};
      }
      T sum = row_ >= 0 ? from(row_) : T{};
      const T scale = sweep_.is_upper && row_ >= 0 ? load_once(sweep_.scale + own_) : T{};
      const int next_row = row_at(next_);
      const int after_next = slot_at(step + 2 * teams);
      prefetch_slot(next_);

      const unsigned followers = __ballot_sync(whole_warp, row_ == follower_slot);
      const int behind = __ffs(static_cast<int>(~(followers >> 1U >> lane_index()))) - 1;
      if (followers == whole_warp - 1) sum -= unslotted_sum(shuffle(row_, 0), to);
      if (next_row >= 0) prefetch(&from(next_row));
      subtract_distant(sum, source, value, to);

      if (step > first_)
        asm volatile("barrier.sync %0, %1;" ::"r"(1 + team()), "n"(2 * step_slots) : "memory");
      T near[slot_entries];
#pragma unroll
      for (int k = 0; k < slot_entries; ++k) near[k] = ring[~source[k]];
#pragma unroll
      for (int k = 0; k < slot_entries; ++k) sum = multiply_add(-value[k], near[k], sum);
      int distance = 1;
      for (unsigned runs = followers; runs != 0; runs &= runs >> distance, distance *= 2) {
        const T other = shuffle(sum, lane_index() + distance);
        if (distance <= behind) sum += other;
      }
      if (sweep_.is_upper) sum = sum * scale;
      if (row_ >= 0) ring[own_ & (ring_slots<T> - 1)] = sum;
      if (step + 1 < end_)
        asm volatile("barrier.arrive %0, %1;" ::"r"(1 + (team() + 1) % teams), "n"(2 * step_slots)
                     : "memory");

      if (row_ >= 0) Awaited<T>::give(to(row_), sum);
      own_ = next_;
      next_ = after_next;
      row_ = next_row;
    }
  }

 private:
  static constexpr int teams = sweep_teams<T>;

  __device__ static int team() { return static_cast<int>(threadIdx.x) / step_slots; }

  /// This lane's slot in a step, or -1.
  __device__ int slot_at(int step) const {
    if (step >= end_) return -1;
    const int slot = sweep_.step_start[step] + static_cast<int>(threadIdx.x) % step_slots;
    return slot < sweep_.step_start[step + 1] ? slot : -1;
  }

  __device__ int row_at(int slot) const {
    return slot >= 0 ? load_once(sweep_.slot_row + slot) : idle_slot;
  }

  __device__ void prefetch_slot(int slot) const {
    if (slot < 0) return;
    for (int k = 0; k < sweep_.depth; ++k) {
      prefetch(sweep_.source + k * sweep_.slots + slot);
      prefetch(sweep_.value + k * sweep_.slots + slot);
    }
    if (sweep_.is_upper) prefetch(sweep_.scale + slot);
  }

  /// Takes in the entries that are not in the ring, and leaves them as zeros that are.
  __device__ static void subtract_distant(T& sum, int (&source)[slot_entries],
                                          T (&value)[slot_entries], Block<T> x) {
    Awaited<T> found[slot_entries];
#pragma unroll
    for (int k = 0; k < slot_entries; ++k) {
      if (source[k] >= 0) found[k] = Awaited<T>(x(source[k]));
    }
    for (bool is_waiting = true; is_waiting;) {
      is_waiting = false;
#pragma unroll
      for (int k = 0; k < slot_entries; ++k) {
        if (source[k] < 0 || found[k].is_known()) continue;
        found[k] = Awaited<T>(x(source[k]));
        is_waiting = true;
      }
    }
    __syncwarp();
#pragma unroll
    for (int k = 0; k < slot_entries; ++k) {
      if (source[k] < 0) continue;
      sum = multiply_add(-value[k], found[k].value(), sum);
      source[k] = Sweep<T>::no_source;
      value[k] = T{};
    }
  }

  /// This lane's share of what a very long row has beyond its slots.
  __device__ T unslotted_sum(int row, Block<T> x) const {
    const int first = sweep_.lu.part(row, sweep_.is_upper).first;
    const int count = sweep_.slotted(row).first - first;
    T sum{};
    for (int done = 0; done < count; done += slot_entries * warp_size) {
      int source[slot_entries];
      T value[slot_entries];
#pragma unroll
      for (int k = 0; k < slot_entries; ++k) {
        const int e = done + k * warp_size + lane_index();
        source[k] = e < count ? sweep_.lu.a.column[first + e] : Sweep<T>::no_source;
        value[k] = e < count ? sweep_.lu.values[first + e] : T{};
      }
      subtract_distant(sum, source, value, x);
    }
    return -sum;
  }

  const Sweep<T>& sweep_;
  int first_, end_;  ///< Steps.
  int own_, next_;   ///< Slots.
  int row_;
};

/// Each block ends by making its rows of `next_result` unknown, for the sweep that follows.
template <class T>
__global__ void __launch_bounds__(sweep_teams<T>* step_slots, 1)
    sweep_kernel(const __grid_constant__ Sweep<T> sweep, Block<const T> from, Block<T> to,
                 Block<T> next_result, const carya_complex* gate) {
  __shared__ T ring[ring_slots<T> + 1];
  if (thread_index() == 0) ring[ring_slots<T>] = T{};
  // The counter wraps to 0 for the next launch.
  const auto chunk = static_cast<int>(on_first_thread(
      [&] { return atomicInc(reinterpret_cast<unsigned*>(sweep.tickets), gridDim.x - 1); }));
  SweepTeam<T> team(sweep, chunk);
  follow_previous_kernel();
  if (is_shut(gate)) return;
  team.run(from, to, ring);
  __syncthreads();
  const Index rows = sweep.lu.a.rows;
  const Index end = lesser(Index{chunk + 1} * sweep.chunk_rows, rows);
  for (Index p = Index{chunk} * sweep.chunk_rows + thread_index(); p < end; p += thread_count())
    Awaited<T>::forget(next_result(sweep.is_upper ? rows - 1 - p : p));
}

}  // namespace carya::backend::cuda
