// On a GPU the Crew of common/fronts/crew.hpp is one block, of any number of warps. Fronts stay in
// global memory, where a small one lives in the first-level cache.
#pragma once

#include "common/fronts/crew.hpp"
#include "cuda/substitute.cuh"
#include "cuda/warp_sums.cuh"

namespace carya::backend::cuda {

constexpr int most_crew_threads = 512;

template <class T>
class Crew {
  using R = Real<T>;

 public:
  static constexpr bool is_one_thread = false;
  static constexpr int narrow = warp_size;
  static constexpr int solve_rows = 256;
  static constexpr int cached_rows = 1 << 20;
  /// One square for each warp of the largest block.
  static constexpr int tile = 4 * WarpSums<T>::side;
  static constexpr int reflected_columns = 32;

  template <class Work>
  __device__ static void each(int count, const Work& work) {
    __syncthreads();
    for (int i = thread_index(); i < count; i += threads()) work(i);
    __syncthreads();
  }

  template <class Work>
  __device__ static void each(int rows, int columns, const Work& work) {
    each(rows * columns, [&](int e) { work(e % rows, e / rows); });
  }

  template <class Get, class Put>
  __device__ static void move(int count, const Get& get, const Put& put) {
    __syncthreads();
    transfer<4>(count, get, put);
    __syncthreads();
  }

  template <class Get, class Put>
  __device__ static void move(int rows, int columns, const Get& get, const Put& put) {
    const auto column = [=](int e) { return columns == 1 ? 0 : e / rows; };
    move(
        rows * columns, [&](int e) { return get(e - column(e) * rows, column(e)); },
        [&](int e, const auto& value) { put(e - column(e) * rows, column(e), value); });
  }

  template <class Work>
  __device__ static auto once(const Work& work) {
    if constexpr (std::is_void_v<decltype(work())>) {
      each(1, [&](int) { work(); });
    } else {
      return on_first_thread(work);
    }
  }

  __device__ static T* near_memory(Index size, T* otherwise) {
    unsigned bytes = 0;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
    return size * sizeof(T) <= bytes ? dynamic_shared<T>() : otherwise;
  }

  __device__ static Index add(Index& counter, Index amount) {
    return ::cuda::atomic_ref<Index, ::cuda::thread_scope_device>(counter).fetch_add(
        amount, ::cuda::memory_order_relaxed);
  }

  __device__ static R largest(const T* x, int size, int skip, int other_skip) {
    return greater(search(x, size, skip, other_skip).size, R{0});
  }

  __device__ static int locate(const T* x, int size, int skip, int other_skip) {
    return search(x, size, skip, other_skip).position;
  }

  __device__ static void subtract_product(const Product<T> p) {
    each(p.rows, p.count, [&](int i, int k) {
      const T* const x = p.by_column + k * p.stride;
      T& y = p.by_row[i + k * p.stride];
      const T old = y;
      T sum{};
#pragma unroll 8
      for (int j = 0; j < p.columns; ++j) sum = multiply_add(p.a(i, j), x[j], sum);
      y = old - sum;
    });
  }

  /// A warp takes four columns at once if that leaves no warp idle. The sums have the same bits.
  __device__ static void subtract_transposed(const Product<T> p) {
    __syncthreads();
    p.columns* p.count >= 4 * warps() ? subtract_dots<4>(p) : subtract_dots<1>(p);
    __syncthreads();
  }

  __device__ static void subtract_outer(Dense<T> c, int rows, int columns, const T* x, const T* y,
                                        Index y_stride) {
    constexpr int batch = 64 / sizeof(T);
    each(rows, ceil_div(columns, batch), [&](int i, int group) {
      const int first = group * batch;
      const T factor = -x[i];
      T result[batch];
#pragma unroll
      for (int j = 0; j < batch; ++j) {
        if (first + j < columns)
          result[j] = multiply_add(factor, y[(first + j) * y_stride], c(i, first + j));
      }
#pragma unroll
      for (int j = 0; j < batch; ++j) {
        if (first + j < columns) c(i, first + j) = result[j];
      }
    });
  }

  /// Many right-hand sides take a thread each, and few a warp. Both subtract in the same order.
  __device__ __noinline__ static void solve_lower(const Product<T> p) {
    if (p.count < 8 * warps()) return substitute_all(p, [&](int i) { return i; }, p.a);
    each(p.count, [&](int k) {
      T* const t = p.by_column + k * p.stride;
      for (int i = 1; i < p.columns; ++i) {
        T sum = t[i];
#pragma unroll 4
        for (int j = 0; j < i; ++j) sum = multiply_add(p.a(i, j), -t[j], sum);
        t[i] = sum;
      }
    });
  }

  __device__ __noinline__ static void solve_transposed(const Product<T> p) {
    const int last = p.columns - 1;
    substitute_all(
        p, [=](int i) { return last - i; },
        [&](int i, int j) { return conj_if(p.conjugate, p.a(last - j, last - i)); });
  }

  /// Each warp takes a square of C, with its operands straight from the cache. If the squares are
  /// few and deep, warps also split the depth, and subtract their parts in turn.
  __device__ __noinline__ static void multiply(const Multiplication<T> g) {
    constexpr int side = WarpSums<T>::side;
    constexpr int least_depth = 64;
    const int down = ceil_div(g.rows, side);
    const int squares = down * ceil_div(g.columns, side);
    const int parts = max(min(warps() / squares, g.depth / least_depth), 1);
    const int depth = round_up(ceil_div(g.depth, parts), 4);
    __syncthreads();
    for (int round = 0; round < squares * parts; round += warps()) {
      const int square = (round + warp_index()) / parts;
      const int part = (round + warp_index()) % parts;
      const int top = square % down * side;
      const int left = square / down * side;
      const bool is_needed = square < squares && top + side - left > g.diagonal;
      WarpSums<T> sums;
      if (is_needed) add_square(sums, g, top, left, part * depth, min(g.depth, (part + 1) * depth));
      for (int turn = 0; turn < parts; ++turn) {
        if (is_needed && turn == part)
          subtract_square(sums, g, top, left, g.overwrite && turn == 0);
        if (parts > 1) __syncthreads();
      }
    }
    __syncthreads();
  }

 private:
  struct Candidate {
    R size;
    int position;

    __device__ void meet(Candidate other) {
      if (other.size > size || (other.size == size && other.position < position)) *this = other;
    }

    __device__ void meet_warp() {
      for (int distance = warp_size / 2; distance > 0; distance /= 2) {
        meet({shuffle(size, lane_index() ^ distance), shuffle(position, lane_index() ^ distance)});
      }
    }
  };

  __device__ static int threads() { return static_cast<int>(blockDim.x); }
  __device__ static int warps() { return threads() / warp_size; }

  __device__ static Candidate search(const T* x, int size, int skip, int other_skip) {
    __shared__ Candidate by_warp[most_crew_threads / warp_size];
    Candidate best{-1, -1};
    __syncthreads();
#pragma unroll 4
    for (int i = thread_index(); i < size; i += threads()) {
      const R value = magnitude(x[i]);
      if (i != skip && i != other_skip)
        best.meet({value < HUGE_VAL ? value : static_cast<R>(HUGE_VAL), i});
    }
    best.meet_warp();
    if (warps() == 1) return best;
    if (lane_index() == 0) by_warp[warp_index()] = best;
    __syncthreads();
    best = by_warp[lane_index() % warps()];
    best.meet_warp();
    return best;
  }

  template <int Group>
  __device__ static void subtract_dots(const Product<T>& p) {
    const int groups = ceil_div(p.columns, Group);
    for (int item = warp_index(); item < groups * p.count; item += warps()) {
      const int first = item % groups * Group;
      const Index offset = item / groups * p.stride;
      T sums[Group]{};
#pragma unroll Group == 1 ? 8 : 2
      for (int i = lane_index(); i < p.rows; i += warp_size) {
        const T y = conj_if(p.conjugate, p.by_row[offset + i]);
#pragma unroll
        for (int c = 0; c < Group; ++c)
          sums[c] = multiply_add(p.a(i, min(first + c, p.columns - 1)), y, sums[c]);
      }
      const T sum = conj_if(p.conjugate, transposed_sum(sums));
      const int j = first + lane_index() / (warp_size / Group);
      if (lane_index() % (warp_size / Group) == 0 && j < p.columns) p.by_column[offset + j] -= sum;
    }
  }

  /// Forward substitution, on the entries in the order that `position` gives.
  template <class Position, class Coefficient>
  __device__ static void substitute_all(const Product<T>& p, const Position& position,
                                        const Coefficient& coefficient) {
    __syncthreads();
    for (int k = warp_index(); k < p.count; k += warps()) {
      T* const x = p.by_column + k * p.stride;
      T t[1]{};
      for_own(t, p.columns, [&](T& value, int i) { value = x[position(i)]; });
      substitute(t, p.columns, p.columns, coefficient, [](int) { return R{1}; });
      for_own(t, p.columns, [&](T& value, int i) { x[position(i)] = value; });
    }
    __syncthreads();
  }

  /// Rows and columns beyond the edge repeat the last one, and their sums are dropped.
  __device__ static void add_square(WarpSums<T>& sums, const Multiplication<T>& g, int top,
                                    int left, int first, int end) {
#pragma unroll 2
    for (int p = first; p < end; p += WarpSums<T>::step) {
      sums.add(
          p, [&](int i, int q) { return q < end ? g.a(min(top + i, g.rows - 1), q) : T{}; },
          [&](int j, int q) {
            return q < end ? conj_if(!g.conjugate,
                                     g.b[q * g.b_down + min(left + j, g.columns - 1) * g.b_across])
                           : T{};
          });
    }
  }

  __device__ static void subtract_square(WarpSums<T>& sums, const Multiplication<T>& g, int top,
                                         int left, bool overwrite) {
    const Dense<T> c = g.c.from(top, left);
    const auto exists = [&](int i, int j) { return top + i < g.rows && left + j < g.columns; };
    sums.for_each(
        [&](T& sum, int i, int j) { sum = (exists(i, j) && !overwrite ? c(i, j) : T{}) - sum; });
    sums.for_each([&](T& sum, int i, int j) {
      if (exists(i, j)) c(i, j) = sum;
    });
  }
};

}  // namespace carya::backend::cuda
