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

/// One lane's work in a step: scale b(row), less its values times their sources. A row's further
/// slots are followers, whose sums it adds. A slot that is all ones is idle.
template <class T>
struct alignas(16) Slot {
  static constexpr int idle = -1;
  static constexpr int follower = -2;
  /// A place in the ring that always holds 0.
  static constexpr int no_source = ~ring_slots<T>;

  T value[slot_entries];
  T scale;
  int source[slot_entries];  ///< A row, or the complement of a place in the ring.
  int row;
};

template <class T>
struct Sweep : SweepOrder {
  const T* values;  ///< Of the factors, in the matrix's order.
  Slot<T>* slots;
  int* tickets;
  int few;  // KNOB

  /// Those of a row's entries that have a slot.
  __device__ Entries slotted(int row) const {
    const Entries all = entries(row);
    return {greater(all.first, all.end - most_row_slots * slot_entries), all.end};
  }
};

/// Keeps the compiler from putting off the making of a value.
template <class Value>
__device__ void settle(Value& value) {
  value = shuffle_words(value, [](auto word) {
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
class SweepTeam {
 public:
  __device__ SweepTeam(const Sweep<T>& sweep, int chunk, T* ring)
      : sweep_(sweep),
        ring_(ring),
        step_(sweep.chunk_start[chunk] + team()),
        end_(sweep.chunk_start[chunk + 1]),
        own_(slot_at(step_)),
        next_(slot_at(step_ + teams)) {}

  __device__ void run(const T* b, T* x) {
    if (team() == teams - 1) hand_over();
    Slot<T> coming = load_slot(own_);
    for (; step_ < end_; step_ += teams) {
      Slot<T> slot = coming;
      T sum = slot.row >= 0 ? b[slot.row] : T{};
      coming = load_slot(next_);
      const int after_next = slot_at(step_ + 2 * teams);
      const unsigned followers = __ballot_sync(whole_warp, slot.row == Slot<T>::follower);
      if (followers == whole_warp - 1) sum -= unslotted_sum(shuffle(slot.row, 0), x);
      sum = sum * slot.scale - distant_sum(slot, x, sweep_.few);
      if (coming.row >= 0) prefetch(b + coming.row);
      sum = take_turn(slot, sum, followers);
      if (slot.row >= 0) Awaited<T>::give(x[slot.row], sum);
      own_ = next_;
      next_ = after_next;
    }
    if (step_ == end_) await_turn();
  }

 private:
  static constexpr int teams = sweep_teams<T>;

  __device__ static int team() { return static_cast<int>(threadIdx.x) / step_slots; }

  __device__ void await_turn() const {
    asm volatile("bar.sync %0, %1;" ::"r"(own_barrier_), "n"(2 * step_slots) : "memory");
  }

  __device__ void hand_over() const {
    asm volatile("bar.arrive %0, %1;" ::"r"(next_barrier_), "n"(2 * step_slots) : "memory");
  }

  /// This lane's slot in a step, or -1.
  __device__ int slot_at(int step) const {
    if (step >= end_) return -1;
    const int slot = sweep_.step_start[step] + static_cast<int>(threadIdx.x) % step_slots;
    return slot < sweep_.step_start[step + 1] ? slot : -1;
  }

  __device__ Slot<T> load_slot(int at) const {
    Slot<T> slot{};
    slot.row = Slot<T>::idle;
    return at >= 0 ? load_once(sweep_.slots + at) : slot;
  }

  /// The chain of these sets the pace, so all that can be is worked out before the turn comes.
  __device__ T take_turn(Slot<T>& slot, T sum, unsigned followers) const {
    const auto in_ring = [](int place) { return place * unsigned{sizeof(T)}; };
    const auto at = [&](unsigned offset) -> T& { return *reinterpret_cast<T*>(reinterpret_cast<char*>(ring_) + offset); };
    unsigned source[slot_entries];
#pragma unroll
    for (int k = 0; k < slot_entries; ++k) {
      settle(source[k] = in_ring(~slot.source[k]));
      settle(slot.value[k]);
    }
    unsigned result = in_ring(own_ & (ring_slots<T> - 1));
    int behind = __ffs(static_cast<int>(~(followers >> 1U >> lane_index()))) - 1;
    settle(result);
    settle(behind);
    settle(sum);
    __syncwarp();
    await_turn();
#pragma unroll
    for (int k = 0; k < slot_entries; ++k) sum = multiply_add(-slot.value[k], at(source[k]), sum);
    for (int distance = 1; followers != 0; followers &= followers >> distance, distance *= 2) {
      const T other = shuffle_words(
          sum, [=](auto word) { return __shfl_down_sync(whole_warp, word, distance); });
      if (distance <= behind) sum += other;
    }
    if (slot.row >= 0) at(result) = sum;
    __syncwarp();
    hand_over();
    return sum;
  }

  /// The sum over the entries that are not in the ring, which it leaves as zeros that are. While
  /// many lanes wait, only the last asks again, so as not to slow down the teams that have work.
  __device__ static T distant_sum(Slot<T>& slot, const T* x, int few) {
    Awaited<T> found[slot_entries];
    unsigned wanted = 0;
#pragma unroll
    for (int k = 0; k < slot_entries; ++k) {
      if (slot.row == Slot<T>::idle) slot.source[k] = Slot<T>::no_source;
      if (slot.source[k] >= 0) wanted |= 1U << k;
    }
    if (!__any_sync(whole_warp, wanted != 0)) return T{};
    for (unsigned asking = whole_warp; asking != 0;) {
      const unsigned asked = (asking >> lane_index() & 1U) != 0 ? wanted : 0;
#pragma unroll
      for (int k = 0; k < slot_entries; ++k) {
        if ((asked >> k & 1U) != 0) found[k] = Awaited<T>(x[slot.source[k]]);
      }
#pragma unroll
      for (int k = 0; k < slot_entries; ++k) {
        if ((asked >> k & 1U) != 0 && found[k].is_known()) wanted ^= 1U << k;
      }
      const unsigned waiting = __ballot_sync(whole_warp, wanted != 0);
      const unsigned refused = waiting & asking;
      asking = refused == 0 || __popc(waiting) <= few
                   ? waiting
                   : 0x80000000U >> __clz(static_cast<int>(refused));
    }
    T sum{};
#pragma unroll
    for (int k = 0; k < slot_entries; ++k) {
      if (slot.source[k] < 0) continue;
      sum = multiply_add(slot.value[k], found[k].value(), sum);
      slot.source[k] = Slot<T>::no_source;
      slot.value[k] = T{};
    }
    return sum;
  }

  /// This lane's share of what a very long row has beyond its slots.
  __device__ T unslotted_sum(int row, const T* x) const {
    const int first = sweep_.entries(row).first;
    const int count = sweep_.slotted(row).first - first;
    T sum{};
    for (int done = 0; done < count; done += slot_entries * warp_size) {
      Slot<T> part{};
#pragma unroll
      for (int k = 0; k < slot_entries; ++k) {
        const int e = done + k * warp_size + lane_index();
        part.source[k] = e < count ? sweep_.pattern.a.column[first + e] : Slot<T>::no_source;
        part.value[k] = e < count ? sweep_.values[first + e] : T{};
      }
      sum += distant_sum(part, x, sweep_.few);
    }
    return sum;
  }

  const Sweep<T>& sweep_;
  T* ring_;
  int own_barrier_ = 1 + team();
  int next_barrier_ = 1 + (team() + 1) % teams;
  int step_, end_;
  int own_, next_;  ///< Slots.
};

/// Each block ends by making its rows of `next_result` unknown, for the sweep that follows.
template <class T>
__global__ void __launch_bounds__(sweep_teams<T>* step_slots, 1)
    sweep_kernel(const __grid_constant__ Sweep<T> sweep, const T* b, T* x, T* next_result,
                 const carya_complex* gate) {
  __shared__ T ring[ring_slots<T> + 1];
  if (thread_index() == 0) ring[ring_slots<T>] = T{};
  // The counter wraps to 0 for the next launch.
  const auto chunk = static_cast<int>(on_first_thread(
      [&] { return atomicInc(reinterpret_cast<unsigned*>(sweep.tickets), gridDim.x - 1); }));
  SweepTeam<T> team(sweep, chunk, ring);
  follow_previous_kernel();
  if (is_shut(gate)) return;
  team.run(b, x);
  __syncthreads();
  const Index end = lesser<Index>(Index{chunk + 1} * sweep.chunk_rows, sweep.pattern.a.rows);
  for (Index p = Index{chunk} * sweep.chunk_rows + thread_index(); p < end; p += thread_count())
    Awaited<T>::forget(next_result[sweep.turned(static_cast<int>(p))]);
}

}  // namespace carya::backend::cuda
