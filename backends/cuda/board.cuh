// The Share of common/fronts/crew.hpp on a GPU. A block posts a loop on a board, and blocks that
// have nothing else to do take items from it. The owner waits only for items that a running block
// took.
#pragma once

#include <new>

#include "cuda/launch.cuh"

namespace carya::backend::cuda {

/// One block's posted loop.
struct Posting {
  void (*run)(const void* job, int item);
  int count;
  int finished;
  alignas(16) unsigned char job[160];
};

class Board {
 public:
  /// `remaining` starts as zeros. Without postings, each block works alone.
  __host__ __device__ Board(Posting* postings, int* remaining)
      : postings_(postings), remaining_(remaining) {}

  [[nodiscard]] __device__ bool is_open() const { return postings_ != nullptr; }

  template <class Job>
  __device__ void operator()(int count, const Job& job) const {
    static_assert(sizeof(Job) <= sizeof(Posting::job) && std::is_trivially_copyable_v<Job>);
    if (count <= 1 || !is_open()) {
      for (int item = 0; item < count; ++item) run<Job>(&job, item);
      return;
    }
    Posting& own = postings_[blockIdx.x];
    __syncthreads();
    if (thread_index() == 0) {
      own.run = run<Job>;
      own.count = count;
      own.finished = 0;
      new (own.job) Job(job);
      counter(blockIdx.x).store(count, ::cuda::memory_order_release);
    }
    work_on(static_cast<int>(blockIdx.x));
    on_first_thread([&] { return wait_for(own.finished, count); });
  }

  /// Works on some open loop, if there is one.
  __device__ void help() const {
    __shared__ int nearest;
    const int blocks = static_cast<int>(gridDim.x);
    const int own = static_cast<int>(blockIdx.x);
    on_first_thread([&] { return nearest = blocks; });
    for (int distance = thread_index(); distance < blocks;
         distance += static_cast<int>(blockDim.x)) {
      if (counter((own + distance) % blocks).load(::cuda::memory_order_relaxed) > 0)
        atomicMin(&nearest, distance);
    }
    const int distance = on_first_thread([&] { return nearest; });
    if (distance < blocks) work_on((own + distance) % blocks);
  }

 private:
  template <class Job>
  __device__ __noinline__ static void run(const void* job, int item) {
    const Job local = *static_cast<const Job*>(job);
    local(item);
  }

  [[nodiscard]] __device__ ::cuda::atomic_ref<int, ::cuda::thread_scope_device> counter(
      unsigned block) const {
    return ::cuda::atomic_ref<int, ::cuda::thread_scope_device>(remaining_[block]);
  }

  /// An item that is taken keeps its posting as it is until the item is reported.
  __device__ __noinline__ void work_on(int block) const {
    Posting& posting = postings_[block];
    for (bool has_result = false;; has_result = true) {
      const int left = on_first_thread([&] {
        if (has_result) arrive(posting.finished);
        return counter(block).fetch_sub(1, ::cuda::memory_order_acquire);
      });
      if (left <= 0) return;
      posting.run(posting.job, posting.count - left);
    }
  }

  Posting* postings_;
  int* remaining_;
};

}  // namespace carya::backend::cuda
