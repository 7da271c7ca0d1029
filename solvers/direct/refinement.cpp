#include "direct/refinement.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "instantiate.hpp"

namespace carya::detail {

Accuracy accuracy_of(const carya_residual_norms& norms, double matrix_norm) {
  const auto& [r, x, b, row_error] = norms;
  return {r, matrix_norm, x, b, r == 0 ? 0 : r / (matrix_norm * x + b)};
}

void keep_worst(Accuracy& worst, Accuracy other) {
  const auto badness = [](const Accuracy& a) {
    return std::pair(a.least_squares_error.value_or(a.backward_error), a.solution_norm);
  };
  other.refinements = worst.refinements = std::max(worst.refinements, other.refinements);
  if (badness(other) >= badness(worst)) worst = other;
}

template <Scalar T>
Refinement<T>::Refinement(Factors<T>& factors, bool transposed, bool least_squares, Index columns)
    : factors_(factors),
      is_transposed_(transposed),
      matrix_(factors.matrix(transposed)),
      other_(least_squares ? &factors.matrix(!transposed) : nullptr),
      count_(columns),
      room_(factors.workspace(columns)) {}

template <Scalar T>
View<T> Refinement<T>::part(Part which, Index first, Index count) const {
  const Index rows = which == Part::work
                         ? room_.rows()
                         : (which >= Part::solution ? matrix_.columns() : matrix_.rows());
  return room_.block(0, static_cast<Index>(which) * count_ + first, rows, count);
}

template <Scalar T>
void Refinement<T>::measure(Index first, Index count) {
  const View<T> b = part(Part::rhs, first, count);
  const View<T> r = part(Part::residual, first, count);
  const View<T> x = part(Part::solution, first, count);
  gather(b, r);
  matrix_.multiply(-1, x, 1, r);
  if (!blocks_.norms.empty()) return measure_blocks(r, x, b);
  matrix_.measure(r, x, b, &norms_[first]);
  if (other_ == nullptr) return;
  // |A^H r| = |A^T conj(r)|, with r scaled so that the product stays within range.
  const View<T> scaled = part(Part::work, first, count).block(0, 0, r.rows(), count);
  const View<T> gradient = part(Part::gradient, first, count);
  gather(r, scaled, {.conjugate = true, .factor = 1 / gradient_scale()});
  other_->multiply(1, scaled, 0, gradient);
  other_->measure(gradient, gradient, gradient, &gradient_norms_[first]);
}

template <Scalar T>
void Refinement<T>::measure_blocks(const View<T>& r, const View<T>& x, const View<T>& b) {
  matrix_.measure_blocks(r, x, b, blocks_.norms);
  norms_[0] = {};
  for (std::size_t k = 0; k < blocks_.norms.size(); ++k) {
    if (blocks_.is_ignored[k] == 0 && blocks_.norms[k].row_error > norms_[0].row_error)
      norms_[0] = blocks_.norms[k];
  }
}

template <Scalar T>
double Refinement<T>::gradient_scale() const {
  return other_->norm() > 0 ? other_->norm() : 1;
}

/// With dependent rows, a solve is less accurate the more of b lies outside the range, so a
/// correction from the whole residual would stall. A^H r tells which part of r to correct.
template <Scalar T>
void Refinement<T>::project_residual(Index first, Index count) {
  const View<T> r = part(Part::residual, first, count);
  factors_.project(part(Part::gradient, first, count), r);
  gather(r, r, {.conjugate = true, .factor = gradient_scale()});
}

/// Each column is refined on its own merits, so its bits do not depend on its neighbours. It stops
/// at the target, or when a step fails to halve its error.
template <Scalar T>
void Refinement<T>::solve(const View<const T>& b, bool conjugate, int most_steps) {
  constexpr double target = 16 * epsilon<T>;
  const auto correct = [&](Part from, Index first, Index count) {
    factors_.solve(part(from, first, count), part(Part::work, first, count),
                   part(Part::solution, first, count), is_transposed_, from == Part::residual);
    measure(first, count);
  };
  factors_.take_rhs(b, part(Part::rhs, 0, count_), is_transposed_, conjugate);
  correct(Part::rhs, 0, count_);

  std::array<double, most_block_columns> before{};
  before.fill(std::numeric_limits<double>::infinity());
  bool is_gaining = true;
  for (int step = 1; step <= most_steps && std::exchange(is_gaining, false); ++step) {
    for (Index first = 0, end = 0; first < count_; first = end + 1) {
      for (end = first; end < count_ && error(end) > target && error(end) < before[end] / 2;
           ++end) {
        before[end] = error(end);
        steps_[end] = step;
      }
      if (end == first) continue;
      if (is_transposed_ && other_ != nullptr) project_residual(first, end - first);
      correct(Part::residual, first, end - first);
      is_gaining = true;
    }
  }
}

template <Scalar T>
Accuracy Refinement<T>::accuracy(Index c) const {
  Accuracy result = accuracy_of(norms_[c], matrix_.norm());
  result.refinements = steps_[c];
  const double scale = matrix_.norm() * result.solution_norm + result.rhs_norm;
  const double gradient = gradient_norms_[c].r;
  if (other_ != nullptr) result.least_squares_error = gradient == 0 ? 0 : gradient / scale;
  return result;
}

template <Scalar T>
double Refinement<T>::error(Index c) const {
  return std::min(norms_[c].row_error,
                  accuracy(c).least_squares_error.value_or(norms_[c].row_error));
}

#define CARYA_INSTANTIATE(T) template class Refinement<T>;
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya::detail
