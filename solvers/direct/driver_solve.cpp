// The driver's solving: when a solution counts as right, and what is tried if it is not.
#include <algorithm>
#include <cmath>
#include <utility>

#include "direct/driver.hpp"
#include "direct/refusals.hpp"
#include "direct/shape.hpp"
#include "instantiate.hpp"
#include "message.hpp"

namespace carya::detail {

template <Scalar T>
void Driver<T>::check_operands(const View<const T>& b, const View<T>& x,
                               Transpose transpose) const {
  require_device(factors().device(), b.device(), "b");
  require_device(device(), x.device(), "x");
  const auto [rows, columns] = shape_of(analysis_, transpose);
  check_system(rows, columns, b, x);
}

template <Scalar T>
void Driver<T>::apply(const View<const T>& b, const View<T>& x, Transpose transpose) {
  check_operands(b, x, transpose);
  const Index width = block_columns(*factors_);
  for (Index first = 0; first < b.columns() && x.rows() > 0; first += width) {
    const Index count = std::min(width, b.columns() - first);
    factors_->apply(b.block(0, first, b.rows(), count), x.block(0, first, x.rows(), count),
                    is_transposed(transpose), transpose == Transpose::conjugate);
  }
}

template <Scalar T>
Accuracy Driver<T>::solve(const View<const T>& b, const View<T>& x, Transpose transpose) {
  check_operands(b, x, transpose);
  Accuracy worst;
  for (Index first = 0; first < b.columns() && factors_->work_rows() > 0;) {
    stop_if_cancelled();
    const Index count = std::min(block_columns(*factors_), b.columns() - first);
    if (try_block(b.block(0, first, b.rows(), count), x.block(0, first, x.rows(), count), transpose,
                  first, worst))
      first += count;
  }
  return worst;
}

/// In least squares the error is bounded in the 2-norm, and includes what was dropped of the
/// dependent columns.
template <Scalar T>
double Driver<T>::tolerance(bool transposed, bool least_squares) const {
  const auto rounding = [&](bool side) {
    return allowed_error<T>(factors_->matrix(side).longest_row());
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
      require_finite_rhs<T>(b.column(c).download(), first_column + c, plan().permuted.storage.base);
    const bool is_wrong = !(refinement.error(c) <= accuracy.tolerance) && !options_.refinements;
    if (!is_tolerant_ && (is_wrong || is_suspicious<T>(accuracy))) {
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

#define CARYA_INSTANTIATE(T)                                                           \
  template Accuracy Driver<T>::solve(const View<const T>&, const View<T>&, Transpose); \
  template void Driver<T>::apply(const View<const T>&, const View<T>&, Transpose);
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya::detail
