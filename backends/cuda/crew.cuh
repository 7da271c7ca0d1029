// On a GPU the Crew of common/fronts/crew.hpp is one block, of any number of warps. Its near memory
// is the launch's dynamic shared memory.
#pragma once

#include "common/fronts/crew.hpp"
#include "cuda/eliminate.cuh"
#include "cuda/matrix_vector.cuh"
#include "cuda/multiply.cuh"
#include "cuda/search.cuh"
#include "cuda/substitute.cuh"

namespace carya::backend::cuda {

/// The threads of the blocks that take large square fronts.
constexpr int square_threads = 256;

template <class T>
class Crew {
  using R = Real<T>;
  using Staged = StagedProduct<T, square_threads>;

 public:
  static constexpr bool is_one_thread = false;
  static constexpr int narrow = warp_size;
  static constexpr int wide = 128;
  static constexpr int solve_rows = 64;
  static constexpr int own_rows = 256;
  static constexpr int cached_rows = 1 << 20;
  static constexpr int run_entries = 4096;
  static constexpr int least_planned_order = 80;
  static constexpr int tile_rows = Staged::rows;
  static constexpr int tile_columns = Staged::columns;
  static constexpr int reflected_columns = 32;

  template <class Work>
  __device__ static void each(int count, const Work& work) {
    __syncthreads();
    for (int i = thread_index(); i < count; i += thread_count()) work(i);
    __syncthreads();
  }

  template <class Work>
  __device__ static void each(int rows, int columns, const Work& work) {
    __syncthreads();
    for (Cursor at(rows); at.j < columns; at.advance()) work(at.i, at.j);
    __syncthreads();
  }

  template <class Work>
  __device__ static int least(int rows, int columns, const Work& work) {
    unsigned most = 0;
    __syncthreads();
    for (Cursor at(rows); at.j < columns; at.advance())
      most = max(most, static_cast<unsigned>(INT_MAX - work(at.i, at.j)));
    return INT_MAX - static_cast<int>(block_max(most));
  }

  template <class Get, class Put>
  __device__ static void move(int count, const Get& get, const Put& put) {
    __syncthreads();
    transfer<2>(count, get, put);
    __syncthreads();
  }

  template <class Get, class Put>
  __device__ static void move(int rows, int columns, const Get& get, const Put& put) {
    constexpr int batch = 4;
    __syncthreads();
    for (Cursor ahead(rows), at = ahead; at.j < columns;) {
      std::remove_cvref_t<decltype(get(0, 0))> items[batch];
      // A branch would make each load wait for the last, so beyond the end they repeat.
#pragma unroll
      for (int k = 0; k < batch; ++k, ahead.advance()) {
        const bool exists = ahead.j < columns;
        items[k] = get(exists ? ahead.i : at.i, exists ? ahead.j : at.j);
      }
#pragma unroll
      for (int k = 0; k < batch; ++k, at.advance()) {
        if (at.j < columns) put(at.i, at.j, items[k]);
      }
    }
    __syncthreads();
  }

  template <class Work>
  __device__ static auto once(const Work& work) {
    if constexpr (std::is_void_v<decltype(work())>) {
      each(1, [&](int) { work(); });
    } else {
      return on_first_thread(work);
    }
  }

  __device__ static int lanes(int items) { return max(small_quotient(thread_count(), items), 1); }

  __device__ static T* near_memory(Index size, T* otherwise) {
    return size * sizeof(T) <= dynamic_shared_bytes() ? dynamic_shared<T>() : otherwise;
  }

  template <int Size>
  struct Near {
    __device__ static bool exists() { return Size * sizeof(T) <= dynamic_shared_bytes(); }
    __device__ static T* data() { return dynamic_shared<T>(); }
  };

  __device__ static Index add(Index& counter, Index amount) {
    return atomic(counter).fetch_add(amount, ::cuda::memory_order_relaxed);
  }

  __device__ static void lower(int& counter, int value) { atomicMin(&counter, value); }

  __device__ static R largest(const T* x, int size, int skip, int other_skip) {
    return Search<T>{x, size, skip, other_skip}.largest();
  }

  __device__ static int locate(const T* x, int size, int skip, int other_skip) {
    return Search<T>{x, size, skip, other_skip}.locate();
  }

  __device__ static void subtract_product(const Product<T> p) {
    __syncthreads();
    p.count == 1 ? subtract_row_sums<1>(p) : subtract_row_sums<4>(p);
    __syncthreads();
  }

  /// A warp takes four columns at once if that leaves no warp idle. The sums have the same bits.
  __device__ static void subtract_transposed(const Product<T> p) {
    __syncthreads();
    p.columns* p.count >= 4 * warp_count() ? subtract_dots<4>(p) : subtract_dots<1>(p);
    __syncthreads();
  }

  __device__ static void subtract_outer(Dense<T> c, int rows, int columns, const T* x, const T* y,
                                        Index y_stride) {
    if (rows * columns <= 2 * thread_count()) {
      return each(rows, columns,
                  [&](int i, int j) { c(i, j) = multiply_add(-x[i], y[j * y_stride], c(i, j)); });
    }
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
  __device__ static void solve_lower(const Product<T> p) {
    if (p.count < 4 * warp_count()) return substitute_all(p, [&](int i) { return i; }, p.a);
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

  __device__ static void solve_transposed(const Product<T> p) {
    const int last = p.columns - 1;
    substitute_all(
        p, [=](int i) { return last - i; },
        [&](int i, int j) { return conj_if(p.conjugate, p.a(last - j, last - i)); });
  }

  __device__ static void solve_right(Dense<T> b, int rows, Dense<T> l, int columns) {
    each(rows, [&](int i) { solve_row<T>(b, i, l, columns, [](int) { return R{1}; }); });
  }

  /// Small squares leave the registers to the caller.
  template <bool Small>
  __device__ static void multiply(const Multiplication<T>& g) {
    __syncthreads();
    if constexpr (Small) {
      multiply_direct<WarpSums<T, 16>>(g);
    } else {
      multiply_large(g);
    }
    __syncthreads();
  }

  __device__ static void multiply_tile(const Multiplication<T>& g) {
    if (!Staged::has_room()) return multiply<true>(g);
    __syncthreads();
    Staged::run(g);
    __syncthreads();
  }

 private:
  __device__ __noinline__ static void multiply_large(const Multiplication<T> g) {
    multiply_direct<WarpSums<T>>(g);
  }

  /// One thread's entries of a matrix that the block goes through column by column.
  struct Cursor {
    __device__ explicit Cursor(int height)
        : rows(height),
          j(height > 0 ? small_quotient(thread_index(), height) : INT_MAX),
          across(small_quotient(thread_count(), max(height, 1))),
          i(thread_index() - j * rows),
          down(thread_count() - across * rows) {}

    __device__ void advance() {
      i += down;
      j += across + (i >= rows ? 1 : 0);
      i -= i >= rows ? rows : 0;
    }

    int rows, j, across, i, down;
  };

  /// Forward substitution, on the entries in the order that `position` gives.
  template <class Position, class Coefficient>
  __device__ static void substitute_all(const Product<T>& p, const Position& position,
                                        const Coefficient& coefficient) {
    __syncthreads();
    for (int k = warp_index(); k < p.count; k += warp_count()) {
      T* const x = p.by_column + k * p.stride;
      T t[1]{};
      for_own(t, p.columns, [&](T& value, int i) { value = x[position(i)]; });
      substitute(t, p.columns, p.columns, coefficient, [](int) { return R{1}; });
      for_own(t, p.columns, [&](T& value, int i) { x[position(i)] = value; });
    }
    __syncthreads();
  }
};

}  // namespace carya::backend::cuda
