// The kernels of the triangular solves. A block serves one group of `Width` right-hand sides; those
// of one task start together, and so share its part of the factor in the cache.
#pragma once

#include "cuda/fronts.cuh"
#include "cuda/several.cuh"
#include "cuda/substitute.cuh"

namespace carya::backend::cuda {

template <class T, int Width>
struct SolveSweep : DeviceTree<T> {
  using Row = Several<T, Width>;
  using Vectors = SeveralVectors<T, Width>;

  T* x;
  Index x_stride;
  int columns;
  int count;  ///< Of the groups.
  Row* vector_updates;
  int* ticket;
  int* arrivals;  ///< For each front and group, the children's complete parts,
  int* solved;    ///< and the tiles of pivots that are solved.

  __device__ Vectors rows_from(int first, int k) const {
    return {x + k * Width * x_stride + first, x_stride, columns - 1 - k * Width};
  }
  __device__ Row* update_of(Index update_start, int order, int k) const {
    return vector_updates + update_start * count + Index{k} * order;
  }
  /// The solved entries that go with an update row.
  __device__ Row above(const Front& front, int row, int k) const {
    return rows_from(0, k)[this->update_row[front.update_start + row]];
  }
  __device__ void wait_for_parent(const Front& front, int k) const {
    if (front.parent >= 0)
      wait_for(solved[front.parent * count + k], this->fronts[front.parent].pivot_tiles);
  }
};

/// Solves with the first `pivots` columns of l. `entry(i)` is the right-hand side, and
/// `result(i, value)` takes the solution and, beyond the pivots, the update.
template <int Slots, class T, class Entry, class Result>
__device__ void warp_forward(const Columns<T>& l, int rows, int pivots, const Real<T>* inverse_root,
                             const Entry& entry, const Result& result) {
  decltype(entry(0)) t[Slots]{};
  for_own(t, rows, [&](auto& value, int i) { value = entry(i); });
  substitute(t, rows, pivots, l, [&](int p) { return inverse_root[p]; });
  for_own(t, rows, [&](auto value, int i) { result(i, value); });
}

/// Solves with their conjugate transpose, which is the same substitution from the last row up.
/// Beyond the pivots `entry(i)` is the solution already known.
template <int Slots, class T, class Entry, class Result>
__device__ void warp_backward(const Columns<T>& l, int rows, int pivots,
                              const Real<T>* inverse_root, const Entry& entry,
                              const Result& result) {
  const int last = rows - 1;
  decltype(entry(0)) t[Slots]{};
  for_own(t, rows, [&](auto& value, int i) { value = entry(last - i); });
  substitute(
      t, rows, rows,
      [&](int i, int p) { return last - i < pivots ? conj(l(last - p, last - i)) : T{}; },
      [&](int p) { return last - p < pivots ? inverse_root[last - p] : 1; });
  for_own(t, rows, [&](auto value, int i) {
    if (last - i < pivots) result(last - i, value);
  });
}

/// The entries that a lane holds of the largest small front.
constexpr int small_slots = 3;

/// One warp for each leaf, climbing as factor_small does.
template <class T, int Width>
__global__ void __launch_bounds__(warp_size)
    forward_small(SolveSweep<T, Width> sweep, const int* leaves) {
  using Row = Several<T, Width>;
  __shared__ Row t[small_slots * warp_size];
  const int k = static_cast<int>(blockIdx.x % sweep.count);
  for (int f = leaves[blockIdx.x / sweep.count]; f >= 0;) {
    const Front front = sweep.fronts[f];
    const int rows = front.pivots + front.updates;
    const auto x = sweep.rows_from(front.first_pivot, k);
    for (int i = lane_index(); i < rows; i += warp_size) t[i] = i < front.pivots ? x[i] : Row{};
    for (int c = front.first_child; c < front.end_child; ++c) {
      const Front& child = sweep.fronts[sweep.child[c]];
      const Row* const update = sweep.update_of(child.update_start, child.updates, k);
      __syncwarp();
      for (int i = lane_index(); i < child.updates; i += warp_size)
        t[sweep.parent_row[child.update_start + i]] += update[i];
    }
    __syncwarp();
    Row* const update = sweep.update_of(front.update_start, front.updates, k);
    warp_forward<small_slots>(
        Columns<T>{sweep.factor + front.panel, rows}, rows, front.pivots,
        sweep.inverse_root + front.first_pivot, [&](int i) { return t[i]; },
        [&](int i, Row value) {
          i < front.pivots ? x.set(i, value) : void(update[i - front.pivots] = value);
        });
    if (front.parent < 0) return;
    f = on_first_thread([&] {
      const Front& parent = sweep.fronts[front.parent];
      const bool is_last =
          arrive(sweep.arrivals[front.parent * sweep.count + k]) == parent.solve_arrivals;
      return is_last && parent.tier != tiled ? front.parent : -1;
    });
  }
}

/// One warp for each small front, by depth.
template <class T, int Width>
__global__ void __launch_bounds__(warp_size)
    backward_small(SolveSweep<T, Width> sweep, const int* downward) {
  const int ticket = take_ticket(sweep.ticket[1]);
  const int k = ticket % sweep.count;
  const int f = downward[ticket / sweep.count];
  const Front front = sweep.fronts[f];
  const int rows = front.pivots + front.updates;
  const auto x = sweep.rows_from(front.first_pivot, k);
  sweep.wait_for_parent(front, k);
  warp_backward<small_slots>(
      Columns<T>{sweep.factor + front.panel, rows}, rows, front.pivots,
      sweep.inverse_root + front.first_pivot,
      [&](int i) { return i < front.pivots ? x[i] : sweep.above(front, i - front.pivots, k); },
      [&](int i, auto value) { x.set(i, value); });
  __syncwarp();
  if (thread_index() == 0) arrive(sweep.solved[f * sweep.count + k]);
}

constexpr int solve_warps = 8;

/// One row of tiles going forward, or one column going backward. Each warp holds an eighth of a
/// tile's columns, and loads them before it waits for the entries of x that they multiply.
template <class T, int Width>
class TileSolve {
  using Row = Several<T, Width>;
  static constexpr int side = tile_side<T>;
  static constexpr int slots = side / warp_size;
  static constexpr int share = side / solve_warps;

 public:
  struct Shared {
    T diagonal[side * (side + 1)];
    Row by_warp[solve_warps][side];
    Real<T> inverse_root[side];
  };

  __device__ TileSolve(const SolveSweep<T, Width>& sweep, const Task* tasks, int ticket,
                       Shared& shared)
      : sweep_(sweep),
        shared_(shared),
        task_(tasks[ticket / sweep.count]),
        k_(ticket % sweep.count),
        front_(sweep.fronts[task_.front]),
        own_(front_, task_.row),
        x_(sweep.rows_from(front_.first_pivot, k_)) {
    if (!own_.is_pivots) return;
    T l[share][slots];
    load(l, own_, own_);
    for_each_entry([&](int c, int s, int i, int j) { diagonal()(i, j) = l[c][s]; });
    if (thread_index() < own_.size) {
      shared.inverse_root[thread_index()] =
          sweep.inverse_root[front_.first_pivot + own_.start + thread_index()];
    }
  }

  __device__ void forward() const {
    Row sums[slots]{};
    if (warp_index() == 0) pull_children(sums);
    for (int p = 0, ready = 0; p < min(task_.row, front_.pivot_tiles); ++p) {
      const TileSpan<T> columns(front_, p);
      T l[share][slots];
      load(l, own_, columns);
      if (p >= ready) ready = wait_for(solved(), p + 1);
      for_each_entry([&](int c, int s, int /*i*/, int j) {
        if (j < columns.size) sums[s] = multiply_add(-l[c][s], x_[columns.start + j], sums[s]);
      });
    }
    for_own(sums, side, [&](Row& sum, int i) { shared_.by_warp[warp_index()][i] = sum; });
    __syncthreads();
    if (warp_index() > 0) return;
    Row* const update = sweep_.update_of(front_.update_start, front_.updates, k_) + own_.start;
    warp_forward<slots>(
        diagonal(), own_.size, own_.is_pivots ? own_.size : 0, shared_.inverse_root,
        [&](int i) {
          Row sum = shared_.by_warp[0][i];
          for (int w = 1; w < solve_warps; ++w) sum += shared_.by_warp[w][i];
          return sum;
        },
        [&](int i, Row value) {
          own_.is_pivots ? x_.set(own_.start + i, value) : void(update[i] = value);
        });
    __syncwarp();
    if (thread_index() == 0)
      arrive(own_.is_pivots ? solved() : sweep_.arrivals[front_.parent * sweep_.count + k_]);
  }

  __device__ void backward() const {
    Row sums[share]{};
    const Row rhs = thread_index() < own_.size ? x_[own_.start + thread_index()] : Row{};
    const int last = front_.pivot_tiles + ceil_div(front_.updates, side) - 1;
    for (int p = last, ready = 0; p > task_.row; --p) {
      const TileSpan<T> rows(front_, p);
      T l[share][slots];
      load(l, rows, own_);
      if (p == last) sweep_.wait_for_parent(front_, k_);
      if (front_.pivot_tiles - p > ready) ready = wait_for(solved(), front_.pivot_tiles - p);
      Row x[slots]{};
      for_own(x, rows.size, [&](Row& value, int i) {
        value = rows.is_pivots ? x_[rows.start + i] : sweep_.above(front_, rows.start + i, k_);
      });
      for_each_entry([&](int c, int s, int /*i*/, int /*j*/) {
        sums[c] = multiply_add(conj(l[c][s]), x[s], sums[c]);
      });
    }
    constexpr int lanes_per_column = warp_size / share;
    const Row sum = transposed_sum(sums);
    if (lane_index() % lanes_per_column == 0)
      shared_.by_warp[0][warp_index() * share + lane_index() / lanes_per_column] = sum;
    if (thread_index() < own_.size) shared_.by_warp[1][thread_index()] = rhs;
    __syncthreads();
    if (warp_index() > 0) return;
    warp_backward<slots>(
        diagonal(), own_.size, own_.size, shared_.inverse_root,
        [&](int i) { return shared_.by_warp[1][i] + -shared_.by_warp[0][i]; },
        [&](int i, Row value) { x_.set(own_.start + i, value); });
    __syncwarp();
    if (thread_index() == 0) arrive(solved());
  }

 private:
  __device__ int& solved() const { return sweep_.solved[task_.front * sweep_.count + k_]; }
  __device__ Columns<T> diagonal() const { return {shared_.diagonal, side + 1}; }

  /// Calls visit(c, s, i, j) for this thread's entry [c][s] of a tile, which is at (i, j).
  template <class Visit>
  __device__ static void for_each_entry(const Visit& visit) {
#pragma unroll
    for (int c = 0; c < share; ++c) {
#pragma unroll
      for (int s = 0; s < slots; ++s)
        visit(c, s, s * warp_size + lane_index(), warp_index() * share + c);
    }
  }

  __device__ void load(T (&l)[share][slots], const TileSpan<T>& rows,
                       const TileSpan<T>& columns) const {
    const Columns<T> tile{
        sweep_.factor + front_.panel + Index{columns.start} * front_.leading + rows.in_panel,
        front_.leading};
    for_each_entry([&](int c, int s, int i, int j) {
      l[c][s] = i < rows.size && j < columns.size ? tile(i, j) : T{};
    });
  }

  /// The right-hand side of these rows, with the children's updates.
  __device__ void pull_children(Row (&sums)[slots]) const {
    Row* const t = shared_.by_warp[0];
    for_own(sums, side, [&](Row& /*sum*/, int i) {
      t[i] = own_.is_pivots && i < own_.size ? x_[own_.start + i] : Row{};
    });
    wait_for(sweep_.arrivals[task_.front * sweep_.count + k_], front_.solve_arrivals);
    for (int p = task_.first_piece; p < task_.end_piece; ++p) {
      const Piece piece = sweep_.pieces[p];
      const Row* const update = sweep_.update_of(piece.update_start, piece.order, k_);
      __syncwarp();
      for (int i = piece.top + lane_index(); i < piece.bottom; i += warp_size) {
        t[sweep_.parent_row[piece.update_start + i] - own_.in_front] += update[i];
      }
    }
    __syncwarp();
    for_own(sums, side, [&](Row& sum, int i) { sum = t[i]; });
  }

  const SolveSweep<T, Width>& sweep_;
  Shared& shared_;
  const Task task_;
  const int k_;
  const Front front_;
  const TileSpan<T> own_;
  const SeveralVectors<T, Width> x_;
};

template <class T, int Width, bool Forward>
__global__ void __launch_bounds__(solve_warps* warp_size)
    solve_tiles(const __grid_constant__ SolveSweep<T, Width> sweep, const Task* tasks) {
  using Solve = TileSolve<T, Width>;
  const Solve solve(sweep, tasks, take_ticket(sweep.ticket[0]),
                    *dynamic_shared<typename Solve::Shared>());
  Forward ? solve.forward() : solve.backward();
}

}  // namespace carya::backend::cuda
