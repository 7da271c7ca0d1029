// How a team shares a front tree: the schedule, and where each front's slot lies.
#pragma once

#include <vector>

#include "cpu/schedule.hpp"

namespace carya::backend::cpu {

/// A slot that its own task consumes goes on the stack of the thread that runs the task, and so
/// stays in that thread's cache. The others lie in an arena that all threads share.
struct Plan {
  Plan(const Tree& tree, int threads, std::span<const Index> size);

  struct Slot {
    Index offset;
    bool is_on_stack;
  };

  Schedule schedule;
  std::vector<Slot> slots;
  Index stack_size = 0;
  Index arena_size = 0;

 private:
  /// Returns the room that the task needs in the arena.
  Index place_task(const Tree& tree, Schedule::Task task, std::span<const Index> size);
};

}  // namespace carya::backend::cpu
