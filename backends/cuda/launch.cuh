// Launching kernels, and what warps and blocks use to work together.
#pragma once

#include <cuda/atomic>

#include "cuda/queue.hpp"

namespace carya::backend::cuda {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xFFFFFFFF;

template <class... Parameters>
void launch(const carya_queue& queue, const Shape& shape, void (*kernel)(Parameters...),
            const std::type_identity_t<Parameters>&... arguments) {
  void* addresses[]{const_cast<void*>(static_cast<const void*>(&arguments))...};
  queue.launch(reinterpret_cast<const void*>(kernel), shape, addresses);
}

/// A grid's extent.
inline unsigned blocks_for(Index items, Index per_block = 1) {
  return static_cast<unsigned>(ceil_div(items, per_block));
}

/// Lets the next kernel start, and wait for this one on the device.
__device__ inline void admit_next_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// Waits for the kernel before this one, and admits the next. This hides most of the gap between
/// launches.
__device__ inline void follow_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
  admit_next_kernel();
}

/// The compiler would work out all that follows from threadIdx once, ahead of a kernel's outer
/// loop, and spill it. This hides that the index never changes.
__device__ inline int thread_index() {
  int index = 0;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
  __builtin_assume(index >= 0 && index < 1024);
  return index;
}
__device__ inline int lane_index() { return thread_index() % warp_size; }
__device__ inline int warp_index() { return thread_index() / warp_size; }
__device__ inline int thread_count() { return static_cast<int>(blockDim.x); }
__device__ inline int warp_count() { return thread_count() / warp_size; }

/// a / b for an `a` of up to a block's threads, in a fifth of the instructions.
__device__ inline int small_quotient(int a, int b) {
  return static_cast<int>(__fdividef(static_cast<float>(a) + 0.5F, static_cast<float>(b)));
}

/// Asks for a line of global memory to be in the second-level cache.
__device__ inline void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(address)));
}

/// The same for a run of memory, on cards that can start a kernel early enough to gain by it.
__device__ inline void prefetch_early([[maybe_unused]] const void* first,
                                      [[maybe_unused]] unsigned bytes) {
#if __CUDA_ARCH__ >= 900
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(
                   (__cvta_generic_to_global(first) + 15) / 16 * 16),
               "r"(bytes - 16));
#endif
}

/// Says that the 128 aligned bytes will be written before they are read again.
__device__ inline void discard_line([[maybe_unused]] const void* address) {
#if __CUDA_ARCH__ >= 800
  asm volatile("discard.global.L2 [%0], 128;" ::"l"(__cvta_generic_to_global(address)) : "memory");
#endif
}

/// Applies a shuffle of numbers to any value.
template <class T, class Shuffle>
__device__ T shuffle_words(T value, const Shuffle& shuffle_word) {
  if constexpr (std::is_arithmetic_v<T>) {
    return shuffle_word(value);
  } else {
    int words[sizeof(T) / sizeof(int)];
    memcpy(words, &value, sizeof value);
#pragma unroll
    for (int& word : words) word = shuffle_word(word);
    memcpy(&value, words, sizeof value);
    return value;
  }
}

template <class T>
__device__ T shuffle(T value, int lane) {
  return shuffle_words(value, [=](auto word) { return __shfl_sync(whole_warp, word, lane); });
}

/// The value of the lane whose number differs by those bits.
template <class T>
__device__ T shuffle_across(T value, int bits) {
  return shuffle_words(value, [=](auto word) { return __shfl_xor_sync(whole_warp, word, bits); });
}

/// A bit for each lane in which it holds.
__device__ inline unsigned lanes_where(bool holds) {
  return __ballot_sync(whole_warp, holds ? 1 : 0);
}

/// The sum over each run of `Lanes` lanes, in all of them.
template <int Lanes = warp_size, class T>
__device__ T lane_sum(T value) {
#pragma unroll
  for (int distance = Lanes / 2; distance > 0; distance /= 2)
    value += shuffle_across(value, distance);
  return value;
}

/// Sums each of `Count` values over the warp at once, halving the values with each exchange. Lane l
/// gets the sum of values[l / (32 / Count)].
template <int Count, class T>
__device__ T transposed_sum(T (&values)[Count], int lane = lane_index()) {
#pragma unroll
  for (int half = Count / 2, distance = warp_size / 2; half > 0; half /= 2, distance /= 2) {
    const bool upper = (lane & distance) != 0;
#pragma unroll
    for (int c = 0; c < half; ++c) {
      const T kept = upper ? values[c + half] : values[c];
      values[c] = kept + shuffle_across(upper ? values[c] : values[c + half], distance);
    }
  }
  return lane_sum<warp_size / Count>(values[0]);
}

template <class Integer>
__device__ auto atomic(Integer& counter) {
  return ::cuda::atomic_ref<Integer, ::cuda::thread_scope_device>(counter);
}

/// Adds 1 to a counter and returns the new count. What the calling thread wrote or saw before is
/// visible to whoever reads that count, and the other way round.
__device__ inline int arrive(int& counter) {
  return atomic(counter).fetch_add(1, ::cuda::memory_order_acq_rel) + 1;
}

/// Waits until a counter reaches `least`, and returns its count. Only work that is sure to be
/// running may be waited for.
__device__ inline int wait_for(int& counter, int least) {
  const auto count = atomic(counter);
  while (count.load(::cuda::memory_order_relaxed) < least) __nanosleep(20);
  return count.load(::cuda::memory_order_acquire);
}

/// Runs `work` on the block's first thread, between barriers, and gives its result to all.
template <class Work>
__device__ auto on_first_thread(const Work& work) {
  __shared__ decltype(work()) result;
  __syncthreads();
  if (threadIdx.x == 0) result = work();
  __syncthreads();
  return result;
}

/// Numbers the blocks in the order in which they really start. If a block waits only for blocks
/// with lower numbers, what it waits for is running.
__device__ inline int take_ticket(int& counter) {
  return on_first_thread([&] { return atomicAdd(&counter, 1); });
}

/// The whole block calls put(e, get(e)) for each e below `count`, with the loads running ahead.
template <int Batch = 8, class Get, class Put>
__device__ void transfer(int count, const Get& get, const Put& put) {
  const int threads = thread_count();
  for (int first = thread_index(); first < count; first += Batch * threads) {
    std::remove_cvref_t<decltype(get(0))> items[Batch];
#pragma unroll
    for (int k = 0; k < Batch; ++k) {
      if (first + k * threads < count) items[k] = get(first + k * threads);
    }
#pragma unroll
    for (int k = 0; k < Batch; ++k) {
      if (first + k * threads < count) put(first + k * threads, items[k]);
    }
  }
}

template <class T>
__device__ T* dynamic_shared() {
  extern __shared__ __align__(16) unsigned char bytes[];
  return reinterpret_cast<T*>(bytes);
}

__device__ inline unsigned dynamic_shared_bytes() {
  unsigned bytes = 0;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  return bytes;
}

}  // namespace carya::backend::cuda
