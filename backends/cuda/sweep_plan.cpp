#include "cuda/sweep_plan.hpp"

#include <cstdlib>

#include "common/boundary.hpp"
#include "common/levels.hpp"
#include "parallel.hpp"

namespace carya::backend::cuda {
namespace {

/// More chunks make narrower levels, and more passages from one block to another.
int quickest_chunk_rows(const Levels& levels, double slots, int processors) {
  const double steps_in_passage = getenv("HOP") ? atof(getenv("HOP")) : 12;  // KNOB
  int best = 0;
  double least = HUGE_VAL;
  for (int chunks = processors; chunks > 0; chunks = chunks * 3 / 4) {
    const Index rows = round_up<Index>(ceil_div(levels.rows(), chunks), Levels::block_rows);
    const double width = slots / static_cast<double>(levels.total_span(rows));
    const double steps = levels.count() * std::max(width / step_slots + 0.5, 1.0) +
                         steps_in_passage * std::min(chunks, levels.count());
    if (steps <= least)
      std::tie(best, least) = std::pair(std::min<Index>(rows, INT_MAX - 255), steps);
  }
  return best;
}

struct Chunk {
  Chunk() = default;

  Chunk(const Levels& levels, std::span<const int> order) {
    constexpr int warp = step_slots / 2;
    slot_row.reserve(order.size());
    int level = -1;
    int used = 0;
    for (const int row : order) {
      const int slots = slots_for(levels.length(row));
      const int gap = used % warp + slots > warp ? warp - used % warp : 0;
      if (levels.level(row) != level || used + gap + slots > step_slots) {
        step_start.push_back(static_cast<int>(slot_row.size()));
        level = levels.level(row);
        used = 0;
      } else if (gap > 0) {
        slot_row.resize(slot_row.size() + gap, idle_slot);
        used += gap;
      }
      slot_row.push_back(row);
      if (slots > 1) slot_row.resize(slot_row.size() + slots - 1, follower_slot);
      used += slots;
    }
  }

  std::vector<int> step_start;
  detail::Array<int> slot_row;
};

SweepPlan plan_sweep(const Levels& levels, int processors) {
  SweepPlan plan;
  plan.depth = std::min(levels.longest(), slot_entries);
  Index slots = 0;
  for (int i = 0; i < levels.rows(); ++i) slots += slots_for(levels.length(i));
  plan.chunk_rows = quickest_chunk_rows(levels, static_cast<double>(slots), processors);

  std::vector<Chunk> chunks(ceil_div<Index>(levels.rows(), plan.chunk_rows));
  const Index count = std::ssize(chunks);
  detail::for_each_index(
      count, [&](Index c) { chunks[c] = {levels, levels.order(c, plan.chunk_rows)}; }, 1);
  std::vector<Index> first_slot{0};
  plan.chunk_start = {0};
  for (const Chunk& chunk : chunks) {
    first_slot.push_back(first_slot.back() + std::ssize(chunk.slot_row));
    plan.chunk_start.push_back(plan.chunk_start.back() + static_cast<int>(chunk.step_start.size()));
  }
  if (first_slot.back() > INT_MAX - step_slots)
    throw Failure(CARYA_UNSUPPORTED, "the matrix is too large for an incomplete factorization");
  plan.slot_row.resize(first_slot.back());
  plan.step_start.resize(plan.chunk_start.back() + 1, static_cast<int>(first_slot.back()));
  const auto place = [&](Index c) {
    std::ranges::copy(chunks[c].slot_row, plan.slot_row.begin() + first_slot[c]);
    std::ranges::transform(chunks[c].step_start, plan.step_start.begin() + plan.chunk_start[c],
                           [&](int slot) { return static_cast<int>(first_slot[c] + slot); });
  };
  detail::for_each_index(count, place, 1);
  return plan;
}

}  // namespace

std::array<SweepPlan, 2> SweepPlan::for_both(const carya_csr& a, int processors) {
  constexpr Index few_entries = 300000;
  const detail::ThreadLimit limit(a.entries < few_entries ? 1 : 0);
  std::array<std::optional<Levels>, 2> levels;
  detail::for_each_index(2, [&](int side) { levels.at(side).emplace(a, side == 1); }, 1);
  return {plan_sweep(levels[0].value(), processors), plan_sweep(levels[1].value(), processors)};
}

}  // namespace carya::backend::cuda
