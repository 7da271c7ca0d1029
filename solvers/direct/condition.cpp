#include "direct/condition.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "instantiate.hpp"

namespace carya::detail {
namespace {

template <Scalar T>
double one_norm(std::span<T> v) {
  double sum = 0;
  for (const T& value : v) sum += std::abs(value);
  return std::isnan(sum) ? std::numeric_limits<double>::infinity() : sum;
}

}  // namespace

/// From irregular signs and sizes, to which no structured null vector is orthogonal.
template <Scalar T>
void ConditionEstimator<T>::Ascent::start(std::span<T> v) {
  constexpr std::uint32_t golden_fraction = 0x9E3779B9U;
  for (std::uint32_t multiple = 0; T& value : v)
    value = static_cast<Real<T>>((multiple += golden_fraction) * 0x1p-32 - 0.25);
  size = one_norm(v);
}

template <Scalar T>
void ConditionEstimator<T>::Ascent::take_product(std::span<T> v) {
  const double found = is_done ? 0 : one_norm(v) / size;
  is_done = found <= norm;
  if (is_done) return;
  best.estimate = std::max(best.estimate, matrix_norm * (norm = found));
  for (T& value : v) {
    if constexpr (RealScalar<T>) {
      value = value < 0 ? -1 : 1;
    } else {
      value = std::isnormal(std::abs(value)) ? value / std::abs(value) : T{1};
    }
  }
}

/// Each entry of this product bounds the norm from below too.
template <Scalar T>
void ConditionEstimator<T>::Ascent::take_adjoint_product(std::span<T> v, double enough) {
  constexpr int most_steps = 4;
  if (is_done) return;
  const auto largest = std::ranges::max_element(v, {}, [](T x) { return std::abs(x); });
  const double bound = std::abs(*largest);
  best = {std::max(best.estimate, matrix_norm * bound), static_cast<Int>(largest - v.begin())};
  is_done = ++steps == 1 ? best.estimate < enough : steps == most_steps || !(bound > norm * 1.01);
  std::ranges::fill(v, T{});
  *largest = 1;
  size = 1;
}

template <Scalar T>
void ConditionEstimator<T>::sum_columns(const Factors<T>& factors) {
  const Pattern& pattern = factors.plan().permuted;
  const T* values = factors.factored().data();
  if (!factors.device().info().is_host) {
    values_.resize(pattern.column.size());
    factors.factored().download(values_);
    values = values_.data();
  }
  root_.resize(factors.plan().method == Method::cholesky ? pattern.rows : 0);
  for (Int i = 0; i < std::ssize(root_); ++i)
    root_[i] = std::sqrt(std::real(values[pattern.find(i, i)]));
  column_sums_.assign(pattern.columns, 0);
  for (Int i = 0; i < pattern.rows; ++i) {
    const double scale = root_.empty() ? 1 : 1.0 / root_[i];
    for (const Int j : pattern.row(i)) column_sums_[j] += std::abs(*values++) * scale;
  }
  for (Int j = 0; j < std::ssize(root_); ++j) column_sums_[j] /= root_[j];
}

template <Scalar T>
void ConditionEstimator<T>::multiply(const Factors<T>& factors, bool adjoint) {
  if (std::ranges::all_of(ascents_, &Ascent::is_done)) return;
  const auto adjust = [&] {
    if (ComplexScalar<T> && adjoint) std::ranges::transform(v_, v_.begin(), conjugate<T>);
    std::ranges::transform(root_, v_, v_.begin(), std::multiplies());
  };
  if (adjoint) std::fill(v_.begin() + std::ssize(column_sums_), v_.end(), T{});
  adjust();
  work_.upload(v_);
  factors.sweep(work_, adjoint);
  work_.download(v_);
  adjust();
}

template <Scalar T>
std::span<const Condition> ConditionEstimator<T>::estimate(const Factors<T>& factors, Int blocks,
                                                           double enough) {
  const Int rows = factors.plan().permuted.rows / blocks;
  const Int columns = factors.plan().permuted.columns / blocks;
  results_.assign(blocks, {});
  if (columns == 0) return results_;
  factors.device().synchronize();
  sum_columns(factors);
  v_.resize(factors.work_rows());
  if (work_.size() != factors.work_rows()) work_ = Vector<T>(work_.device(), factors.work_rows());
  const auto part = [](auto& all, Int k, Int size) {
    return std::span(all).subspan(k * size, size);
  };
  ascents_.assign(blocks, {});
  for (Int k = 0; k < blocks; ++k) {
    ascents_[k].matrix_norm = std::ranges::max(part(column_sums_, k, columns));
    ascents_[k].start(part(v_, k, rows));
  }
  while (!std::ranges::all_of(ascents_, &Ascent::is_done)) {
    multiply(factors, false);
    for (Int k = 0; k < blocks; ++k) ascents_[k].take_product(part(v_, k, columns));
    multiply(factors, true);
    for (Int k = 0; k < blocks; ++k) ascents_[k].take_adjoint_product(part(v_, k, rows), enough);
  }
  std::ranges::transform(ascents_, results_.begin(), &Ascent::best);
  return results_;
}

#define CARYA_INSTANTIATE(T) template class ConditionEstimator<T>;
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya::detail
