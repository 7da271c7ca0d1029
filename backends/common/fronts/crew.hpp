// LU, LDLT and QR are written once, in this folder, for a Crew: the threads that work on one front
// together, which is one thread on the CPU and one block on a GPU. Every thread of a crew runs all
// of the code, with the same values, except inside the functions that it hands to these calls:
//
//   each(n, f), each(rows, columns, f)   f(i) or f(i, j) for each index, in any order
//   least(rows, columns, f)              the same, and the least int that f returns
//   move(n, get, put), move(rows, columns, get, put)
//                                        put(i, get(i)), with the gets running ahead. They may
//                                        repeat, and should only load, without a branch
//   once(f)                              f() on one thread, which may return an Index to all
//   add(counter, n), lower(counter, n)   within those: atomic; `add` returns the old count
//   lanes(n)                             the threads that there are for each of n items
//   near_memory(size, otherwise)         the crew's own fast memory, if it has that much
//   Near<size>                           the same as an object, with data(), if Near::exists()
//   largest(x, n, skip, skip)            the greatest magnitude, and locate(...) its first position
//   subtract_product(p)                  by_row -= A by_column
//   subtract_transposed(p)               by_column -= A^T by_row, or A^H
//   subtract_outer(c, rows, columns, x, y, y_stride)     C -= x y^T
//   solve_lower(p), solve_transposed(p)  by_column = A^-1 by_column, or A^-T or A^-H, where A is
//                                        lower triangular with at most `narrow` columns
//   solve_right(b, rows, l, columns)     B = B L^-H, where L is unit lower triangular
//   multiply<Small>(g)                   C -= A B; `Small` is a hint
//   multiply_tile(g)                     the same for a plain product of at most one tile, with
//                                        the help of near memory
//   discard(slot, size, pivots)          if `is_one_thread`: this part of a slot is done with
//
// Each call starts after, and ends before, all else that the crew does. A Share spreads a loop over
// idle crews: share(count, job) calls job(item) once for each item. A job holds copies of all it
// needs, and its result does not depend on who runs which item.
#pragma once

#include <climits>

#include "common/scalar.hpp"

namespace carya::backend {

template <class T>
struct Pair {
  T first, second;
};

/// A column-major matrix.
template <class T>
struct Dense {
  T* data;
  int leading;

  CARYA_SHARED T& operator()(int i, int j) const { return data[i + Index{j} * leading]; }
  [[nodiscard]] CARYA_SHARED Dense from(int i, int j) const { return {&(*this)(i, j), leading}; }
};

/// A rectangle A, and `count` vectors `stride` apart, each with one entry for each of its columns
/// and one for each of its rows.
template <class T>
struct Product {
  Dense<T> a;
  int rows, columns;
  T* by_column;
  T* by_row;
  Index stride = 0;
  int count = 1;
  bool conjugate = false;                     ///< Whether a transposed A is also conjugated.
  const Real<T>* inverse_diagonal = nullptr;  ///< On the CPU, of a triangle; null for a unit one.
};

/// C -= A B, where B(p, j) is b[p * b_down + j * b_across].
template <class T>
struct Multiplication {
  Dense<T> c, a;
  const T* b;
  Index b_down, b_across;
  int rows, columns, depth;
  bool conjugate = false;  ///< Of B.
  bool overwrite = false;  ///< C = -A B.
  int diagonal = INT_MIN;  ///< Entries with i - j below this may be left as they are.
};

/// The Share of a crew that works by itself, as it must on a front in its near memory.
struct Alone {
  template <class Job>
  CARYA_KERNEL void operator()(int count, const Job& job) const {
    for (int item = 0; item < count; ++item) job(item);
  }
};

template <class Share>
constexpr bool is_alone = std::is_same_v<Share, Alone>;

/// to(i, j) = get(i, j), where `get` reads no other entry that this writes.
template <class Crew, class T, class Get>
CARYA_KERNEL void assign(Dense<T> to, int rows, int columns, const Get& get) {
  Crew::move(rows, columns, get, [=](int i, int j, T value) { to(i, j) = value; });
}

/// Calls job(first, end) for runs of `step` out of [begin, end).
template <class Share, class Job>
CARYA_KERNEL void share_runs(Share& share, int begin, int end, int step, const Job& job) {
  share(ceil_div(greater(end - begin, 0), step),
        [=](int item) { job(begin + item * step, lesser(end, begin + (item + 1) * step)); });
}

/// Calls job(first, end) for runs of `count` columns of that length, each worth handing to
/// another crew to copy or add. The width of a run is a multiple of `unit`.
template <class Crew, class Share, class Job>
CARYA_KERNEL void share_columns(Share& share, int length, int count, const Job& job, int unit = 4) {
  if constexpr (is_alone<Share>) {
    job(0, count);
  } else {
    constexpr int most_runs = 512;
    const int width = greater(Crew::run_entries / greater(length, 1), count / most_runs);
    share_runs(share, 0, count, round_up(greater(width, 1), unit), job);
  }
}

/// Sets the first columns of a matrix without padding to zero.
template <class Crew, class Share, class T>
CARYA_KERNEL void clear(Share& share, Dense<T> a, int columns) {
  const int rows = a.leading;
  share_columns<Crew>(share, rows, columns, [=](int first, int end) {
    constexpr int most = 1 << 30;
    const Index size = Index{rows} * (end - first);
    for (Index at = 0; at < size; at += most)
      Crew::each(static_cast<int>(lesser<Index>(size - at, most)),
                 [to = &a(0, first) + at](int e) { to[e] = T{}; });
  });
}

}  // namespace carya::backend
