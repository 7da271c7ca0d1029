// An independent measure of how well a solution fits.
#pragma once

#include "problems.hpp"

namespace carya::conformance {

struct Errors {
  /// The largest |b - A x|_i / (|A_i| |x| + |b_i|). It bounds the normwise backward error.
  double by_row = 0;
  /// |A^H (b - A x)| / (|A^H| (|A| |x| + |b|)).
  double least_squares = 0;
};

/// The worst over the columns, in higher precision. Infinite if x holds a NaN.
template <Scalar T>
Errors errors_of(const SparseMatrix<T>& a, const std::vector<T>& x, const std::vector<T>& b) {
  const auto raise = [](double& worst, long double error, long double scale) {
    if (error != 0)
      worst = std::isnan(error / scale) ? HUGE_VAL
                                        : std::max(worst, static_cast<double>(error / scale));
  };
  Errors worst;
  for (Index c = 0; c * a.rows() < std::ssize(b); ++c) {
    const auto own_x = std::span(x).subspan(c * a.columns(), a.columns());
    const auto own_b = std::span(b).subspan(c * a.rows(), a.rows());
    std::vector<Wide<T>> residual(own_b.begin(), own_b.end());
    std::vector<long double> row_sums(a.rows());
    for_entries(a, [&](Index i, Index j, T value) {
      residual[i] -= Wide<T>(value) * Wide<T>(own_x[j]);
      row_sums[i] += std::abs(value);
    });
    long double x_size = 0;
    long double b_size = 0;
    for (const T& value : own_x) x_size = std::max<long double>(x_size, std::abs(value));
    for (Index i = 0; i < a.rows(); ++i) {
      raise(worst.by_row, std::abs(residual[i]), row_sums[i] * x_size + std::abs(own_b[i]));
      b_size = std::max<long double>(b_size, std::abs(own_b[i]));
    }
    std::vector<Wide<T>> gradient(a.columns());
    std::vector<long double> column_sums(a.columns() + 1);
    for_entries(a, [&](Index i, Index j, T value) {
      gradient[j] += Wide<T>(conjugate(value)) * residual[i];
      column_sums[j] += std::abs(value);
    });
    const long double scale =
        std::ranges::max(column_sums) * (std::ranges::max(row_sums) * x_size + b_size);
    for (const Wide<T>& value : gradient) raise(worst.least_squares, std::abs(value), scale);
  }
  return worst;
}

/// |b - A x| / |b| in the 2-norm, in higher precision.
template <Scalar T>
double relative_residual(const SparseMatrix<T>& a, const std::vector<T>& x,
                         const std::vector<T>& b) {
  std::vector<Wide<T>> residual(b.begin(), b.end());
  const auto square = [&] {
    long double sum = 0;
    for (const Wide<T>& value : residual) sum += std::norm(value);
    return sum;
  };
  const long double of_b = square();
  for_entries(a, [&](Index i, Index j, T value) { residual[i] -= Wide<T>(value) * Wide<T>(x[j]); });
  return static_cast<double>(std::sqrt(square() / of_b));
}

template <Scalar T>
double backward_error(const SparseMatrix<T>& a, const std::vector<T>& x, const std::vector<T>& b) {
  return errors_of(a, x, b).by_row;
}

}  // namespace carya::conformance
