// The arithmetic of 1 x 1 and 2 x 2 pivots.
#pragma once

#include "common/fronts/crew.hpp"

namespace carya::backend {

/// Below this share of its column, a 1 x 1 pivot of LDLT gives way to a stable 2 x 2 one.
constexpr double single_preference = 0.1;

/// The pivot [a b'; b c], where b' is b or its conjugate, scaled so that nothing overflows.
template <class T>
struct DoublePivot {
  CARYA_SHARED DoublePivot(T first, T below, T second, bool hermitian)
      : size(greater(magnitude(below), greater(magnitude(first), magnitude(second)))),
        a(first * (1 / size)),
        b(below * (1 / size)),
        c(second * (1 / size)),
        above(conj_if(hermitian, b)),
        determinant(a * c - b * above) {
    if (hermitian) determinant = from_real<T>(real(determinant));
  }

  [[nodiscard]] CARYA_SHARED bool keeps_digits() const {
    return 2 * magnitude(determinant) > greater(magnitude(a * c), magnitude(b * above));
  }

  /// Whether the determinant kept its digits, and the multipliers stay below 1 / threshold for
  /// columns whose other entries are at most these.
  [[nodiscard]] CARYA_SHARED bool is_stable(Real<T> first_most, Real<T> second_most,
                                            Real<T> threshold) const {
    const Real<T> room = magnitude(determinant) * size;
    return keeps_digits() &&
           threshold * (magnitude(c) * first_most + magnitude(b) * second_most) <= room &&
           threshold * (magnitude(b) * first_most + magnitude(a) * second_most) <= room;
  }

  /// The inverse is this times [c -b'; -b a].
  [[nodiscard]] CARYA_SHARED T inverse_scale() const { return reciprocal(determinant * size); }

  /// A row's two entries of L, from those of the front.
  [[nodiscard]] CARYA_SHARED Pair<T> multipliers(Pair<T> row, T scale) const {
    return {(row.first * c - row.second * b) * scale, (row.second * a - row.first * above) * scale};
  }

  Real<T> size;
  T a, b, c, above, determinant;
};

/// What one variable has of a pivot: its value for the determinant and inertia, and its column of
/// D^-1, on the diagonal and in its partner's row.
template <class T>
struct PivotPart {
  T value, inverse, inverse_across;
};

template <class T>
CARYA_SHARED PivotPart<T> single_pivot(T d) {
  return {d, d == T{} ? T{} : reciprocal(d), T{}};
}

/// Variable i's part of the pivot that it has with its neighbour at i + partner, which may be i.
template <class T>
CARYA_SHARED PivotPart<T> pivot_part(const Dense<T>& front, int i, int partner, bool hermitian) {
  if (partner == 0) return single_pivot(front(i, i));
  const int p = lesser(i, i + partner);
  const DoublePivot<T> d(front(p, p), conj_if(hermitian, front(p, p + 1)), front(p + 1, p + 1),
                         hermitian);
  Real<T> larger = 1;
  if (hermitian || !is_complex<T>) {
    const Real<T> mean = real(d.a + d.c) / 2;
    const Real<T> half_gap = real(d.a - d.c) / 2;
    larger = mean + std::copysign(std::sqrt(half_gap * half_gap + real(d.b * d.above)), mean);
  }
  const T scale = d.inverse_scale();
  if (partner > 0) return {from_real<T>(larger * d.size), d.c * scale, -(d.b * scale)};
  return {d.determinant * (d.size / larger), d.a * scale, -(d.above * scale)};
}

}  // namespace carya::backend
