// The driver's factoring: when factors count as singular, and what is tried before that is final.
#include "direct/driver.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "direct/pivots.hpp"
#include "instantiate.hpp"
#include "message.hpp"

namespace carya::detail {

template <Scalar T>
Driver<T>::Driver(const Device& device, const Analysis& analysis, const FactorOptions& options)
    : analysis_(analysis), given_(device, 0), staging_(device, 0), estimator_(device) {
  set_options(options);
  factors_ = std::make_unique<Factors<T>>(device, analysis.data());
  if (analysis.method() != Method::cholesky && is_square())
    given_ = Vector<T>(device, analysis.pattern().given());
}

template <Scalar T>
void Driver<T>::set_options(const FactorOptions& options) {
  const double tolerance = options.singular_tolerance.value_or(0);
  if (!(tolerance >= 0 && tolerance < 1))
    fail("the singular tolerance is ", tolerance, "; it must be at least 0 and below 1");
  if (options.refinements.value_or(0) < 0) fail("the limit on refinement is negative");
  const std::vector<double>& shift = options.regularization;
  if (!shift.empty() && plan().method != Method::cholesky && plan().method != Method::ldlt) {
    fail("only cholesky and ldlt take a regularization");
  }
  if (!shift.empty() && (std::ssize(shift) != plan().permuted.rows ||
                         !std::ranges::all_of(shift, [](double s) { return std::isfinite(s); }))) {
    fail("the regularization must have one finite shift for each of the ", plan().permuted.rows,
         " rows");
  }
  next_options_ = options;
}

template <Scalar T>
Factors<T>& Driver<T>::factors() const {
  if (!has_factors_) fail("there are no factors; call refactor with usable values first");
  return *factors_;
}

template <Scalar T>
View<T> Driver<T>::staging(Index size) {
  if (staging_.size() < size) staging_ = Vector<T>(device(), size);
  return staging_.block(0, 0, size, 1);
}

template <Scalar T>
void Driver<T>::factor(const View<const T>& values, bool is_tolerant) try {
  has_factors_ = false;
  require_device(device(), values.device(), "the vector of values");
  if (values.rows() != plan().permuted.given || values.columns() != 1) {
    fail("there are ", values.rows(), " x ", values.columns(), " values, but the pattern has ",
         plan().permuted.given, " indices");
  }
  options_ = next_options_;
  is_tolerant_ = is_tolerant;
  status_ = {};
  if (given_.size() > 0) gather(values, given_);
  load(values);
  // Values that outgrow the plan most likely want a new analysis, not more room.
  is_square() ? factor_square(false) : factor_least_squares();
  settle();
} catch (...) {
  has_factors_ = false;  // They may not have been judged.
  throw;
}

template <Scalar T>
void Driver<T>::load(const View<const T>& values) {
  if (!factors_) factors_ = std::make_unique<Factors<T>>(device(), analysis_.data());
  factors_->assign(values);
  factors_->set_shift(options_.regularization);
}

/// One sweep of the backend, and the status as far as the pivots tell it.
template <Scalar T>
void Driver<T>::run(double zero, bool may_grow) {
  has_factors_ = false;
  condition_.reset();
  zero_ = zero;
  const carya_factor_status found =
      factors_->factor(is_strict_ ? strict_threshold : lenient_threshold(plan().method), zero,
                       may_grow && !options_.fixed_plan);
  const Index n = plan().permuted.columns;
  status_ = {.rank = found.rank,
             .smallest_pivot = found.smallest_pivot,
             .replans = status_.replans + std::max(found.replans, 0)};
  if (found.replans < 0) {
    status_.outcome = Outcome::plan_exceeded;
  } else if (found.failed_pivot >= 0 && plan().method == Method::cholesky) {
    status_.outcome = Outcome::not_positive_definite;
    status_.row = plan().row_order[found.failed_pivot] + plan().permuted.storage.base;
  } else {
    has_factors_ = true;
    if (factors_->is_hermitian())
      status_.inertia = {found.rank - found.negative, found.negative, n - found.rank};
  }
}

template <Scalar T>
bool Driver<T>::has_analysed_values() const {
  const ThreadLimit limit(plan().options.threads);
  return plan().fingerprint == fingerprint<T>(given_.download());
}

template <Scalar T>
void Driver<T>::factor_square(bool may_grow) {
  if (std::exchange(is_least_squares_, false)) factors_->set_scaling(plan().scaling);
  // Columns that can never have a pivot would ride up through every front, to no purpose.
  if (plan().unmatched_row >= 0 && !is_tolerant_ && options_.regularization.empty() &&
      has_analysed_values()) {
    condition_.reset();
    status_.outcome = Outcome::singular;
    status_.row = plan().unmatched_row + plan().permuted.storage.base;
    return;
  }
  run(options_.singular_tolerance.value_or(0), may_grow);
  if (!has_factors_) return;
  if (is_deficient() || status_.smallest_pivot <= zero_) {
    mark_singular(options_.singular_tolerance ? zero_ : rounding_noise());
  } else if (status_.smallest_pivot < suspicious<T>()) {
    check_condition();
  }
}

/// QR drops a column that is within the tolerance of those before it.
template <Scalar T>
void Driver<T>::factor_least_squares() {
  const double size = static_cast<double>(plan().permuted.rows) + plan().permuted.columns;
  is_least_squares_ = true;
  factors_->scale_columns();
  run(options_.singular_tolerance.value_or(
      std::min(20 * size * epsilon<T>, std::pow(epsilon<T>, 2.0 / 3))));
  if (has_factors_ && (is_deficient() || status_.smallest_pivot < std::sqrt(suspicious<T>())))
    reveal_rank();
}

/// Without column pivoting, the columns that QR keeps may be nearly dependent themselves. Then
/// rounding lifts other dependent ones above the tolerance, and neither the rank nor x means much.
/// The condition number shows it, and a damped QR takes over. Returns whether it had to.
template <Scalar T>
bool Driver<T>::reveal_rank() {
  if (options_.singular_tolerance || factors_->damped() != nullptr) return false;
  const double noise = is_deficient() ? std::max(4 * zero_, suspicious<T>()) : 16 * epsilon<T>;
  if (condition().estimate * noise < 1) return false;
  has_factors_ = false;
  if (options_.fixed_plan) {
    status_.outcome = Outcome::plan_exceeded;
    return true;
  }
  status_.rank = factors_->damp(zero_);
  ++status_.replans;
  zero_ = std::max(zero_, std::pow(epsilon<T>, 0.6));
  condition_.reset();
  has_factors_ = true;
  return true;
}

template <Scalar T>
Condition Driver<T>::condition(double enough) {
  const Factors<T>& current = factors();
  if (!condition_ || (enough < condition_enough_ && condition_->estimate < condition_enough_)) {
    const Factors<T>& judged = current.damped() != nullptr ? current.damped()->factors() : current;
    condition_ = estimator_.estimate(judged, 1, enough).front();
    condition_enough_ = enough;
  }
  return *condition_;
}

template <Scalar T>
void Driver<T>::check_condition() {
  if (options_.singular_tolerance || is_least_squares_ || status_.outcome != Outcome::factored)
    return;
  if (condition(clearly_regular<T>).estimate * epsilon<T> >= 1) mark_singular(rounding_noise());
}

template <Scalar T>
double Driver<T>::rounding_noise() const {
  return std::min(suspicious<T>(), 64 * epsilon<T> * plan().permuted.rows);
}

template <Scalar T>
void Driver<T>::mark_singular(double noise) {
  status_.outcome = Outcome::singular;
  const Int smallest = count_zero_pivots(*factors_, noise, status_);
  status_.row = plan().row_order[condition_ ? condition_->row : std::max(smallest, 0)] +
                plan().permuted.storage.base;
}

/// Matches, scales and orders for the present values, unless that has been done, and factors them.
template <Scalar T>
bool Driver<T>::analyse_again() {
  if (options_.fixed_plan || given_.size() == 0 || has_analysed_values()) return false;
  const SparseMatrix<T> a(analysis_.pattern(), given_.download());
  has_factors_ = false;
  factors_.reset();
  analysis_ = Analysis(plan().method, a, plan().options);
  ++status_.replans;
  load(given_);
  factor_square();
  return true;
}

/// A matrix may only look singular under the scaling of other values. One that is, QR can still
/// solve.
template <Scalar T>
void Driver<T>::settle() {
  if (status_.outcome == Outcome::singular || status_.outcome == Outcome::plan_exceeded)
    analyse_again();
  if (status_.outcome == Outcome::plan_exceeded && !options_.fixed_plan) factor_square();
  if (status_.outcome == Outcome::singular && plan().method == Method::qr) factor_least_squares();
  if (status_.outcome != Outcome::factored && !is_tolerant_) refuse();
}

template <Scalar T>
void Driver<T>::refuse() {
  has_factors_ = false;
  const Index row = status_.row;
  if (status_.outcome == Outcome::plan_exceeded) {
    fail<NumericalError>(
        "these values need other pivots than the fixed plan allows; allow a new plan");
  }
  if (status_.outcome == Outcome::not_positive_definite) {
    throw NotPositiveDefinite(message("the matrix is not positive definite: the pivot of row ", row,
                                      " is not positive, so it is indefinite or singular; use "
                                      "--method ldlt, or --method qr if it is singular"),
                              row);
  }
  throw SingularMatrix(
      message("the matrix is singular",
              condition_
                  ? message(" to working precision (its condition number after scaling is about ",
                            condition_->estimate, ')')
                  : "",
              ": row ", row, " depends on the others; --method qr gives a least-squares solution"),
      row);
}

#define CARYA_INSTANTIATE(T) template class Driver<T>;
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya::detail
