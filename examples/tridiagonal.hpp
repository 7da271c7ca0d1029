// Householder's reduction of a symmetric matrix to tridiagonal form, written once on Carya's
// kernels. Half of its work is SYMV, on submatrices that shrink by one row and column a step.
#pragma once

#include <carya/blas.hpp>
#include <vector>

template <class T>
struct Tridiagonal {
  std::vector<T> diagonal;
  std::vector<T> below;
};

/// The result has the eigenvalues of `a`, of which the lower triangle is read and overwritten.
template <class T>
Tridiagonal<T> tridiagonalize(const carya::View<T>& a) {
  using std::abs, std::sqrt;
  const carya::Index n = a.rows();
  const carya::Vector<T> room(a.device(), n);
  Tridiagonal<T> result;
  for (carya::Index k = 0; k + 1 < n; ++k) {
    const carya::Index m = n - k - 1;
    const carya::View<T> v = a.block(k + 1, k, m, 1);
    const carya::View<T> w = room.block(0, 0, m, 1);
    const auto rest = carya::lower(a.block(k + 1, k + 1, m, m));
    const T norm = carya::nrm2(v);
    const T head = v.block(0, 0, 1, 1).download()[0];
    result.below.push_back(head < 0 ? norm : -norm);
    if (norm == 0) continue;

    // With |v|^2 = 2, I - v v^T reflects the column onto its first entry.
    v.block(0, 0, 1, 1).upload(std::vector{head - result.below.back()});
    carya::scal(1 / (sqrt(norm) * sqrt(norm + abs(head))), v);
    // Reflecting from both sides takes v w^T + w v^T away, where w = A v - (v^T A v / 2) v.
    carya::symv(1, rest, v, 0, w);
    carya::axpy(-carya::dot(v, w) / 2, v, w);
    carya::syr2(-1, v, w, rest);
  }
  const carya::Index stride = a.layout().column_stride + 1;
  result.diagonal = carya::vector_view(a.device(), a.data(), n, stride).download();
  return result;
}

/// The least eigenvalue, if it is positive and below `bound`, by bisection: T - x I is positive
/// definite exactly if all its pivots are positive.
template <class T>
T least_eigenvalue(const Tridiagonal<T>& t, T bound) {
  T low = 0;
  for (int step = 0; step < 120; ++step) {
    const T x = (low + bound) / 2;
    T pivot = t.diagonal[0] - x;
    for (std::size_t i = 0; i < t.below.size() && pivot > 0; ++i)
      pivot = t.diagonal[i + 1] - x - t.below[i] * t.below[i] / pivot;
    (pivot > 0 ? low : bound) = x;
  }
  return low;
}
