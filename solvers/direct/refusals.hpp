// The errors for values that a method cannot take, in the caller's numbering.
#pragma once

#include <cmath>
#include <iomanip>
#include <limits>

#include "message.hpp"
#include "symbolic/symbolic.hpp"

namespace carya::detail {

/// The caller's row and column of entry e, in row i, of the permuted matrix.
inline std::pair<Index, Index> callers_position(const Symbolic& plan, Int i, Int e) {
  const Index row = plan.row_order[i] + plan.permuted.storage.base;
  const Index column = plan.column_order[plan.permuted.column[e]] + plan.permuted.storage.base;
  return plan.is_transposed ? std::pair(column, row) : std::pair(row, column);
}

template <Scalar T>
[[noreturn]] void refuse_non_finite(const Symbolic& plan, const std::vector<T>& a, Int row) {
  const Pattern& pattern = plan.permuted;
  for (Int e = pattern.row_start[row]; e < pattern.row_start[row + 1]; ++e) {
    if (std::isfinite(std::real(a[e])) && std::isfinite(std::imag(a[e]))) continue;
    auto [i, j] = callers_position(plan, row, e);
    if (pattern.sources(e).front() < 0) std::swap(i, j);
    fail("the matrix holds ", a[e], " at row ", i, ", column ", j, "; every value must be finite");
  }
  const auto [i, j] = callers_position(plan, row, pattern.row_start[row]);
  fail("the values beside row ", i, ", column ", j, " overflow when added; scale the matrix down");
}

template <Scalar T>
void require_finite_rhs(std::span<const T> b, Index column, int base) {
  const auto bad = std::ranges::find_if(b, [](T v) { return !std::isfinite(std::abs(v)); });
  if (bad == b.end()) return;
  fail("the right-hand side holds NaN or Inf at row ", bad - b.begin() + base, ", column ",
       column + base, "; every value must be finite");
}

template <Scalar T>
[[noreturn]] void refuse_asymmetry(const Symbolic& plan, const std::vector<T>& a, Int row) {
  const auto mirror = [&](Int e) { return a[plan.permuted.find(plan.permuted.column[e], row)]; };
  const auto gap = [&](Int e) { return std::abs(a[e] - conjugate(mirror(e))); };
  Int worst = plan.permuted.row_start[row];
  for (Int e = worst; e < plan.permuted.row_start[row + 1]; ++e)
    worst = gap(e) > gap(worst) ? e : worst;
  const auto [i, j] = callers_position(plan, row, worst);
  const T opposite = mirror(worst);
  const auto digits = std::setprecision(std::numeric_limits<Real<T>>::digits10);
  const char* const kind =
      RealScalar<T> ? "symmetric"
                    : (plan.method == Method::ldlt ? "Hermitian or symmetric" : "Hermitian");
  const char* const advice =
      a[worst] == T{} || opposite == T{}
          ? "; if only one triangle is given, declare the symmetry, or else use lu"
          : "; use lu";
  fail("the matrix is not ", kind, ", as ", to_string(plan.method), " needs: ", digits, "entry (",
       i, ", ", j, ") is ", a[worst],
       i == j ? ", which is not real" : message(digits, " but (", j, ", ", i, ") is ", opposite),
       advice);
}

}  // namespace carya::detail
