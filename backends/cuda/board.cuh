// The Share of common/fronts/crew.hpp on a GPU. A block posts a loop on a board, and blocks that
// have nothing else to do take items from it. The owner waits only for items that a running block
// took.
#pragma once

#include <new>

#include "cuda/search.cuh"

namespace carya::backend::cuda {

/// One block's posted loop.
struct Posting {
  void (*run)(Posting&, int& remaining, int left);
  int count;
  int finished;
  alignas(16) unsigned char job[144];
};

class Board {
 public:
  /// `remaining` starts as zeros.
  __device__ Board(Posting* postings, int* remaining)
      : postings_(postings), remaining_(remaining) {}

  template <class Job>
  __device__ void operator()(int count, const Job& job) const {
    static_assert(sizeof(Job) <= sizeof(Posting::job) && std::is_trivially_copyable_v<Job>);
    if (count == 0) return;
    Posting& own = postings_[blockIdx.x];
    __syncthreads();
    if (thread_index() == 0) {
      own.run = run<Job>;
      own.count = count;
      own.finished = 0;
      new (own.job) Job(job);
      if (count > 1) atomic(remaining_[blockIdx.x]).store(count - 1, ::cuda::memory_order_release);
    }
    __syncthreads();
    run<Job>(own, remaining_[blockIdx.x], count);
  }

  /// Works on the other blocks' loops until a counter reaches `least`.
  __device__ void help_until(int& counter, int least) const {
    const auto own = static_cast<int>(blockIdx.x);
    for (int block = watch(counter, least); block != own; block = watch(counter, least))
      help(block);
  }

 private:
  /// Waits for the nearest block that has items left, or gives this one once the counter reaches
  /// `least`. One warp watches, which leaves the processor to a block that has work.
  __device__ int watch(int& counter, int least) const {
    constexpr int batch = 9;  // Loads that are under way together: all of an H100's blocks.
    const auto blocks = static_cast<int>(gridDim.x);
    const auto at = [=](int distance) {
      const int block = static_cast<int>(blockIdx.x) + distance;
      return block < blocks ? block : block - blocks;
    };
    unsigned nearness = 0;
    __syncthreads();
    for (; warp_index() == 0 && nearness == 0; nearness = warp_max(nearness)) {
      for (int first = lane_index(); first < blocks; first += batch * warp_size) {
        int values[batch]{};
#pragma unroll
        for (int k = 0, distance = first; k < batch; ++k, distance += warp_size) {
          if (distance < blocks) {
            values[k] = atomic(distance == 0 ? counter : remaining_[at(distance)])
                            .load(::cuda::memory_order_relaxed);
          }
        }
#pragma unroll
        for (int k = 0, distance = first; k < batch; ++k, distance += warp_size) {
          if (values[k] >= (distance == 0 ? least : 1)) nearness = max(nearness, blocks - distance);
        }
      }
    }
    return on_first_thread([&] { return at(blocks - static_cast<int>(nearness)); });
  }

  __device__ void help(int block) const {
    const int left = on_first_thread(
        [&] { return atomic(remaining_[block]).fetch_sub(1, ::cuda::memory_order_acquire); });
    if (left > 0) postings_[block].run(postings_[block], remaining_[block], left);
  }

  /// Does the item that is `left` from the end, and more while there are any. The owner starts with
  /// the first. An item that is taken keeps its posting as it is until the item is reported.
  template <class Job>
  __device__ __noinline__ static void run(Posting& posting, int& remaining, int left) {
    const int count = posting.count;
    const bool is_owner = left == count;
    int done = 0;
    for (; left > 0; ++done) {
      const Job job = *reinterpret_cast<const Job*>(posting.job);
      job(count - left);
      if (count == 1) return;
      left = on_first_thread(
          [&] { return atomic(remaining).fetch_sub(1, ::cuda::memory_order_relaxed); });
    }
    if (is_owner) {
      if (done < count) on_first_thread([&] { return wait_for(posting.finished, count - done); });
    } else if (thread_index() == 0) {
      atomic(posting.finished).fetch_add(done, ::cuda::memory_order_release);
    }
  }

  Posting* postings_;
  int* remaining_;
};

}  // namespace carya::backend::cuda
