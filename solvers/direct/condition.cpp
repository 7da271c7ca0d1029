#include "direct/condition.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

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

/// Hager's ascent on |M v|_1 over |v|_1 = 1, for a Hermitian M that `apply` multiplies by. It
/// starts from irregular signs and sizes, to which no structured null vector is orthogonal.
template <Scalar T, class Apply>
Condition estimate_norm(Int n, const Apply& apply) {
  constexpr int most_steps = 4;

  std::vector<T> v(n);
  for (Int i = 0; i < n; ++i)
    v[i] = static_cast<Real<T>>(std::fmod((i + 1) * std::numbers::phi, 1.0) - 0.25);
  double size = one_norm(v);
  Condition best{0, 0};
  for (int step = 0; step < most_steps; ++step) {
    apply(v);
    const double norm = one_norm(v) / size;
    if (norm <= best.estimate) break;
    best = {norm, largest_entry(v)};
    for (T& value : v) value = value == T{} ? T{1} : value / std::abs(value);
    apply(v);
    const Int steepest = largest_entry(v);
    if (step > 0 && !(std::abs(v[steepest]) > norm * 1.01)) break;
    std::ranges::fill(v, T{});
    v[steepest] = 1;
    size = 1;
  }
  return best;
}

}  // namespace

template <Scalar T>
Condition estimate_condition(const Pattern& pattern, std::span<const T> values,
                             const std::function<void(std::vector<T>&)>& solve) {
  const Int n = pattern.rows;
  std::vector<Real<T>> root(n);
  for (Int i = 0; i < n; ++i) root[i] = std::sqrt(std::real(values[pattern.find(i, i)]));
  double norm = 0;
  for (Int i = 0, e = 0; i < n; ++i) {
    double sum = 0;
    for (const Int j : pattern.row(i)) sum += std::abs(values[e++]) / root[j];
    norm = std::max(norm, sum / root[i]);
  }
  const auto scale = [&](std::vector<T>& v) {
    for (Int i = 0; i < n; ++i) v[i] *= root[i];
  };
  Condition result = estimate_norm<T>(n, [&](std::vector<T>& v) {
    scale(v);
    solve(v);
    scale(v);
  });
  result.estimate *= norm;
  return result;
}

#define CARYA_INSTANTIATE(T)                                                \
  template Condition estimate_condition(const Pattern&, std::span<const T>, \
                                        const std::function<void(std::vector<T>&)>&);
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya::detail
