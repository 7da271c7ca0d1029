#include "direct/driver.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "direct/pivots.hpp"
#include "instantiate.hpp"
#include "message.hpp"

namespace carya::detail {
namespace {

/// Threshold pivoting starts lenient, which keeps the planned sparsity; refinement makes up for the
/// growth. If it cannot, the strictest threshold that always finds a 2 x 2 pivot takes over for
/// good.
constexpr double lenient_threshold(Method method) { return method == Method::lu ? 0.1 : 0.01; }
constexpr double strict_threshold = 0.5;

constexpr int default_refinements = 10;

/// A pivot below this, or an x larger than |b| / |A| by its reciprocal, calls for a condition
/// estimate.
template <Scalar T>
double suspicious() {
  return std::sqrt(epsilon<T>);
}

template <Scalar T>
[[noreturn]] void refuse_non_finite(const View<const T>& b, Index column, int base) {
  const std::vector<T> values = b.download();
  const auto bad = std::ranges::find_if(values, [](T v) { return !std::isfinite(std::abs(v)); });
  fail("the right-hand side holds NaN or Inf at row ", bad - values.begin() + base, ", column ",
       column + base, "; every value must be finite");
}

void keep_worst(Accuracy& worst, Accuracy other) {
  const auto badness = [](const Accuracy& a) {
    return std::pair(a.least_squares_error.value_or(a.backward_error), a.solution_norm);
  };
  other.refinements = worst.refinements = std::max(worst.refinements, other.refinements);
  if (badness(other) >= badness(worst)) worst = other;
}

}  // namespace

template <Scalar T>
Driver<T>::Driver(const Device& device, const Analysis& analysis, const FactorOptions& options)
    : analysis_(analysis),
      given_(device,
             analysis.method() != Method::cholesky && is_square() ? analysis.pattern().given() : 0),
      staging_(device, 0) {
  set_options(options);
  factors_ = std::make_unique<Factors<T>>(device, analysis);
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

// ---- Factoring ----

template <Scalar T>
void Driver<T>::factor(const View<const T>& values, bool is_tolerant) {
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
  is_square() ? factor_square() : factor_least_squares();
  settle();
}

template <Scalar T>
void Driver<T>::load(const View<const T>& values) {
  if (!factors_) factors_ = std::make_unique<Factors<T>>(device(), analysis_);
  factors_->assign(values);
  factors_->set_shift(options_.regularization);
}

/// One sweep of the backend, and the status as far as the pivots tell it.
template <Scalar T>
void Driver<T>::run(double zero) {
  has_factors_ = false;
  condition_.reset();
  zero_ = zero;
  const carya_factor_status found = factors_->factor(
      is_strict_ ? strict_threshold : lenient_threshold(plan().method), zero, !options_.fixed_plan);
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
void Driver<T>::factor_square() {
  if (std::exchange(is_least_squares_, false)) factors_->set_scaling(plan().scaling);
  run(options_.singular_tolerance.value_or(0));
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
Condition Driver<T>::condition() {
  const Factors<T>& current = factors();
  if (!condition_)
    condition_ =
        estimate_condition(current.damped() != nullptr ? current.damped()->factors() : current);
  return *condition_;
}

template <Scalar T>
void Driver<T>::check_condition() {
  if (options_.singular_tolerance || is_least_squares_ || status_.outcome != Outcome::factored)
    return;
  if (condition().estimate * epsilon<T> >= 1) mark_singular(rounding_noise());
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
  if (options_.fixed_plan || given_.size() == 0) return false;
  const SparseMatrix<T> a(analysis_.pattern(), given_.download());
  if (plan().fingerprint == fingerprint(a.values())) return false;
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
  if (status_.outcome == Outcome::singular) analyse_again();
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

// ---- Solving ----

template <Scalar T>
void Driver<T>::check_operands(const View<const T>& b, const View<T>& x,
                               Transpose transpose) const {
  require_device(factors().device(), b.device(), "b");
  require_device(device(), x.device(), "x");
  const SparsePattern& a = analysis_.pattern();
  const Index rows = transpose == Transpose::no ? a.rows() : a.columns();
  const Index columns = a.rows() + a.columns() - rows;
  if (b.rows() != rows || x.rows() != columns || x.columns() != b.columns()) {
    fail("the system is ", rows, " x ", columns, ", but b is ", b.rows(), " x ", b.columns(),
         " and x is ", x.rows(), " x ", x.columns());
  }
}

template <Scalar T>
void Driver<T>::apply(const View<const T>& b, const View<T>& x, Transpose transpose) {
  check_operands(b, x, transpose);
  for (Index first = 0; first < b.columns() && x.rows() > 0; first += block_columns) {
    const Index count = std::min(block_columns, b.columns() - first);
    factors_->apply(b.block(0, first, b.rows(), count), x.block(0, first, x.rows(), count),
                    is_transposed(transpose), transpose == Transpose::conjugate);
  }
}

template <Scalar T>
Accuracy Driver<T>::solve(const View<const T>& b, const View<T>& x, Transpose transpose) {
  check_operands(b, x, transpose);
  Accuracy worst;
  for (Index first = 0; first < b.columns() && factors_->work_rows() > 0;) {
    const Index count = std::min(block_columns, b.columns() - first);
    if (try_block(b.block(0, first, b.rows(), count), x.block(0, first, x.rows(), count), transpose,
                  first, worst))
      first += count;
  }
  return worst;
}

/// Computing a residual may itself lose one rounding for each entry of a row. In least squares the
/// error is bounded in the 2-norm, and includes what was dropped of the dependent columns.
template <Scalar T>
double Driver<T>::tolerance(bool transposed, bool least_squares) const {
  constexpr Index least_roundings = 256;
  const auto rounding = [&](bool side) {
    return epsilon<T> *
           static_cast<double>(std::max(least_roundings, factors_->matrix(side).longest_row()));
  };
  if (!least_squares) return rounding(transposed);
  const double dropped = is_deficient() || factors_->damped() != nullptr ? 4 * zero_ : 0;
  return std::max({rounding(false), rounding(true), dropped}) * std::sqrt(plan().permuted.rows);
}

/// Returns false, with x as it was, if it had to make better factors first.
template <Scalar T>
bool Driver<T>::try_block(const View<const T>& b, const View<T>& x, Transpose transpose,
                          Index first_column, Accuracy& worst) {
  const bool transposed = is_transposed(transpose);
  const bool least_squares =
      is_least_squares_ && (!transposed || is_deficient() || factors().damped() != nullptr);
  const bool conjugate = transpose == Transpose::conjugate;
  Refinement<T> refinement(factors(), transposed, least_squares, b.columns());
  refinement.solve(b, conjugate, options_.refinements.value_or(default_refinements));
  Accuracy block_worst = worst;
  for (Index c = 0; c < b.columns(); ++c) {
    Accuracy accuracy = refinement.accuracy(c);
    accuracy.tolerance = tolerance(transposed, least_squares);
    if (!std::isfinite(accuracy.rhs_norm))
      refuse_non_finite(b.column(c), first_column + c, plan().permuted.storage.base);
    const bool is_wrong = !(refinement.error(c) <= accuracy.tolerance) && !options_.refinements;
    // A small backward error proves little about an x that is this large.
    if (!is_tolerant_ &&
        (is_wrong ||
         accuracy.matrix_norm * accuracy.solution_norm * suspicious<T>() > accuracy.rhs_norm)) {
      check_condition();
      if (status_.outcome == Outcome::singular || (is_least_squares_ && reveal_rank())) {
        settle();
        return false;
      }
    }
    if (is_wrong) {
      recover(accuracy, refinement.error(c));
      return false;
    }
    keep_worst(block_worst, accuracy);
  }
  worst = block_worst;
  factors_->give_solution(refinement.solution(), x, transposed, conjugate);
  return true;
}

/// Makes more accurate factors, or throws.
template <Scalar T>
void Driver<T>::recover(const Accuracy& reached, double error) {
  const bool pivots = plan().method == Method::lu || plan().method == Method::ldlt;
  const bool is_own_fault =
      status_.outcome == Outcome::factored && options_.regularization.empty() && is_square();
  if (is_own_fault && !is_least_squares_ && analyse_again()) return settle();
  if (is_own_fault && pivots && !options_.fixed_plan && !std::exchange(is_strict_, true)) {
    factor_square();
    return settle();
  }
  const char* const cause =
      status_.outcome == Outcome::singular ? "the matrix is singular, and b is outside its range"
      : !options_.regularization.empty()
          ? "the regularization is too large to refine away; lessen it, or limit the refinement"
          : "x may be outside the range of the scalar type, so rescale A or b";
  fail<NumericalError>("the solve reached a backward error of only ", error,
                       ", with |x| = ", reached.solution_norm, "; ", cause);
}

#define CARYA_INSTANTIATE(T) template class Driver<T>;
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya::detail
