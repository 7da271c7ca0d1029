#include "direct/damped_qr.hpp"

#include <algorithm>
#include <cmath>

#include "direct/factors.hpp"
#include "instantiate.hpp"

namespace carya::detail {
namespace {

/// The columns are in a good order already.
Analysis analyse_extended(const Pattern& pattern) {
  std::vector<Index> start(pattern.row_start.begin(), pattern.row_start.end());
  Array<Int> column = pattern.column;
  for (Int j = 0; j < pattern.columns; ++j) {
    column.push_back(j);
    start.push_back(std::ssize(column));
  }
  return {Method::qr,
          SparsePattern::csr(Index{pattern.rows} + pattern.columns, pattern.columns, start, column),
          {Ordering::none}};
}

}  // namespace

template <Scalar T>
DampedQr<T>::DampedQr(const Pattern& pattern, const View<const T>& values,
                      std::vector<double> weights)
    : rows_(pattern.rows),
      weights_(std::move(weights)),
      values_(values.device(), values.size() + pattern.columns),
      extended_(values.device(), rows_ + pattern.columns, 0),
      factors_(std::make_unique<Factors<T>>(values.device(), analyse_extended(pattern).data())) {
  gather(values, values_.block(0, 0, values.size(), 1));
}

template <Scalar T>
DampedQr<T>::~DampedQr() = default;

template <Scalar T>
void DampedQr<T>::factor(double damping) {
  damping_ = damping;
  std::vector<T> diagonal(weights_.size());
  std::ranges::transform(weights_, diagonal.begin(),
                         [&](double w) { return static_cast<Real<T>>(w * damping); });
  values_.block(values_.size() - std::ssize(diagonal), 0, std::ssize(diagonal), 1).upload(diagonal);
  factors_->assign(values_);
  factors_->factor(0, 0, true);
}

template <Scalar T>
double DampedQr<T>::log_determinant(double damping) {
  factor(damping);
  long double sum = 0;
  for (const T& pivot : factors_->pivots().value)
    sum += std::log(std::abs(std::complex<double>(pivot)));
  return static_cast<double>(sum);
}

/// log det R is the sum of log sqrt(s^2 + d^2) over the singular values s. Its slope in log d
/// counts those below d.
template <Scalar T>
Index DampedQr<T>::find_rank(double tolerance) {
  constexpr double ratio = 4;
  constexpr double clearance = 30;
  const double low = log_determinant(tolerance);
  const double nullity = std::round((log_determinant(ratio * tolerance) - low) / std::log(ratio));
  // Rounding adds about epsilon / d^2 times the residual to x, so the greatest safe d is the best.
  double damping = std::pow(epsilon<T>, 0.6);
  for (const double candidate : {std::cbrt(epsilon<T>), std::sqrt(epsilon<T>)}) {
    const double probe = clearance * candidate;
    if (candidate > damping &&
        log_determinant(probe) - low - nullity * std::log(probe / tolerance) < 0.5)
      damping = candidate;
  }
  factor(damping);
  return std::ssize(weights_) - static_cast<Index>(nullity);
}

template <Scalar T>
void DampedQr<T>::solve(const View<const T>& b, const View<T>& x, bool transposed) {
  const Index count = b.columns();
  if (extended_.columns() < 2 * count) {
    extended_ = Matrix<T>(b.device(), extended_.rows(), 2 * count,
                          std::vector<T>(extended_.rows() * 2 * count));
  }
  // The first half of the columns keeps its zeros below F's rows.
  const View<T> whole =
      extended_.block(0, transposed ? extended_.columns() / 2 : 0, extended_.rows(), count);
  const View<T> top = whole.block(0, 0, rows_, count);
  if (transposed) {
    factors_->apply(b, whole, true, false);
    gather(top, x);
  } else {
    gather(b, top);
    factors_->apply(whole, x, false, false);
  }
}

#define CARYA_INSTANTIATE(T) template class DampedQr<T>;
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya::detail
