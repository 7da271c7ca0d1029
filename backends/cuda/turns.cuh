// A turn that goes round the teams of a block. What one team did in its turn, the later ones see.
#pragma once

#include "cuda/launch.cuh"

namespace carya::backend::cuda {

/// Each team waits at a barrier of its own, at which the team before it arrives. From Hopper on
/// these lie in shared memory, where racecheck can follow them. Earlier cards cannot sleep on
/// such a barrier, and use the block's 15 numbered ones.
template <int Teams, int TeamThreads>
class Turns {
 public:
  using Barriers = std::uint64_t[Teams];

  /// The block must synchronise before the first turn is given.
  __device__ explicit Turns([[maybe_unused]] Barriers& barriers) {
#if __CUDA_ARCH__ >= 900
    const auto first = static_cast<unsigned>(__cvta_generic_to_shared(barriers));
    own_ = first + team() * sizeof(barriers[0]);
    next_ = first + (team() + 1) % Teams * sizeof(barriers[0]);
    if (threadIdx.x % TeamThreads == 0)
      asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(own_), "n"(TeamThreads) : "memory");
#else
    own_ = 1 + team();
    next_ = 1 + (team() + 1) % Teams;
#endif
  }

  __device__ static int team() { return static_cast<int>(threadIdx.x) / TeamThreads; }

  __device__ void await() {
#if __CUDA_ARCH__ >= 900
    asm volatile(
        "{ .reg .pred is_come;\n"
        "again: mbarrier.try_wait.parity.shared.b64 is_come, [%0], %1, %2;\n"
        "@!is_come bra again; }" ::"r"(own_),
        "r"(parity_), "n"(longest_sleep_ns)
        : "memory");
#else
    asm volatile("bar.sync %0, %1;" ::"r"(own_), "n"(2 * TeamThreads) : "memory");
#endif
    parity_ ^= 1U;
  }

  __device__ void give() const {
#if __CUDA_ARCH__ >= 900
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(next_) : "memory");
#else
    asm volatile("bar.arrive %0, %1;" ::"r"(next_), "n"(2 * TeamThreads) : "memory");
#endif
  }

 private:
  static constexpr int longest_sleep_ns = 10'000'000;

  unsigned own_, next_;
  unsigned parity_ = 0;
};

}  // namespace carya::backend::cuda
