// QR of F with rows d I below it. That matrix has full rank, and R has no more fill than F's own,
// so nothing depends on which columns are kept. It gives the rank and a least-squares solution of
// any F.
#pragma once

#include <carya/dense.hpp>
#include <memory>

#include "pattern.hpp"

namespace carya::detail {

template <Scalar T>
class Factors;

template <Scalar T>
class DampedQr {
 public:
  /// d is the damping times each column's weight.
  DampedQr(const Pattern& pattern, const View<const T>& values, std::vector<double> weights);
  DampedQr(const DampedQr&) = delete;
  DampedQr& operator=(const DampedQr&) = delete;
  ~DampedQr();

  [[nodiscard]] const Factors<T>& factors() const { return *factors_; }
  [[nodiscard]] double damping() const { return damping_; }

  void factor(double damping);
  /// Counts the singular values of F above about `tolerance`. It leaves the factors of a damping
  /// that is far from them and from rounding, so that refinement soon removes it.
  Index find_rank(double tolerance);

  /// Tikhonov's solution with F, or with F^T.
  void solve(const View<const T>& b, const View<T>& x, bool transposed);

 private:
  double log_determinant(double damping);

  Index rows_;
  std::vector<double> weights_;
  Vector<T> values_;
  Matrix<T> extended_;
  std::unique_ptr<Factors<T>> factors_;
  double damping_ = 0;
};

}  // namespace carya::detail
