#include "batch/joint.hpp"

#include <algorithm>
#include <cmath>

#include "direct/pivots.hpp"
#include "direct/policy.hpp"
#include "direct/refinement.hpp"
#include "instantiate.hpp"

namespace carya::detail {

template <Scalar T>
Joint<T>::Joint(const Device& device, const Analysis& analysis, Index blocks)
    : factors_(device, std::make_shared<const Symbolic>(repeat(*analysis.data(), blocks))),
      estimator_(device),
      blocks_(static_cast<Int>(blocks)),
      order_(analysis.data()->permuted.rows),
      is_doubtful_(blocks),
      norms_(blocks),
      accuracies_(blocks) {}

template <Scalar T>
void Joint<T>::factor(const View<const T>& values) {
  pivots_.reset();
  has_checked_conditions_ = false;
  std::ranges::fill(is_doubtful_, 1);
  if (!factors_.try_assign(values)) return;
  const carya_factor_status found =
      factors_.factor(lenient_threshold(factors_.plan().method), 0, true);
  replans_ = found.replans;
  const auto is_usable = [](T pivot) {
    return std::abs(pivot) > 0 && std::isfinite(std::abs(pivot));
  };
  for (Int k = 0; k < blocks_; ++k)
    is_doubtful_[k] = found.failed_pivot >= 0 && !std::ranges::all_of(pivots(k), is_usable);
  if (!(found.smallest_pivot >= suspicious<T>())) check_conditions();
}

template <Scalar T>
std::span<const T> Joint<T>::pivots(Int block) {
  if (!pivots_) pivots_ = scaled_pivots(factors_);
  return std::span(pivots_->value).subspan(block * order_, order_);
}

template <Scalar T>
FactorStatus Joint<T>::status(Int block) {
  FactorStatus status{.rank = order_, .smallest_pivot = HUGE_VAL, .replans = replans_};
  Index negative = 0;
  for (const T& pivot : pivots(block)) {
    status.smallest_pivot = std::min<double>(status.smallest_pivot, std::abs(pivot));
    negative += std::real(pivot) < 0 ? 1 : 0;
  }
  if (factors_.is_hermitian()) status.inertia = {order_ - negative, negative, 0};
  return status;
}

template <Scalar T>
void Joint<T>::check_conditions() {
  if (has_checked_conditions_) return;
  const auto conditions = estimator_.estimate(factors_, blocks_, clearly_regular<T>);
  for (Int k = 0; k < blocks_; ++k) {
    if (!(conditions[k].estimate * epsilon<T> < 1)) is_doubtful_[k] = 1;
  }
  has_checked_conditions_ = true;
}

template <Scalar T>
void Joint<T>::solve(const View<const T>& b, const View<T>& x, Transpose transpose) {
  if (std::ranges::count(is_doubtful_, 0) == 0) return;
  const bool transposed = transpose != Transpose::no;
  const bool conjugate = transpose == Transpose::conjugate;
  const DeviceMatrix<T>& matrix = factors_.matrix(transposed);
  matrix.measure_rows(norms_);
  for (Int k = 0; k < blocks_; ++k) accuracies_[k].matrix_norm = norms_[k].x;

  Refinement<T> refinement(factors_, transposed, {norms_, is_doubtful_});
  refinement.solve(b, conjugate, default_refinements);
  factors_.give_solution(refinement.solution(), x, transposed, conjugate);
  bool has_large_solutions = false;
  for (Int k = 0; k < blocks_; ++k) {
    Accuracy& accuracy = accuracies_[k] = accuracy_of(norms_[k], accuracies_[k].matrix_norm);
    accuracy.tolerance = allowed_error<T>(matrix.longest_row());
    accuracy.refinements = refinement.accuracy(0).refinements;
    if (!(norms_[k].row_error <= accuracy.tolerance && std::isfinite(accuracy.rhs_norm)))
      is_doubtful_[k] = 1;
    has_large_solutions |= !is_doubtful(k) && is_suspicious<T>(accuracy);
  }
  if (has_large_solutions) check_conditions();
}

#define CARYA_INSTANTIATE(T) template class Joint<T>;
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya::detail
