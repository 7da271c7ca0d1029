// Level 1 on vectors whose entries lie apart. Memory sets the pace, so these take one at a time.
#pragma once

#include <array>

#include "common/dense.hpp"

namespace carya::backend::cpu {

/// `n` entries of two vectors. Each function is the one of VectorKernels with that name.
template <class T>
struct Strided {
  using R = Real<Computed<T>>;

  Index n;
  Block<T> x, y;

  void axpy(T alpha) const {
    for (Index i = 0; i < n; ++i) y(i) = multiply_add(alpha, x(i), y(i));
  }

  void scal(T alpha) const {
    for (Index i = 0; i < n; ++i) y(i) = alpha * y(i);
  }

  void copy() const {
    for (Index i = 0; i < n; ++i) y(i) = x(i);
  }

  void swap() const {
    for (Index i = 0; i < n; ++i) exchange(x(i), y(i));
  }

  [[nodiscard]] T dot(bool conjugate) const {
    return fold<T>(
        [&](T sum, Index i) { return multiply_add(conj_if(conjugate, x(i)), y(i), sum); });
  }

  [[nodiscard]] R squares(R scale) const {
    return fold<R>([&](R sum, Index i) {
      const T entry = x(i);
      const R re = real(entry) * scale;
      if constexpr (is_complex<T>) {
        const R im = entry.im * scale;
        return sum + (re * re + im * im);
      }
      return sum + re * re;
    });
  }

  [[nodiscard]] R asum() const {
    return fold<R>([&](R sum, Index i) { return sum + magnitude(x(i)); });
  }

  [[nodiscard]] R largest() const {
    R most = 0;
    for (Index i = 0; i < n; ++i) {
      if (!(magnitude(x(i)) <= most)) [[unlikely]]
        most = greater(most, ranking(x(i)));
    }
    return most;
  }

  [[nodiscard]] Index find(R most) const {
    Index i = 0;
    while (i < n && ranking(x(i)) < most) ++i;
    return i;
  }

 private:
  /// In four sums, because one would wait for each addition.
  template <class Sum, class Add>
  [[nodiscard]] Sum fold(const Add& add) const {
    std::array<Sum, 4> sums{};
    Index i = 0;
    for (; i + 4 <= n; i += 4)
      sums = {add(sums[0], i), add(sums[1], i + 1), add(sums[2], i + 2), add(sums[3], i + 3)};
    for (; i < n; ++i) sums[0] = add(sums[0], i);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }
};

}  // namespace carya::backend::cpu
