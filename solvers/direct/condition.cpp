#include "direct/condition.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "instantiate.hpp"

namespace carya::detail {
namespace {

template <Scalar T>
double one_norm(const std::vector<T>& v) {
  double sum = 0;
  for (const T& value : v) sum += std::abs(value);
  return std::isnan(sum) ? std::numeric_limits<double>::infinity() : sum;
}

template <Scalar T>
Int largest_entry(const std::vector<T>& v) {
  return static_cast<Int>(std::ranges::max_element(v, {}, [](T x) { return std::abs(x); }) -
                          v.begin());
}

/// Hager's ascent on |M v|_1 over |v|_1 = 1, where M has `columns` columns, and apply(v, adjoint)
/// multiplies by M or M^H. It starts from irregular signs and sizes, to which no structured null
/// vector is orthogonal.
template <Scalar T, class Apply>
Condition estimate_norm(Int columns, const Apply& apply) {
  constexpr int most_steps = 4;
  std::vector<T> v(columns);
  constexpr std::uint32_t golden_fraction = 0x9E3779B9U;
  for (Int i = 0; i < columns; ++i)
    v[i] = static_cast<Real<T>>((i + 1U) * golden_fraction * 0x1p-32 - 0.25);
  double size = one_norm(v);
  Condition best{0, 0};
  for (int step = 0; step < most_steps; ++step) {
    apply(v, false);
    const double norm = one_norm(v) / size;
    if (norm <= best.estimate) break;
    for (T& value : v) value = std::isnormal(std::abs(value)) ? value / std::abs(value) : T{1};
    apply(v, true);
    best = {norm, largest_entry(v)};
    if (step > 0 && !(std::abs(v[best.row]) > norm * 1.01)) break;
    std::ranges::fill(v, T{});
    v[best.row] = 1;
    size = 1;
  }
  return best;
}

}  // namespace

template <Scalar T>
Condition estimate_condition(const Factors<T>& factors) {
  const Pattern& pattern = factors.plan().permuted;
  if (pattern.columns == 0) return {};
  const std::vector<T> values = factors.factored().download();
  std::vector<Real<T>> root(pattern.rows, 1);
  for (Int i = 0; i < pattern.rows && factors.plan().method == Method::cholesky; ++i) {
    root[i] = std::sqrt(std::real(values[pattern.find(i, i)]));
  }
  std::vector<double> column_sums(pattern.columns);
  for (Int i = 0, e = 0; i < pattern.rows; ++i) {
    for (const Int j : pattern.row(i)) column_sums[j] += std::abs(values[e++]) / root[j] / root[i];
  }

  const Vector<T> work(factors.device(), factors.work_rows());
  Condition result = estimate_norm<T>(pattern.rows, [&](std::vector<T>& v, bool adjoint) {
    const auto adjust = [&] {
      for (std::size_t i = 0; i < v.size(); ++i)
        v[i] = (adjoint ? conjugate(v[i]) : v[i]) * root[i];
    };
    adjust();
    v.resize(pattern.rows);
    work.upload(v);
    factors.sweep(work, adjoint);
    work.download(v);
    v.resize(adjoint ? pattern.rows : pattern.columns);
    adjust();
  });
  result.estimate *= std::ranges::max(column_sums);
  return result;
}

#define CARYA_INSTANTIATE(T) template Condition estimate_condition(const Factors<T>&);
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya::detail
