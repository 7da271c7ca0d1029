#include "cpu/plan.hpp"

#include <algorithm>
#include <array>

namespace carya::backend::cpu {

Plan::Plan(const Tree& tree, int threads, std::span<const Index> size)
    : schedule(tree, threads), slots(tree.fronts) {
  std::vector<Index> sizes;
  for (const Schedule::Task task : schedule.tasks()) sizes.push_back(place_task(tree, task, size));
  const Placement placement = place_updates(schedule.parents(), sizes);
  arena_size = placement.size;
  for (std::size_t t = 0; t < sizes.size(); ++t) {
    for (int f = schedule.tasks()[t].first; f < schedule.tasks()[t].end; ++f) {
      Slot& slot = slots[f];
      if (!slot.is_on_stack) slot.offset += placement.offset[t];
      if (slot.offset < 0) slot.offset += stack_size;
    }
  }
}

/// A front is built while its children still stand, so depths alternate between the two ends of the
/// stack and nothing has to move. Offsets from the upper end are negative until its size is known.
Index Plan::place_task(const Tree& tree, Schedule::Task task, std::span<const Index> size) {
  const auto is_inner = [&](int f) { return tree.parent[f] >= 0 && tree.parent[f] < task.end; };
  std::vector<int> side(task.end - task.first);
  for (int f = task.end - 1; f >= task.first; --f) {
    if (is_inner(f)) side[f - task.first] = 1 - side[tree.parent[f] - task.first];
  }
  std::array<Index, 2> height{};
  Index shared = 0;
  for (int f = task.first; f < task.end; ++f) {
    const int own = side[f - task.first];
    if (is_inner(f)) {
      slots[f] = {own == 0 ? height[0] : -(height[1] + size[f]), true};
      height[own] += size[f];
    } else {
      slots[f] = {shared, false};
      shared += size[f];
    }
    stack_size = std::max(stack_size, height[0] + height[1]);
    for (const int child : tree.children(f)) {
      if (child >= task.first) height[1 - own] -= size[child];
    }
  }
  return shared;
}

}  // namespace carya::backend::cpu
