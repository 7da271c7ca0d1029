// Finds the rows' levels, sorts the rows, and deals them into steps, all on the device. The host
// only chooses the chunks and adds up their sizes.
#include <algorithm>
#include <bit>
#include <climits>
#include <cub/device/device_radix_sort.cuh>

#include "cuda/executor.cuh"
#include "cuda/sweep_plan.hpp"

namespace carya::backend::cuda {
namespace {

/// A chunk is whole pieces of this many rows, and a piece starts a step.
constexpr int piece_rows = 1024;

/// From the top: the chunk, the level, and the row's slots less 1, by which it is not sorted.
using Key = unsigned long long;
constexpr int slot_bits = 5;

/// What the host learns of a piece. The levels are those of its rows before they are sorted.
struct Piece {
  LevelSpan levels;
  int slots, steps;
};

/// A lane for each row. Levels start as -1. Each is given as soon as it is known, because a warp
/// may hold the end of one long chain and the start of the next.
__global__ void __launch_bounds__(piece_rows)
    levels_kernel(SweepOrder sweep, int* tickets, int* levels, Piece* pieces) {
  __shared__ Piece piece;
  if (thread_index() == 0) piece = {{INT_MAX, 0}, 0, 0};
  const int own_piece = take_ticket(*tickets);
  const Index position = Index{own_piece} * piece_rows + thread_index();
  const bool exists = position < sweep.pattern.a.rows;
  const Entries row = exists ? sweep.entries(sweep.turned(static_cast<int>(position))) : Entries{};
  const Index first = position - lane_index();
  int done = 0;
  // The furthest come first, and after the last the row's own position.
  const auto next = [&] {
    return done == row.size()
               ? position
               : sweep.turned(sweep.pattern.a
                                  .column[sweep.is_upper ? row.end - 1 - done : row.first + done]);
  };
  Index needed = next();
  int most = 0;
  int level = exists ? -1 : 0;
  const auto take = [&](int found) {
    if (found < 0) return false;
    most = max(most, found + 1);
    ++done;
    needed = next();
    return true;
  };
  while (lanes_where(level < 0) != 0) {
    while (needed < first && take(atomic(levels[needed]).load(::cuda::memory_order_relaxed))) {
    }
    for (bool has_moved = true; lanes_where(has_moved) != 0;) {
      const int found = shuffle(level, static_cast<int>(needed - first));
      has_moved = needed >= first && needed < position && take(found);
      if (needed < position || level >= 0) continue;
      atomic(levels[position]).store(level = most, ::cuda::memory_order_relaxed);
      has_moved = true;
    }
  }
  if (exists) {
    atomicMin(&piece.levels.least, level);
    atomicMax(&piece.levels.most, level);
    atomicAdd(&piece.slots, slots_for(row.size()));
  }
  __syncthreads();
  if (thread_index() == 0) pieces[own_piece] = piece;
}

struct MakeKey {
  SweepOrder sweep;
  const int* levels;
  int level_bits;
  Key* keys;
  int* rows;

  __device__ void operator()(Index position, Index /*column*/) const {
    const int row = rows[position] = sweep.turned(static_cast<int>(position));
    const Key run = static_cast<Key>(position / sweep.chunk_rows) << level_bits | levels[position];
    keys[position] = run << slot_bits | (slots_for(sweep.entries(row).size()) - 1);
  }
};

/// A row's first slot within its piece, and the step that it starts there, or -1.
struct Place {
  int slot, step;
};

/// A warp for each piece, whose lanes all deal its rows out in order.
__global__ void deal_kernel(int rows, const Key* keys, Place* places, Piece* pieces) {
  const Index first = Index{blockIdx.x} * piece_rows;
  const auto count = static_cast<int>(lesser<Index>(piece_rows, rows - first));
  int slot = 0;
  int steps = 0;
  int used = 0;
  for (int top = 0; top < count; top += warp_size) {
    const Index position = first + lesser(top + lane_index(), count - 1);
    const bool starts =
        position == first || (keys[position] ^ keys[position - 1]) >> slot_bits != 0;
    const int own = static_cast<int>(keys[position] % most_row_slots) + 1;
    const unsigned starting = lanes_where(starts);
    Place place{};
#pragma unroll 8
    for (int k = 0; k < lesser(warp_size, count - top); ++k) {
      const int slots = shuffle(own, k);
      const int gap = used % warp_size + slots > warp_size ? warp_size - used % warp_size : 0;
      const bool is_new = (starting >> k & 1U) != 0 || used + gap + slots > step_slots;
      slot += is_new ? 0 : gap;
      if (k == lane_index()) place = {slot, is_new ? steps : -1};
      steps += is_new ? 1 : 0;
      used = is_new ? slots : used + gap + slots;
      slot += slots;
    }
    if (top + lane_index() < count) places[position] = place;
  }
  if (lane_index() == 0) pieces[blockIdx.x] = {{}, slot, steps};
}

/// `before` has the slots and steps before each piece, and those of all at its end.
struct PlaceRow {
  SweepOrder sweep;
  const Place* places;
  const Piece* before;

  __device__ void operator()(Index position, Index /*column*/) const {
    const Piece& base = before[position / piece_rows];
    const int slot = sweep.slot_of[sweep.order[position]] = base.slots + places[position].slot;
    if (places[position].step >= 0) sweep.step_start[base.steps + places[position].step] = slot;
    if (position % sweep.chunk_rows == 0)
      sweep.chunk_start[position / sweep.chunk_rows] = base.steps;
    if (position + 1 < sweep.pattern.a.rows) return;
    const Piece& all = before[position / piece_rows + 1];
    sweep.chunk_start[sweep.chunks()] = all.steps;
    sweep.step_start[all.steps] = all.slots;
  }
};

/// The slots in a level of the chunk that has most, for chunks of `size` pieces.
double widest_level(std::span<const Piece> pieces, Index size) {
  double widest = 0;
  for (Index first = 0; first < std::ssize(pieces); first += size) {
    LevelSpan levels = pieces[first].levels;
    double slots = 0;
    for (const Piece& piece : pieces.subspan(first, std::min(size, std::ssize(pieces) - first))) {
      levels.join(piece.levels);
      slots += piece.slots;
    }
    widest = std::max(widest, slots / static_cast<double>(levels.size()));
  }
  return widest;
}

/// More chunks make narrower levels, and more passages from one block to another.
void choose_chunks(SweepOrder& sweep, std::span<const Piece> pieces, double levels,
                   int processors) {
  // Microseconds on an H100.
  constexpr double step = 0.12;
  constexpr double passage = 1.2;
  constexpr double spread_level = 1.6;
  constexpr double spread_slot = 3e-5;
  const Index count = std::ssize(pieces);
  const double slots = widest_level(pieces, count) * levels;
  // Long rows gather more of their entries from other blocks.
  const double slot_in_block = slots > 2.0 * sweep.pattern.a.rows ? 0.006 : 0.003;
  double least = levels * spread_level + slots * spread_slot;
  sweep.is_spread = true;
  sweep.chunk_rows = sweep.pattern.a.rows;
  for (int most = processors; most > 0; most = most * 3 / 4) {
    const Index size = ceil_div(count, most);
    const double time =
        levels * std::max(step, step / 2 + widest_level(pieces, size) * slot_in_block) +
        passage * std::min(static_cast<double>(ceil_div(count, size) - 1), levels);
    if (time > least) continue;
    least = time;
    sweep.is_spread = false;
    sweep.chunk_rows = static_cast<int>(std::min<Index>(size * piece_rows, sweep.pattern.a.rows));
  }
}

/// Turns the pieces' counts into those before each, with the totals last.
void add_up(std::vector<Piece>& pieces) {
  pieces.emplace_back();
  Index slots = 0;
  int steps = 0;
  for (Piece& piece : pieces) {
    if (slots > INT_MAX - step_slots)
      throw Failure(CARYA_UNSUPPORTED, "the matrix is too large for an incomplete factorization");
    slots += std::exchange(piece.slots, static_cast<int>(slots));
    steps += std::exchange(piece.steps, steps);
  }
}

}  // namespace

SweepPlan::SweepPlan(carya_queue& queue, const Triangles& pattern, bool is_upper)
    : order_{pattern, is_upper} {
  const int rows = pattern.a.rows;
  const auto count = ceil_div<Index>(rows, piece_rows);
  arena_.make([&] {
    arena_.add(order_.order, rows);
    arena_.add(order_.slot_of, rows);
    arena_.add(order_.chunk_start, queue.processors + 2);
    arena_.add(order_.step_start, Index{rows} + 1);
  });
  // Until they are filled, those arrays hold the levels, the ticket and the unsorted rows.
  int* const levels = order_.slot_of;
  int* const unsorted = order_.step_start;
  Key* keys = nullptr;
  Key* sorted = nullptr;
  Piece* pieces = nullptr;
  std::byte* room = nullptr;
  std::size_t room_bytes = 0;
  const auto sort = [&](int bits) {
    cudaGetLastError();  // CUB would report an old one as its own.
    check(cub::DeviceRadixSort::SortPairs(room, room_bytes, keys, sorted, unsorted, order_.order,
                                          rows, slot_bits, slot_bits + bits, queue.stream));
  };
  sort(static_cast<int>(std::bit_width<Key>(Key{2} * rows * queue.processors)) + 1);
  Arena temporary;
  temporary.make([&] {
    temporary.add(keys, rows);
    temporary.add(sorted, rows);
    temporary.add(pieces, count + 1);
    temporary.add(room, static_cast<Index>(room_bytes));
  });

  std::vector<Piece> found(count);
  queue.fill(levels, 0xFF, rows * Index{sizeof(int)});
  queue.fill(order_.chunk_start, 0, sizeof(int));
  launch(queue, {blocks_for(count), piece_rows}, levels_kernel, order_, order_.chunk_start, levels,
         pieces);
  queue.download(found.data(), pieces, count);
  const int deepest =
      std::ranges::max(found, {}, [](const Piece& piece) { return piece.levels.most; }).levels.most;
  choose_chunks(order_, found, deepest + 1, queue.processors);

  const auto level_bits = static_cast<int>(std::bit_width<unsigned>(deepest));
  const Executor executor(&queue);
  executor.for_each(rows, 1, MakeKey{order_, levels, level_bits, keys, unsorted});
  sort(level_bits + static_cast<int>(std::bit_width<unsigned>(order_.chunks())));

  auto* const places = reinterpret_cast<Place*>(keys);
  launch(queue, {blocks_for(count), warp_size}, deal_kernel, rows, sorted, places, pieces);
  queue.download(found.data(), pieces, count);
  add_up(found);
  slots_ = found.back().slots;
  steps_ = found.back().steps;
  check(cudaMemcpyAsync(pieces, found.data(), found.size() * sizeof(Piece), cudaMemcpyHostToDevice,
                        queue.stream));
  executor.for_each(rows, 1, PlaceRow{order_, places, pieces});
  queue.wait();
}

}  // namespace carya::backend::cuda
