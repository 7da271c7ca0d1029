#include "direct/pivots.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "instantiate.hpp"
#include "message.hpp"

namespace carya::detail {
namespace {

bool is_odd(Permutation order) {
  bool odd = false;
  for (Int k = 0; k < std::ssize(order); ++k) {
    for (; order[k] != k; odd = !odd) std::swap(order[k], order[order[k]]);
  }
  return odd;
}

}  // namespace

template <Scalar T>
LogDeterminant<T> log_determinant(const Factors<T>& factors) {
  const Symbolic& plan = factors.plan();
  if (plan.permuted.rows != plan.permuted.columns) fail("only a square matrix has a determinant");
  const Pivots<T> pivots = factors.pivots();
  long double sum = 0;
  std::complex<double> sign = 1;
  for (const T& pivot : pivots.value) {
    if (pivot == T{}) return {-std::numeric_limits<double>::infinity(), T{}};
    const std::complex<double> wide = pivot;
    sum += std::log(std::abs(wide));
    sign *= wide / std::abs(wide);
  }
  for (const double scale : factors.scaling().row) sum -= std::log(scale);
  for (const double scale : factors.scaling().column) sum -= std::log(scale);
  if (is_odd(pivots.row) != (is_odd(plan.row_order) != is_odd(plan.column_order))) sign = -sign;
  sign /= std::abs(sign);
  if constexpr (ComplexScalar<T>) {
    return {static_cast<double>(sum), static_cast<T>(sign)};
  } else {
    return {static_cast<double>(sum), static_cast<T>(sign.real())};
  }
}

template <Scalar T>
PivotOrder pivot_order(const Factors<T>& factors) {
  const Symbolic& plan = factors.plan();
  PivotOrder order{{}, plan.callers_order()};
  for (const Int i : factors.pivots().row)
    order.rows.push_back(i < 0 ? -1 : plan.row_order[i] + plan.permuted.storage.base);
  if (plan.is_transposed) std::swap(order.rows, order.columns);
  return order;
}

template <Scalar T>
std::vector<double> diagonal(const Factors<T>& factors) {
  const Symbolic& plan = factors.plan();
  const auto& [row_scale, column_scale] = factors.scaling();
  const Pivots<T> pivots = factors.pivots();
  std::vector<double> moduli(pivots.value.size());
  for (Int j = 0; j < std::ssize(moduli); ++j) {
    double size = std::abs(pivots.value[j]);
    if (!column_scale.empty()) size /= column_scale[j];
    if (!row_scale.empty() && size > 0) size /= row_scale[pivots.row[j]];
    moduli[plan.column_order[j]] = plan.method == Method::cholesky ? std::sqrt(size) : size;
  }
  return moduli;
}

template <Scalar T>
Pivots<T> scaled_pivots(const Factors<T>& factors) {
  Pivots<T> pivots = factors.pivots();
  if (factors.plan().method == Method::cholesky) {
    const std::vector<T> values = factors.factored().download();
    for (Int i = 0; i < std::ssize(pivots.value); ++i)
      pivots.value[i] /= std::real(values[factors.plan().permuted.find(i, i)]);
  }
  return pivots;
}

template <Scalar T>
Int count_zero_pivots(const Factors<T>& factors, double noise, FactorStatus& status) {
  const Pivots<T> pivots = scaled_pivots(factors);
  const auto smallest =
      std::ranges::min_element(pivots.value, {}, [](T pivot) { return std::abs(pivot); });
  noise = std::max<double>(noise, std::abs(*smallest));
  Inertia inertia;
  for (const T& pivot : pivots.value) {
    ++(std::abs(pivot) <= noise ? inertia.zero
                                : (std::real(pivot) < 0 ? inertia.negative : inertia.positive));
  }
  status.rank = inertia.positive + inertia.negative;
  if (status.inertia) status.inertia = inertia;
  return pivots.row[smallest - pivots.value.begin()];
}

#define CARYA_INSTANTIATE(T)                                     \
  template LogDeterminant<T> log_determinant(const Factors<T>&); \
  template PivotOrder pivot_order(const Factors<T>&);            \
  template std::vector<double> diagonal(const Factors<T>&);      \
  template Pivots<T> scaled_pivots(const Factors<T>&);           \
  template Int count_zero_pivots(const Factors<T>&, double, FactorStatus&);
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya::detail
