// Walks a front tree on a queue's threads, with a slot of memory for each front.
#pragma once

#include <malloc.h>

#include <cstring>
#include <memory>
#include <vector>

#include "cancel_flag.hpp"
#include "cpu/crew.hpp"
#include "cpu/plan.hpp"
#include "cpu/sparse.hpp"

namespace carya::backend::cpu {

/// The Walker of common/fronts/pivoted.hpp. A thread can also have `private_size` items to itself.
template <class T>
class Walker {
 public:
  using Crew = cpu::Crew<T>;
  using Executor = cpu::Executor;
  template <class Item>
  using Buffer = cpu::Buffer<Item>;

  Walker(carya_queue* queue, const Tree& tree, std::vector<Index> slot_size, Index private_size = 0)
      : queue_(queue),
        tree_(tree),
        slot_size_(std::move(slot_size)),
        private_size_(private_size),
        is_shared_(repays_team(tree)),
        is_thrifty_(is_thrifty(tree)) {
    if (is_thrifty_) malloc_trim(0);  // What the analysis has left in the heap.
    team();
  }

  static Index bytes(carya_queue* queue, const Tree& tree, std::span<const Index> slot_size,
                     Index private_size = 0) {
    const int threads = Team(*queue, repays_team(tree)).size();
    const Plan plan(tree, threads, slot_size);
    return (threads * (private_size + plan.stack_size) + plan.arena_size) * Index{sizeof(T)};
  }

  template <class Sweep>
  void upward(const Sweep& sweep, const volatile int* cancel = nullptr) {
    walk(true, sweep, cancel);
  }

  template <class Sweep>
  void downward(const Sweep& sweep) {
    walk(false, sweep, nullptr);
  }

  [[nodiscard]] T* private_room(const Worker& worker) const {
    return room_->by_thread.data() + worker.rank() * room_->thread_size;
  }

  /// The slot of a front that this worker runs, or of one of its children.
  [[nodiscard]] T* slot(int f, const Worker& worker) const {
    const auto [offset, is_on_stack] = room_->plan.slots[f];
    return (is_on_stack ? private_room(worker) + private_size_ : room_->arena.data()) + offset;
  }

  /// Gives the system pages that a factorization will fill anew. Until it does, the workspace
  /// has their memory.
  void spare(T* first, Index size) const {
    if (is_thrifty_) discard_slot(first, size * Index{sizeof(T)}, many_pivots);
  }

  /// The same for a thread's own room, after a large front that had no use for the stack.
  void spare_room(int f, const Worker& worker) const {
    const auto& slots = room_->plan.slots;
    if (tree_.pivots(f) >= many_pivots && !slots[f].is_on_stack &&
        (f == 0 || !slots[f - 1].is_on_stack))
      spare(private_room(worker), room_->thread_size);
  }

  template <class Item>
  static const Item* share(const Item* host, Index /*size*/) {
    return host;
  }

  template <class Item>
  static Item* grown(Buffer<Item>& buffer, Index size) {
    return buffer.reserve(size);
  }

  template <class Item>
  static void download(void* host, const Item* from, Index size) {
    if (size > 0) std::memcpy(host, from, size * sizeof(Item));
  }

 private:
  /// What depends on the number of threads.
  struct Room {
    Room(const Walker& walker, int threads)
        : plan(walker.tree_, threads, walker.slot_size_),
          thread_size(round_up(walker.private_size_ + plan.stack_size, line_items<T>)),
          by_thread(threads * thread_size),
          arena(plan.arena_size) {}

    Plan plan;
    Index thread_size;
    Buffer<T> by_thread;
    Buffer<T> arena;
  };

  /// Whether the factor is large, and its fronts so tall that touching a page anew counts for
  /// little.
  static bool is_thrifty(const Tree& tree) {
    constexpr double many_entries = 2e7;
    constexpr double tall = 800;
    double entries = 0;
    double operations = 0;
    for (int f = 0; f < tree.fronts; ++f) {
      const double rows = tree.variables(f);
      entries += tree.pivots(f) * rows;
      operations += tree.pivots(f) * rows * rows;
    }
    return entries >= many_entries && operations >= tall * entries;
  }

  /// The threads for a sweep, with the room made to fit them.
  Team team() {
    const Team threads(*queue_, is_shared_);
    if (!room_ || room_->plan.schedule.threads() < threads.size()) {
      room_.reset();
      room_ = std::make_unique<Room>(*this, threads.size());
    }
    return threads;
  }

  /// Once one front has been passed over, so is every front that needs it.
  template <class Sweep>
  void walk(bool up, const Sweep& sweep, const volatile int* cancel) {
    const Team threads = team();
    std::atomic<bool> is_cancelled = false;
    const auto visit = [&](int f, Worker& worker) {
      if (detail::is_set(cancel)) is_cancelled = true;
      if (!is_cancelled) sweep(worker, f, slot(f, worker));
    };
    room_->plan.schedule.sweep(threads, up, std::cref(visit));
    if (is_cancelled) throw Failure(CARYA_CANCELLED, "the call was cancelled");
  }

  carya_queue* queue_;
  Tree tree_;
  std::vector<Index> slot_size_;
  Index private_size_;
  bool is_shared_;
  bool is_thrifty_;
  std::unique_ptr<Room> room_;
};

}  // namespace carya::backend::cpu
