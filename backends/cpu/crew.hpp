// On the CPU the Crew of common/fronts/crew.hpp is one thread, with the SIMD kernels.
#pragma once

#include <array>
#include <atomic>

#include "common/fronts/record.hpp"
#include "cpu/kernels.hpp"
#include "cpu/memory.hpp"

namespace carya::backend::cpu {

template <class T>
struct Crew {
  static constexpr bool is_one_thread = true;
  /// Triangles this narrow are solved one scalar at a time.
  static constexpr int narrow = 8;
  /// A narrow block this tall stays in the first-level cache for every right-hand side.
  static constexpr int solve_rows = 4096 / sizeof(T);
  static constexpr int cached_rows = solve_rows;
  static constexpr int own_rows = solve_rows;
  static constexpr int wide = block_pivots;
  static constexpr int run_entries = 16384;
  /// In a smaller front the search for pivots holds no other thread up for long.
  static constexpr int least_planned_order = 600;
  /// Multiples of the height of every register tile.
  static constexpr int tile_rows = 192;
  static constexpr int tile_columns = 192;
  static constexpr int reflected_columns = 48;

  template <class Work>
  static void each(int count, const Work work) {
    for (int i = 0; i < count; ++i) work(i);
  }

  template <class Work>
  static void each(int rows, int columns, const Work work) {
    for (int j = 0; j < columns; ++j) {
      for (int i = 0; i < rows; ++i) work(i, j);
    }
  }

  template <class Work>
  static int least(int rows, int columns, const Work work) {
    int result = INT_MAX;
    each(rows, columns, [&](int i, int j) { result = lesser(result, work(i, j)); });
    return result;
  }

  template <class Get, class Put>
  static void move(int count, const Get& get, const Put& put) {
    each(count, [=](int i) { put(i, get(i)); });
  }

  template <class Get, class Put>
  static void move(int rows, int columns, const Get& get, const Put& put) {
    each(rows, columns, [=](int i, int j) { put(i, j, get(i, j)); });
  }

  template <class Work>
  static auto once(const Work& work) {
    return work();
  }

  static constexpr int lanes(int /*items*/) { return 1; }

  static T* near_memory(Index /*size*/, T* otherwise) { return otherwise; }

  template <int Size>
  struct Near : std::array<T, Size> {
    static constexpr bool exists() { return true; }
  };

  static void discard(T* slot, Index size, int pivots) {
    discard_slot(slot, size * Index{sizeof(T)}, pivots);
  }

  static Index add(Index& counter, Index amount) {
    return std::atomic_ref(counter).fetch_add(amount, std::memory_order_relaxed);
  }

  static void lower(int& counter, int value) {
    const std::atomic_ref least(counter);
    for (int old = least; value < old && !least.compare_exchange_weak(old, value);) {
    }
  }

  static Real<T> largest(const T* x, int size, int skip, int other_skip) {
    Real<T> most = 0;
    int first = 0;
    for (const int end : {lesser(skip, other_skip), greater(skip, other_skip), size}) {
      if (end > first) most = greater(most, vector_kernels<T>().largest(end - first, x + first));
      first = end + 1;
    }
    return most;
  }

  static int locate(const T* x, int size, int skip, int other_skip) {
    int best = -1;
    Real<T> most = 0;
    for (int i = 0; i < size; ++i) {
      if (i == skip || i == other_skip || (best >= 0 && !(magnitude(x[i]) > most))) continue;
      best = i;
      most = magnitude(x[i]);
    }
    return best;
  }

  static void subtract_product(const Product<T>& p) { kernels<T>().subtract_product(p); }
  static void subtract_transposed(const Product<T>& p) { kernels<T>().subtract_transposed(p); }
  template <bool Small>
  static void multiply(const Multiplication<T>& g) {
    kernels<T>().multiply(g);
  }
  static void multiply_tile(const Multiplication<T>& g) { multiply<false>(g); }
  static void subtract_outer(Dense<T> c, int rows, int columns, const T* x, const T* y,
                             Index y_stride) {
    kernels<T>().subtract_outer(c, rows, columns, x, y, y_stride);
  }

  static void solve_lower(const Product<T> p) {
    for (int k = 0; k < p.count; ++k) {
      T* const t = p.by_column + k * p.stride;
      for (int i = 0; i < p.columns; ++i) {
        T sum = t[i];
        for (int j = 0; j < i; ++j) sum -= p.a(i, j) * t[j];
        t[i] = p.inverse_diagonal == nullptr ? sum : sum * p.inverse_diagonal[i];
      }
    }
  }

  static void solve_right(Dense<T> b, int rows, Dense<T> l, int columns) {
    std::array<T, planned_width> factors;
    for (int j = 1; j < columns; ++j) {
      for (int p = 0; p < j; ++p) factors[p] = conj(l(j, p));
      subtract_product({b, rows, j, factors.data(), &b(0, j)});
    }
  }

  static void solve_transposed(const Product<T> p) {
    for (int k = 0; k < p.count; ++k) {
      T* const t = p.by_column + k * p.stride;
      for (int j = p.columns - 1; j >= 0; --j) {
        T sum = t[j];
        for (int i = p.columns - 1; i > j; --i) sum -= conj_if(p.conjugate, p.a(i, j)) * t[i];
        t[j] = p.inverse_diagonal == nullptr ? sum : sum * p.inverse_diagonal[j];
      }
    }
  }
};

}  // namespace carya::backend::cpu
