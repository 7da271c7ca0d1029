// C -= A B by one block of any number of warps, for the fronts of LU, LDLT and QR.
#pragma once

#include "common/fronts/crew.hpp"
#include "cuda/product.cuh"

namespace carya::backend::cuda {

/// One warp's square of C.
template <class T, class Sums>
class Square {
 public:
  __device__ Square(const Multiplication<T>& g, int top, int left)
      : c_(g.c.from(top, left)),
        rows_(top + Sums::side - left > g.diagonal && left < g.columns ? g.rows - top : 0),
        columns_(g.columns - left) {}

  [[nodiscard]] __device__ bool is_needed() const { return rows_ > 0; }

  __device__ void load() {
    for_entries([](T& sum, const T& entry) { sum = entry; });
  }
  __device__ void store() {
    for_entries([](T sum, T& entry) { entry = sum; });
  }
  __device__ void add() {
    for_entries([](T sum, T& entry) { entry += sum; });
  }

  Sums sums;

 private:
  template <class Visit>
  __device__ void for_entries(const Visit& visit) {
    sums.for_each([&](T& sum, int i, int j) {
      if (i < rows_ && j < columns_) visit(sum, c_(i, j));
    });
  }

  Dense<T> c_;
  int rows_, columns_;
};

/// With the operands straight from the cache; rows and columns beyond the edge repeat the last one.
/// If the squares are few and deep, warps also split the depth, and add their parts in turn.
template <class Sums, class T>
__device__ void multiply_direct(const Multiplication<T>& g) {
  constexpr int least_depth = 64;
  const int down = ceil_div(g.rows, Sums::side);
  const int squares = down * ceil_div(g.columns, Sums::side);
  const int parts = max(min(small_quotient(warp_count(), squares), g.depth / least_depth), 1);
  const int depth = parts == 1 ? g.depth : round_up(ceil_div(g.depth, parts), 4);
  const int own = small_quotient(warp_index(), parts);
  const int part = warp_index() - own * parts;
  const int end = min(g.depth, (part + 1) * depth);
  for (int round = 0; round < squares; round += warp_count()) {
    const int top = (round + own) % down * Sums::side;
    const int left = (round + own) / down * Sums::side;
    Square<T, Sums> square(g, top, left);
    if (part == 0 && !g.overwrite) square.load();
#pragma unroll 2
    for (int p = part * depth; p < end && square.is_needed(); p += Sums::step) {
      square.sums.add(
          p, [&](int i, int q) { return q < end ? -g.a(min(top + i, g.rows - 1), q) : T{}; },
          [&](int j, int q) {
            const Index at = q * g.b_down + min(left + j, g.columns - 1) * g.b_across;
            return conj_if(!g.conjugate, q < end ? g.b[at] : T{});
          });
    }
    if (part == 0) square.store();
    for (int turn = 1; turn < parts; ++turn) {
      __syncthreads();
      if (turn == part) square.add();
    }
  }
}

/// A square for each warp, with A and B coming through shared memory as they lie, one scalar at a
/// time because nothing is aligned.
template <class T, int Threads>
class StagedProduct {
  using Sums = WarpSums<T>;
  static constexpr int squares_down = 4;

 public:
  static constexpr int rows = squares_down * Sums::side;
  static constexpr int columns = Threads / warp_size / squares_down * Sums::side;

  __device__ static bool has_room() {
    return dynamic_shared_bytes() >= stages * stage_size * sizeof(T);
  }

  __device__ static void run(const Multiplication<T>& g) {
    const int top = warp_index() % squares_down * Sums::side;
    const int left = warp_index() / squares_down * Sums::side;
    Square<T, Sums> square(g, top, left);
    square.load();
    run_stages(
        g.depth, [&](int first, int slot) { fetch(g, first, stage(slot)); },
        [&](int slot) {
          const T* const a = stage(slot) + top;
          const T* const b = stage(slot) + a_size + left * b_leading;
          if (!square.is_needed()) return;
          add_stage(
              square.sums, [&](int i, int p) { return a[p * a_leading + i]; },
              [&](int j, int p) { return -conj(b[j * b_leading + p]); });
        });
    square.store();
  }

 private:
  /// These spread a fragment over all banks.
  static constexpr int a_leading = rows + 32 / sizeof(T);
  static constexpr int b_leading = stage_depth + 4;
  static constexpr int a_size = stage_depth * a_leading;
  static constexpr int stage_size = a_size + columns * b_leading;

  __device__ static T* stage(int slot) { return dynamic_shared<T>() + slot * stage_size; }

  /// Copies `Height` x `Width` entries, with zeros beyond `height` x `width`.
  template <int Height, int Width>
  __device__ static void copy(Dense<T> to, Dense<const T> from, int height, int width) {
    constexpr int step = Threads / Height;
    const int i = thread_index() % Height;
    const int j = thread_index() / Height;
    T* const target = &to(i, j);
    const T* source = &from(i, j);
    const int wanted = i < height ? width - j : 0;
#pragma unroll
    for (int k = 0; k < Width; k += step, source += Index{step} * from.leading)
      copy_or_clear(target + k * to.leading, source, k < wanted);
  }

  __device__ static void fetch(const Multiplication<T>& g, int first, T* to) {
    copy<rows, stage_depth>({to, a_leading}, {&g.a(0, first), g.a.leading}, g.rows,
                            g.depth - first);
    copy<stage_depth, columns>({to + a_size, b_leading},
                               {g.b + first, static_cast<int>(g.b_across)}, g.depth - first,
                               g.columns);
  }
};

}  // namespace carya::backend::cuda
