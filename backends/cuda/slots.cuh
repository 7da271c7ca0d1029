// A triangle of ILU(0) as lanes read it, and the sums that both kinds of sweep take. A row's result
// passes between blocks through the result vector itself, in which it is all ones until it is
// known.
#pragma once

#include "cuda/operands.cuh"
#include "cuda/sweep_plan.hpp"

namespace carya::backend::cuda {

/// The recent results that a block keeps in shared memory.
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
  unsigned* tickets;

  /// This lane's slot in a step, or -1 if there is none or the step is not below `end`.
  __device__ int slot_at(int step, int end) const {
    if (step >= end) return -1;
    const int slot = step_start[step] + static_cast<int>(threadIdx.x) % step_slots;
    return slot < step_start[step + 1] ? slot : -1;
  }

  __device__ Slot<T> load_slot(int at) const {
    Slot<T> slot{};
    slot.row = Slot<T>::idle;
    return at >= 0 ? load_once(slots + at) : slot;
  }

  /// Those of a row's entries that have a slot.
  __device__ Entries slotted(int row) const {
    const Entries all = entries(row);
    return {greater(all.first, all.end - most_row_slots * slot_entries), all.end};
  }
};

/// The sum over the entries that are not in the ring, which it leaves as zeros that are. While
/// many lanes wait, only the last asks again, so as not to slow down the warps that have work.
template <class T>
__device__ T distant_sum(Slot<T>& slot, const T* x) {
  constexpr int few = 8;
  Awaited<T> found[slot_entries];
  unsigned wanted = 0;
#pragma unroll
  for (int k = 0; k < slot_entries; ++k) {
    if (slot.row == Slot<T>::idle) slot.source[k] = Slot<T>::no_source;
    if (slot.source[k] >= 0) wanted |= 1U << k;
  }
  if (lanes_where(wanted != 0) == 0) return T{};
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
    const unsigned waiting = lanes_where(wanted != 0);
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
template <class T>
__device__ T unslotted_sum(const Sweep<T>& sweep, int row, const T* x) {
  const int first = sweep.entries(row).first;
  const int count = sweep.slotted(row).first - first;
  T sum{};
  for (int done = 0; done < count; done += slot_entries * warp_size) {
    Slot<T> part{};
#pragma unroll
    for (int k = 0; k < slot_entries; ++k) {
      const int e = done + k * warp_size + lane_index();
      part.source[k] = e < count ? sweep.pattern.a.column[first + e] : Slot<T>::no_source;
      part.value[k] = e < count ? sweep.values[first + e] : T{};
    }
    sum += distant_sum(part, x);
  }
  return sum;
}

/// The slot's sum without the entries in the ring, for its row's entry `b` of the right-hand side.
template <class T>
__device__ T start_sum(const Sweep<T>& sweep, Slot<T>& slot, unsigned followers, T b, const T* x) {
  if (followers == whole_warp - 1) b -= unslotted_sum(sweep, shuffle(slot.row, 0), x);
  return b * slot.scale - distant_sum(slot, x);
}

/// Adds the sums of each row's slots, into the first. The mask has the lanes that are followers.
template <class T>
__device__ T join_followers(T sum, unsigned followers) {
  const int behind = __ffs(static_cast<int>(~(followers >> 1U >> lane_index()))) - 1;
  for (int distance = 1; followers != 0; followers &= followers >> distance, distance *= 2) {
    const T other =
        shuffle_words(sum, [=](auto word) { return __shfl_down_sync(whole_warp, word, distance); });
    if (distance <= behind) sum += other;
  }
  return sum;
}

}  // namespace carya::backend::cuda
