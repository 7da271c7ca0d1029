// Walks a front tree on a GPU, one block for each front, in one launch for each size of block.
#pragma once

#include <algorithm>
#include <array>

#include "common/fronts/record.hpp"
#include "cuda/board.cuh"
#include "cuda/crew.cuh"
#include "cuda/executor.cuh"
#include "cuda/walk_plan.hpp"

namespace carya::backend::cuda {

/// Each row of the grid walks by itself, with `width` of a solve's right-hand sides.
template <class T>
struct Walk {
  /// Going up, the tier's fronts without a child in it; going down, all by depth.
  const int* list;
  int listed;
  int fronts;  ///< In the tier.
  int tier;
  int width;
  const Step* steps;
  T* arena;
  Posting* postings;
  int* remaining;
  int* counters;
  Index stride;  ///< From one row's counters to the next's.

  __device__ Board board() const {
    return {postings + blockIdx.y * gridDim.x, remaining + blockIdx.y * gridDim.x};
  }
  __device__ int& ticket() const { return counters[blockIdx.y * stride + tier]; }
  __device__ int& finished() const { return counters[blockIdx.y * stride + tiers]; }
  /// Going up, a front's finished children; going down, whether it is finished.
  __device__ int& count(int f) const { return counters[blockIdx.y * stride + tiers + 1 + f]; }
};

template <class T, class Sweep>
constexpr bool is_factoring = std::is_base_of_v<Factoring<T>, Sweep>;

template <class T, class Sweep, class Share>
__device__ void visit(const Sweep& sweep, const Walk<T>& walk, Share share, int f, T* slot) {
  if constexpr (is_factoring<T, Sweep>) {
    sweep(share, f, slot);
  } else {
    Sweep{sweep.columns(static_cast<int>(blockIdx.y) * walk.width, walk.width)}(share, f, slot);
  }
}

/// Going up, the block that finishes a front's last child goes on with that front. Going down, a
/// front waits for its parent, which has an earlier ticket. Idle blocks help, if `Helps`.
template <bool Up, bool Helps, int Threads, int Blocks, class T, class Sweep>
__global__ void __launch_bounds__(Threads, Blocks)
    walk_kernel(const __grid_constant__ Sweep sweep, const __grid_constant__ Walk<T> walk) {
  follow_previous_kernel();
  for (int ticket = take_ticket(walk.ticket()); ticket < walk.listed;
       ticket = take_ticket(walk.ticket())) {
    for (int f = walk.list[ticket]; f >= 0;) {
      const Step step = walk.steps[f];
      if (!Up && step.parent >= 0) {
        if constexpr (Helps) walk.board().help_until(walk.count(step.parent), 1);
        on_first_thread([&] { return wait_for(walk.count(step.parent), 1); });
      }
      if constexpr (Helps) {
        visit(sweep, walk, walk.board(), f, walk.arena + step.slot);
      } else {
        visit(sweep, walk, Alone{}, f, walk.arena + step.slot);
      }
      f = on_first_thread([&] {
        if (Helps) atomicAdd(&walk.finished(), 1);
        if (!Up) arrive(walk.count(f));
        if (!Up || step.siblings == 0) return -1;
        return step.siblings == 1 || arrive(walk.count(step.parent)) == step.siblings ? step.parent
                                                                                      : -1;
      });
    }
  }
  // Every front now has a running block, or will be climbed to by one.
  if constexpr (Helps) walk.board().help_until(walk.finished(), walk.fronts);
}

/// The Walker of common/fronts/pivoted.hpp.
template <class T>
class Walker {
 public:
  using Crew = cuda::Crew<T>;
  using Executor = cuda::Executor;
  template <class Item>
  using Buffer = cuda::Buffer<Item>;

  Walker(carya_queue* queue, const Tree& tree, std::span<const Index> slot_size)
      : queue_(queue), fronts_(tree.fronts) {
    const WalkPlan plan(tree, slot_size, tier_variables(tree));
    arena_.reserve(plan.arena_size);
    postings_.reserve(most_helpers());
    counters_.reserve(most_helpers() + counter_stride());
    steps_ = {plan.steps, queue->stream};
    lists_ = {plan.lists, queue->stream};
    helpers_ = plan.helpers;
    starts_ = plan.starts;
    by_depth_ = plan.by_depth;
  }

  static Index bytes(carya_queue* /*queue*/, const Tree& tree, std::span<const Index> slot_size) {
    const Index indices = 2 * (tree.update_start[tree.fronts] + tree.entry_start[tree.rows]);
    return place_updates({tree.parent, slot_size.size()}, slot_size).size * Index{sizeof(T)} +
           indices * Index{sizeof(int)};
  }

  template <class Sweep>
  void upward(const Sweep& sweep, const volatile int* /*cancel*/ = nullptr) {
    clear_counters(sweep);
    for (int t = 0; t < tiers; ++t) run<true>(t, sweep);
  }

  template <class Sweep>
  void downward(const Sweep& sweep) {
    clear_counters(sweep);
    for (int t = tiers - 1; t >= 0; --t) run<false>(t, sweep);
  }

  template <class Item>
  const Item* share(const Item* host, Index size) {
    const auto& copy = shared_.emplace_back(std::as_bytes(std::span(host, size)), queue_->stream);
    return reinterpret_cast<const Item*>(copy.data());
  }

  template <class Item>
  void download(void* host, const Item* from, Index size) const {
    queue_->download(host, from, size);
  }

  template <class Item>
  Item* grown(cuda::Buffer<Item>& buffer, Index size) const {
    return queue_->grown(buffer, size);
  }

 private:
  /// A processor holds 512 threads, with this share of an H100's shared memory for each.
  static constexpr int resident_threads = 512;
  static constexpr int near_bytes_per_thread = 416;
  static constexpr int most_root_walks = 16;

  static constexpr int threads_of(int tier) { return warp_size << tier; }

  /// The largest fronts of each tier but the last. Square ones fit its near memory; QR, which has
  /// no mirror, keeps only a panel there.
  static std::array<int, tiers - 1> tier_variables(const Tree& tree) {
    if (tree.mirror == nullptr) return {56, 96, 192};
    std::array<int, tiers - 1> variables{};
    for (int t = 0; t < tiers - 1; ++t)
      variables[t] =
          static_cast<int>(std::sqrt(threads_of(t) * near_bytes_per_thread / sizeof(T))) - 3;
    return variables;
  }

  [[nodiscard]] int most_helpers() const {
    return queue_->processors * resident_threads / square_threads;
  }
  [[nodiscard]] Index counter_stride() const { return Index{1} + tiers + fronts_; }

  /// The right-hand sides of one walk, and how many walks there are. Near the root there are few
  /// fronts, so more walks keep the device busy. No tier has more than the one above it, whose
  /// counters it reads.
  template <class Sweep>
  [[nodiscard]] Pair<int> walks(int tier, const Sweep& sweep) const {
    if constexpr (is_factoring<T, Sweep>) {
      return {1, 1};
    } else {
      const int most_walks = std::min(tier == tiers - 1 ? most_root_walks : 4, queue_->processors);
      const int width = round_up(ceil_div(sweep.count, most_walks), tier == tiers - 1 ? 1 : 4);
      return {width, ceil_div(sweep.count, width)};
    }
  }

  template <class Sweep>
  void clear_counters(const Sweep& sweep) {
    // Fewer columns may be more walks, and must not move what a graph has captured.
    if constexpr (!is_factoring<T, Sweep>)
      grown(counters_, most_helpers() + lesser(sweep.count, most_root_walks) * counter_stride());
    queue_->cleared(counters_, most_helpers() + walks(tiers - 1, sweep).second * counter_stride());
  }

  template <bool Up, class Sweep>
  void run(int t, const Sweep& sweep) const {
    const Range list = Up ? starts_[t] : by_depth_[t];
    if (list.size == 0) return;
    const auto [width, rows] = walks(t, sweep);
    const Walk<T> walk{lists_.data() + list.first,
                       list.size,
                       by_depth_[t].size,
                       t,
                       width,
                       steps_.data(),
                       arena_.data(),
                       postings_.data(),
                       counters_.data(),
                       counters_.data() + most_helpers(),
                       counter_stride()};
    // Solves need fewer registers and less near memory, so twice as many small blocks fit.
    constexpr int crowding = is_factoring<T, Sweep> ? 1 : 2;
    const bool helps = t == tiers - 1;
    const auto kernel = helps ? walk_kernel<Up, true, resident_threads, 1, T, Sweep>
                              : walk_kernel<Up, false, resident_threads, crowding, T, Sweep>;
    // QR's long panels want the whole processor.
    const int threads = !helps                     ? threads_of(t)
                        : sweep.method == CARYA_QR ? resident_threads
                                                   : square_threads;
    const int filling = queue_->processors * resident_threads / threads / rows;
    const int shared = std::min(threads * (is_factoring<T, Sweep> ? near_bytes_per_thread : 64),
                                queue_->most_shared_bytes);
    const unsigned blocks = blocks_for(helps ? std::min<Index>(list.size + helpers_, filling)
                                             : std::min(list.size, crowding * filling));
    launch(
        *queue_,
        {{blocks, blocks_for(rows)}, blocks_for(threads), static_cast<std::size_t>(shared), true},
        kernel, sweep, walk);
  }

  carya_queue* queue_;
  int fronts_;
  Index helpers_ = 0;
  Buffer<T> arena_;
  Buffer<Step> steps_;
  Buffer<int> lists_;
  Buffer<Posting> postings_;
  Buffer<int> counters_;
  std::array<Range, tiers> starts_{};
  std::array<Range, tiers> by_depth_{};
  std::vector<Buffer<std::byte>> shared_;
};

}  // namespace carya::backend::cuda
