// The kernels of the numeric factorization. The factor holds the matrix's entries when they start.
#pragma once

#include <algorithm>

#include "cuda/eliminate.cuh"
#include "cuda/product.cuh"

namespace carya::backend::cuda {

template <class T>
struct FactorSweep : DeviceTree<T> {
  T* arena;
  int* ticket;
  int* arrivals;  ///< For each front, the parts of its children's updates that are complete.
  int* progress;  ///< For each row of tiles, how many of its tiles are final.
};

/// A value on its way to shared memory, at an offset there; -1 drops it.
template <class T>
struct Term {
  T value;
  int at;
};

template <class T>
__device__ void factor_small_front(const FactorSweep<T>& sweep, const Front& front) {
  const int rows = front.pivots + front.updates;
  const Packed<T> a{dynamic_shared<T>(), rows};
  const Columns<T> panel{sweep.factor + front.panel, rows};
  const int panel_size = packed_size(rows) - packed_size(front.updates);
  const int threads = thread_count();

  transfer(
      panel_size,
      [&](int e) {
        const auto [i, j] = unpack(rows, e);
        return Term<T>{panel(i, j), e};
      },
      [&](int, const Term<T>& term) { a.data[term.at] = term.value; });
  for (int e = panel_size + thread_index(); e < packed_size(rows); e += threads) a.data[e] = T{};
  for (int c = front.first_child; c < front.end_child; ++c) {
    const Front& child = sweep.fronts[sweep.child[c]];
    const int order = child.updates;
    const int* const place = sweep.parent_row + child.update_start;
    const T* const update = sweep.arena + child.update;
    __syncthreads();
    transfer(
        packed_size(order),
        [&](int e) {
          const auto [i, j] = unpack(order, e);
          return Term<T>{update[e], packed_column(rows, __ldg(place + j)) + __ldg(place + i)};
        },
        [&](int, const Term<T>& term) { a.data[term.at] += term.value; });
  }
  __syncthreads();

  factor_columns<T>(a, rows, front.pivots, sweep.inverse_root + front.first_pivot);

  for (int e = thread_index(); e < packed_size(rows); e += threads) {
    const auto [i, j] = unpack(rows, e);
    const T value = a.data[e];
    if (e < panel_size) {
      panel(i, j) = value;
      continue;
    }
    const T* column = a.data;
    T sum{};
#pragma unroll 4
    for (int p = 0; p < front.pivots; column += rows - ++p)
      sum = multiply_add(column[i], conj(column[j]), sum);
    sweep.arena[front.update + (e - panel_size)] = value - sum;
  }
}

/// One block for each front of a tier that has no child in it. The block that completes a front's
/// last child goes on with that front, so no block ever waits.
template <class T>
__global__ void __launch_bounds__(tile_threads)
    factor_small(FactorSweep<T> sweep, const int* starts) {
  for (int f = starts[blockIdx.x]; f >= 0;) {
    const Front front = sweep.fronts[f];
    factor_small_front(sweep, front);
    if (front.parent < 0) return;
    f = on_first_thread([&] {
      const Front& parent = sweep.fronts[front.parent];
      const bool is_last = arrive(sweep.arrivals[front.parent]) == parent.factor_arrivals;
      return is_last && parent.tier == front.tier ? front.parent : -1;
    });
  }
}

/// Makes one tile of a large front, left-looking: it is assembled, updated and eliminated in
/// registers and shared memory, and written once.
template <class T>
class TileFactor {
  static constexpr int side = tile_side<T>;
  static constexpr int leading = side + 2;  ///< Spreads the sums of a warp over the banks.

 public:
  static constexpr std::size_t shared_bytes =
      sizeof(T) * std::max(TileSums<T>::shared_size, leading* side + packed_size(side) + side);

  __device__ TileFactor(const FactorSweep<T>& sweep, const Task& task)
      : sweep_(sweep),
        task_(task),
        front_(sweep.fronts[task.front]),
        rows_(front_, task.row),
        columns_(front_, task.column) {}

  __device__ void run() const {
    gather();
    if (columns_.is_pivots) {
      task_.row == task_.column ? factor_columns<T>(tile(), rows_.size, rows_.size, inverse_root())
                                : solve();
    }
    for (int e = thread_index(); e < side * columns_.size; e += tile_threads) {
      const int i = e % side;
      const int j = e / side;
      if (!exists(i, j)) continue;
      if (columns_.is_pivots) {
        panel(rows_)(i, j) = tile()(i, j);
      } else {
        sweep_.arena[front_.update + packed_column<Index>(front_.updates, columns_.start + j) +
                     rows_.start + i] = tile()(i, j);
      }
    }
    __syncthreads();
    if (thread_index() == 0)
      arrive(columns_.is_pivots ? progress(task_.row) : sweep_.arrivals[front_.parent]);
  }

 private:
  __device__ static Columns<T> tile() { return {dynamic_shared<T>(), leading}; }
  __device__ int& progress(int row) const { return sweep_.progress[front_.first_tile_row + row]; }
  __device__ Real<T>* inverse_root() const {
    return sweep_.inverse_root + front_.first_pivot + columns_.start;
  }
  __device__ bool exists(int i, int j) const {
    return i < rows_.size && j < columns_.size && (task_.row > task_.column || i >= j);
  }

  /// The factor's tile in the given rows and this tile's columns.
  __device__ Columns<T> panel(const TileSpan<T>& rows) const {
    return {sweep_.factor + front_.panel + Index{columns_.start} * front_.leading + rows.in_panel,
            front_.leading};
  }

  __device__ void assemble() const {
    T* const shared = dynamic_shared<T>();
    transfer(
        side * side,
        [&](int e) {
          const int i = e % side;
          const int j = e / side;
          return Term<T>{columns_.is_pivots && exists(i, j) ? panel(rows_)(i, j) : T{},
                         j * leading + i};
        },
        [&](int, const Term<T>& term) { shared[term.at] = term.value; });
    // Also without pieces: this front's update lies over those that its children read.
    if (thread_index() == 0) wait_for(sweep_.arrivals[task_.front], front_.factor_arrivals);
    for (int p = task_.first_piece; p < task_.end_piece; ++p) {
      const Piece piece = sweep_.pieces[p];
      const int* const place = sweep_.parent_row + piece.update_start;
      // A thread keeps to one row. Few rows leave the threads to more columns at once.
      const int height = piece.bottom - piece.top;
      const int shift = height <= 16 ? 4 : (height <= 32 ? 5 : 6);
      const int i = piece.top + (thread_index() & ((1 << shift) - 1));
      const int row = i < piece.bottom ? __ldg(place + i) - rows_.in_front : -1;
      __syncthreads();
      transfer((piece.right - piece.left) << shift,
               [&](int e) {
                 const int j = piece.left + (e >> shift);
                 if (row < 0 || i < j) return Term<T>{T{}, -1};
                 return Term<T>{
                     sweep_.arena[piece.update + packed_column<Index>(piece.order, j) + i],
                     (__ldg(place + j) - columns_.in_front) * leading + row};
               },
               [&](int, const Term<T>& term) {
                 if (term.at >= 0) shared[term.at] += term.value;
               });
    }
    __syncthreads();
  }

  /// Takes in the columns of tiles [done, end) as they become final, which is the look-ahead.
  __device__ void add_products(TileSums<T>& sums, int done, int end) const {
    while (done < end) {
      const int ready = on_first_thread([&] {
        const int in_column = wait_for(progress(task_.column), done + 1);
        return min(end, min(in_column, wait_for(progress(task_.row), done + 1)));
      });
      const T* const first = sweep_.factor + front_.panel + Index{done} * side * front_.leading;
      sums.add_product(first + rows_.in_panel, rows_.size, first + columns_.in_panel, columns_.size,
                       front_.leading, min(ready * side, front_.pivots) - done * side,
                       dynamic_shared<T>());
      done = ready;
    }
  }

  /// Leaves the tile, less the products of the columns to its left, in shared memory. It is
  /// assembled just before the last of them: any sooner and its large entries would absorb the
  /// many small products, any later and the next pivot would wait for it.
  __device__ void gather() const {
    const int needed = min(task_.column, front_.pivot_tiles);
    TileSums<T> sums;
#pragma unroll 1
    for (int part = 0; part < 2; ++part) {
      if (part == 1) {
        assemble();
        if (needed == 0) return;
        sums.for_each([&](T& sum, int i, int j) { sum -= tile()(i, j); });
      }
      add_products(sums, part * (needed - 1), needed - 1 + part);
    }
    sums.for_each([&](T& sum, int i, int j) { tile()(i, j) = -sum; });
    __syncthreads();
  }

  __device__ void solve() const {
    const Packed<T> l{dynamic_shared<T>() + leading * side, columns_.size};
    auto* const inverse = reinterpret_cast<Real<T>*>(l.data + packed_size(side));
    on_first_thread([&] { return wait_for(progress(task_.column), task_.column + 1); });
    if (thread_index() < l.order) inverse[thread_index()] = inverse_root()[thread_index()];
    transfer(
        packed_size(l.order),
        [&](int e) {
          const auto [i, j] = unpack(l.order, e);
          return Term<T>{panel(columns_)(i, j), e};
        },
        [&](int, const Term<T>& term) { l.data[term.at] = term.value; });
    __syncthreads();
    if (thread_index() < rows_.size)
      solve_row<T>(tile(), thread_index(), l, l.order, [=](int j) { return inverse[j]; });
    __syncthreads();
  }

  const FactorSweep<T>& sweep_;
  const Task task_;
  const Front& front_;
  const TileSpan<T> rows_;
  const TileSpan<T> columns_;
};

template <class T>
__global__ void __launch_bounds__(tile_threads, 4)
    factor_tiles(const __grid_constant__ FactorSweep<T> sweep, const Task* tasks) {
  TileFactor<T>(sweep, tasks[take_ticket(*sweep.ticket)]).run();
}

}  // namespace carya::backend::cuda
