// Walks a front tree on a GPU, one block for each front, in one launch for each size of block.
#pragma once

#include <algorithm>
#include <array>

#include "common/fronts/record.hpp"
#include "cuda/board.cuh"
#include "cuda/crew.cuh"
#include "cuda/sparse.cuh"

namespace carya::backend::cuda {

template <class T>
struct Walk {
  Board board;
  const int*
      list;  ///< Going up, the tier's fronts without a child in it; going down, all by depth.
  int listed;
  int fronts;  ///< In the tier.
  int* ticket;
  int* finished;
  int* counts;  ///< Going up, each front's finished children; going down, whether it is finished.
  const int* tier;
  const Index* slot;
  T* arena;
};

/// Helps with the other blocks' loops, or just waits, until a counter reaches `least`.
__device__ inline void help_until(const Board& board, int& counter, int least) {
  const ::cuda::atomic_ref<int, ::cuda::thread_scope_device> count(counter);
  while (board.is_open() &&
         on_first_thread([&] { return count.load(::cuda::memory_order_relaxed); }) < least)
    board.help();
  on_first_thread([&] { return wait_for(counter, least); });
}

/// Going up, the block that finishes a front's last child goes on with that front. Going down, a
/// front waits for its parent, which has an earlier ticket.
template <bool Up, class T, class Sweep>
__global__ void __launch_bounds__(most_crew_threads, 1)
    walk_kernel(const __grid_constant__ Sweep sweep, const __grid_constant__ Walk<T> walk) {
  const Tree& tree = sweep.tree;
  for (int ticket = take_ticket(*walk.ticket); ticket < walk.listed;
       ticket = take_ticket(*walk.ticket)) {
    for (int f = walk.list[ticket]; f >= 0;) {
      const int parent = tree.parent[f];
      if (!Up && parent >= 0) help_until(walk.board, walk.counts[parent], 1);
      sweep(walk.board, f, walk.arena + walk.slot[f]);
      f = on_first_thread([&] {
        if (walk.board.is_open()) arrive(*walk.finished);
        if (!Up) arrive(walk.counts[f]);
        if (!Up || parent < 0) return -1;
        const bool is_last =
            arrive(walk.counts[parent]) == tree.child_start[parent + 1] - tree.child_start[parent];
        return is_last && walk.tier[parent] == walk.tier[f] ? parent : -1;
      });
    }
  }
  // Every front now has a running block, or will be climbed to by one.
  if (walk.board.is_open()) help_until(walk.board, *walk.finished, walk.fronts);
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
    check(cudaDeviceGetAttribute(&processors_, cudaDevAttrMultiProcessorCount, queue->device));
    check(cudaDeviceGetAttribute(&most_shared_bytes_, cudaDevAttrMaxSharedMemoryPerBlockOptin,
                                 queue->device));
    const Placement placement = place_updates({tree.parent, slot_size.size()}, slot_size);
    arena_.reserve(placement.size);
    slot_ = {placement.offset, queue->stream};
    postings_.reserve(processors_);
    counters_.reserve(counter_count());
    list_fronts(tree);
  }

  static Index bytes(carya_queue* /*queue*/, const Tree& tree, std::span<const Index> slot_size) {
    const Index indices = 2 * (tree.update_start[tree.fronts] + tree.entry_start[tree.rows]);
    return place_updates({tree.parent, slot_size.size()}, slot_size).size * Index{sizeof(T)} +
           indices * Index{sizeof(int)};
  }

  template <class Sweep>
  void upward(const Sweep& sweep) {
    counters_.cleared(counter_count(), queue_->stream);
    for (int t = 0; t < tiers; ++t) run<true>(t, sweep);
  }

  template <class Sweep>
  void downward(const Sweep& sweep) {
    counters_.cleared(counter_count(), queue_->stream);
    for (int t = tiers - 1; t >= 0; --t) run<false>(t, sweep);
  }

  template <class Item>
  const Item* share(const Item* host, Index size) {
    const auto& copy = shared_.emplace_back(std::as_bytes(std::span(host, size)), queue_->stream);
    return reinterpret_cast<const Item*>(copy.data());
  }

  template <class Item>
  void download(void* host, const Item* from, Index size) const {
    cuda::download(host, from, size, queue_->stream);
  }

 private:
  /// A front's block follows from its planned size and its children's, never from the memory plan,
  /// so a new plan changes no bit. Only the largest blocks help each other.
  static constexpr int tiers = 3;
  static constexpr std::array<int, tiers> tier_threads{32, 128, most_crew_threads};
  static constexpr std::array<int, tiers - 1> tier_variables{56, 192};
  /// Each block's share of an H100's shared memory, less a part for the first-level cache.
  static constexpr std::array<int, tiers> tier_shared_bytes{7 << 10, 36 << 10, 190 << 10};

  [[nodiscard]] Index counter_count() const { return Index{2} * tiers + processors_ + fronts_; }

  void list_fronts(const Tree& tree) {
    std::vector<int> tier(tree.fronts);
    std::vector<int> depth(tree.fronts);
    std::array<std::vector<int>, tiers> starts;
    std::array<std::vector<int>, tiers> all;
    for (int f = 0; f < tree.fronts; ++f) {
      const int size = std::max(tree.variables(f), (tree.row_start[f + 1] - tree.row_start[f]) / 4);
      int own =
          static_cast<int>(std::ranges::lower_bound(tier_variables, size) - tier_variables.begin());
      int below = -1;
      for (const int c : tree.children(f)) below = std::max(below, tier[c]);
      tier[f] = own = std::max(own, below);
      if (below < own) starts[own].push_back(f);
      all[own].push_back(f);
    }
    for (int f = tree.fronts - 1; f >= 0; --f)
      depth[f] = tree.parent[f] < 0 ? 0 : depth[tree.parent[f]] + 1;
    for (int t = 0; t < tiers; ++t) {
      std::ranges::sort(all[t], {}, [&](int f) { return std::pair(depth[f], f); });
      std::ranges::sort(starts[t], {}, [&](int f) { return std::pair(-depth[f], f); });
      starts_[t] = {starts[t], queue_->stream};
      by_depth_[t] = {all[t], queue_->stream};
    }
    tier_ = {tier, queue_->stream};
  }

  template <bool Up, class Sweep>
  void run(int t, const Sweep& sweep) const {
    const WorkList<int>& list = Up ? starts_[t] : by_depth_[t];
    if (list.size == 0) return;
    const bool helps = t == tiers - 1;
    int* const remaining = counters_.data() + 2 * tiers;
    const Walk<T> walk{Board(helps ? postings_.data() : nullptr, remaining),
                       list.items.data(),
                       static_cast<int>(list.size),
                       static_cast<int>(by_depth_[t].size),
                       counters_.data() + t,
                       counters_.data() + tiers + t,
                       remaining + processors_,
                       tier_.data(),
                       slot_.data(),
                       arena_.data()};
    const Index blocks =
        helps ? processors_
              : std::min<Index>(list.size, Index{processors_} * 1024 / tier_threads[t]);
    const auto kernel = walk_kernel<Up, T, Sweep>;
    const int shared = std::is_base_of_v<Factoring<T>, Sweep>
                           ? std::min(tier_shared_bytes[t], most_shared_bytes_ - 1024)
                           : 0;
    if (helps && shared > 0)
      check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared));
    launch(*queue_,
           {blocks_for(blocks), blocks_for(tier_threads[t]), static_cast<std::size_t>(shared)},
           kernel, sweep, walk);
  }

  carya_queue* queue_;
  int fronts_;
  int processors_ = 0;
  int most_shared_bytes_ = 0;
  Buffer<T> arena_;
  Buffer<Index> slot_;
  Buffer<int> tier_;
  Buffer<Posting> postings_;
  Buffer<int> counters_;
  std::array<WorkList<int>, tiers> starts_;
  std::array<WorkList<int>, tiers> by_depth_;
  std::vector<Buffer<std::byte>> shared_;
};

}  // namespace carya::backend::cuda
