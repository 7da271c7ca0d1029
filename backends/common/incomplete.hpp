// ILU(0), row by row, in the matrix's own pattern and with a pivot for every row.
//
// Every backend orders a triangle alike. A row's level is the longest chain of rows that it waits
// for. The rows are cut into chunks as they come, so that a chunk waits only for earlier ones, and
// each chunk takes its rows by level. Then a chunk has independent rows to work on, and the next
// can follow a few levels behind it.
#pragma once

#include <cfloat>

#include "common/rows.hpp"
#include "common/sparse_ops.hpp"

namespace carya::backend {

/// The levels of some rows.
struct LevelSpan {
  int least, most;

  [[nodiscard]] Index size() const { return most - least + 1; }
  void join(LevelSpan other) { *this = {lesser(least, other.least), greater(most, other.most)}; }
};

/// A square matrix's entries off its diagonal.
struct Triangles {
  carya_csr a;
  int* upper_start;  ///< Each row's first entry right of the diagonal.

  [[nodiscard]] CARYA_SHARED Entries lower(int i) const {
    const Entries row{a.row_start[i], upper_start[i]};
    return {row.first, row.size() > 0 && a.column[row.end - 1] == i ? row.end - 1 : row.end};
  }

  [[nodiscard]] CARYA_SHARED Entries upper(int i) const {
    return {upper_start[i], a.row_start[i + 1]};
  }

  [[nodiscard]] CARYA_SHARED Entries part(int i, bool is_upper) const {
    return is_upper ? upper(i) : lower(i);
  }

  /// The row at that position of a plain solve, and the other way round.
  [[nodiscard]] CARYA_SHARED int row_at(int position, bool is_upper) const {
    return is_upper ? a.rows - 1 - position : position;
  }
};

/// A = L U apart from fill, where L has a unit diagonal. A crew of lanes does one row, and offers:
///   lane(), lanes, sync(), sum(value)
///   wait(k)      returns once row k is final;
///   enter(row)   comes before find(j), which gives that row's entry in column j, or -1.
template <class T>
struct IncompleteLu : Triangles {
  T* values;   ///< Of L and U, in the places of A's.
  T* inverse;  ///< 1 / U(i, i), or 0 if the pivot is of no use.
  double shift = 0;
  bool is_definite = false;

  template <class Crew>
  CARYA_KERNEL void factor_row(int i, Crew& crew) const {
    const auto* const given = static_cast<const T*>(a.values);
    const Entries row = row_of(a, i);
    const Entries left = lower(i);
    for (int e = row.first + crew.lane(); e < row.end; e += crew.lanes) values[e] = given[e];
    const T diagonal = left.end < upper_start[i] ? scaled(given[left.end], 1 + shift) : T{};
    crew.enter(row);
    T lost{};
    Real<T> lost_size = 0;
    for (int e = left.first; e < left.end; ++e) {
      const int k = a.column[e];
      const Entries above = upper(k);
      crew.wait(k);
      crew.sync();
      const T factor = values[e] * inverse[k];
      crew.sync();
      if (crew.lane() == 0) values[e] = factor;
      for_matches(i, {e + 1, row.end}, above, crew, [&](int own, int other) {
        const T term = factor * values[other];
        if (own >= 0) {
          values[own] -= term;
        } else {
          lost += term;
          lost_size += magnitude(term);
        }
      });
    }
    const T pivot = diagonal - crew.sum(lost);
    const Real<T> terms = magnitude(diagonal) + crew.sum(lost_size);
    if (crew.lane() == 0) inverse[i] = inverse_of(pivot, diagonal, terms);
  }

 private:
  /// Calls visit(own, other) for the entries of `rest` and `above` that share a column, with -1 for
  /// row i's diagonal. It goes through the shorter, so that a dense row costs no more than its
  /// size.
  template <class Crew, class Visit>
  CARYA_KERNEL void for_matches(int i, Entries rest, Entries above, const Crew& crew,
                                const Visit& visit) const {
    if (above.size() / 8 <= rest.size() + crew.lanes) {
      for (int f = above.first + crew.lane(); f < above.end; f += crew.lanes) {
        const int own = a.column[f] == i ? -1 : crew.find(a.column[f]);
        if (own >= 0 || a.column[f] == i) visit(own, f);
      }
      return;
    }
    for (int e = rest.first - 1 + crew.lane(); e < rest.end; e += crew.lanes) {
      const bool is_diagonal = e < rest.first;
      if (!is_diagonal && a.column[e] == i) continue;
      const int f = above.find(a.column, is_diagonal ? i : a.column[e]);
      if (f >= 0) visit(is_diagonal ? -1 : e, f);
    }
  }

  [[nodiscard]] CARYA_KERNEL T inverse_of(T pivot, T diagonal, Real<T> terms) const {
    constexpr Real<T> rounding = 4 * (std::is_same_v<Real<T>, float> ? FLT_EPSILON : DBL_EPSILON);
    if (is_definite)
      pivot = from_real<T>((real(pivot) < 0) == (real(diagonal) < 0) ? real(pivot) : 0);
    const T result = magnitude(pivot) > rounding * terms ? reciprocal(pivot) : T{};
    return magnitude(result) < HUGE_VAL ? result : T{};
  }
};

struct FindUpperStart {
  carya_csr a;
  int* upper_start;

  CARYA_SHARED void operator()(Index i, Index /*column*/) const {
    upper_start[i] = row_of(a, i).from_column(a.column, static_cast<int>(i) + 1);
  }
};

template <class T>
struct FindFailedPivot {
  const T* inverse;
  Index rows;

  CARYA_SHARED Maxima<1> operator()(Index i, Index /*column*/) const {
    return {{earliness(inverse[i] == T{}, i, rows)}};
  }
};

}  // namespace carya::backend
