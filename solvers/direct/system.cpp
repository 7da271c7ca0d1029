#include "direct/system.hpp"

#include <cmath>
#include <iomanip>
#include <limits>

#include "instantiate.hpp"
#include "message.hpp"

namespace carya::detail {
namespace {

/// Assembling the triangles in different orders leaves them a few roundings apart. Refinement
/// against the matrix as given removes an asymmetry of that size.
constexpr double asymmetry_in_epsilons = 64;

std::span<const Int> starts_if_repeats(const Pattern& pattern) {
  if (pattern.source.size() == pattern.column.size()) return {};
  return pattern.source_start;
}

static_assert(static_cast<int>(Symmetry::symmetric) == CARYA_SYMMETRIC &&
              static_cast<int>(Symmetry::hermitian) == CARYA_HERMITIAN &&
              static_cast<int>(Symmetry::skew_symmetric) == CARYA_SKEW_SYMMETRIC);

}  // namespace

template <Scalar T>
System<T>::System(const Device& device, const Analysis& analysis)
    : analysis_(analysis),
      order_(device, analysis.data().order),
      position_(device, inverse(analysis.data().order)),
      row_start_(device, pattern().row_start),
      column_(device, pattern().column),
      source_start_(device, starts_if_repeats(pattern())),
      source_(device, pattern().source),
      mirror_(device, analysis.data().mirror),
      row_norms_(device, size()),
      values_(device, std::ssize(pattern().column)) {}

template <Scalar T>
carya_csr System<T>::csr() const {
  return {scalar_code<T>,    pattern().rows, pattern().columns, pattern().row_start.back(),
          row_start_.data(), column_.data(), values_.data()};
}

template <Scalar T>
void System<T>::assign(const View<const T>& given) {
  Queue& queue = device().queue();
  const carya_csr a = csr();
  const carya_sources sources{source_start_.data(), source_.data(),
                              static_cast<carya_symmetry>(pattern().storage.symmetry)};
  const carya_block block = block_of(given);
  queue.call(queue.sparse().assemble, &a, &sources, &block);
  carya_inspection found{};
  queue.call(queue.sparse().inspect, &a, mirror_.data(),
             asymmetry_in_epsilons * std::numeric_limits<Real<T>>::epsilon(), row_norms_.data(),
             &found);
  if (found.non_finite_row >= 0) refuse_non_finite(found.non_finite_row);
  if (found.non_hermitian_row >= 0) refuse_non_hermitian(found.non_hermitian_row);
  norm_ = found.norm;
}

template <Scalar T>
void System<T>::refuse_non_finite(Int row) const {
  const std::vector<T> a = values_.download();
  for (Int e = pattern().row_start[row]; e < pattern().row_start[row + 1]; ++e) {
    if (std::isfinite(std::real(a[e])) && std::isfinite(std::imag(a[e]))) continue;
    Index i = callers_row(row);
    Index j = callers_row(pattern().column[e]);
    if (pattern().sources(e).front() < 0) std::swap(i, j);
    fail("the matrix holds ", a[e], " at row ", i, ", column ", j, "; every value must be finite");
  }
  fail("the values of row ", callers_row(row), " overflow when added; scale the matrix down");
}

template <Scalar T>
void System<T>::refuse_non_hermitian(Int row) const {
  const std::vector<T> a = values_.download();
  const auto opposite = [&](Int e) {
    const Int mirror = analysis_.data().mirror[e];
    return mirror < 0 ? T{} : a[mirror];
  };
  const auto gap = [&](Int e) { return std::abs(a[e] - conjugate(opposite(e))); };
  Int worst = pattern().row_start[row];
  for (Int e = worst; e < pattern().row_start[row + 1]; ++e)
    worst = gap(e) > gap(worst) ? e : worst;
  const Index i = callers_row(row);
  const Index j = callers_row(pattern().column[worst]);
  const auto digits = std::setprecision(std::numeric_limits<Real<T>>::digits10);
  fail("the matrix is not ", ComplexScalar<T> ? "Hermitian" : "symmetric",
       ", as Cholesky needs: ", digits, "entry (", i, ", ", j, ") is ", a[worst],
       i == j ? ", which is not real"
              : message(digits, " but (", j, ", ", i, ") is ", opposite(worst),
                        opposite(worst) == T{}
                            ? "; if only one triangle is given, declare the symmetry"
                            : ""));
}

template <Scalar T>
void System<T>::gather(const Int* index, const View<const T>& from, const View<T>& to,
                       bool accumulate) const {
  Queue& queue = device().queue();
  const carya_block source = block_of(from);
  const carya_block target = block_of(to);
  queue.call(queue.sparse().gather, scalar_code<T>, index, &source, &target, accumulate ? 1 : 0);
}

template <Scalar T>
void System<T>::residual(const View<const T>& x, const View<const T>& b, const View<T>& r,
                         std::span<carya_residual_norms> norms) const {
  Queue& queue = device().queue();
  const carya_csr a = csr();
  const carya_block solution = block_of(x);
  const carya_block rhs = block_of(b);
  const carya_block result = block_of(r);
  const T one{1};
  const T minus_one{-1};
  copy(b, r);
  queue.call(queue.sparse().spmv, &a, &minus_one, &solution, &one, &result);
  queue.call(queue.sparse().residual_norms, scalar_code<T>, row_norms_.data(), &result, &solution,
             &rhs, norms.data());
}

#define CARYA_INSTANTIATE(T) template class System<T>;
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya::detail
