#include "direct/driver.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "instantiate.hpp"
#include "message.hpp"

namespace carya::detail {
namespace {

template <Scalar T>
constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();

/// Right-hand sides solved together. It bounds the workspace.
constexpr Index block_columns = 16;

/// Refinement stops at this row-wise backward error, in units of epsilon, or when a step fails to
/// halve it. What is then above the limit is refused.
constexpr double error_target = 16;
constexpr double error_limit = 256;
constexpr int most_refinements = 10;

/// Computing the residual of a row may itself lose one rounding for each of its entries.
double longest_row(const Pattern& pattern) {
  std::size_t longest = 0;
  for (Int i = 0; i < pattern.rows; ++i) longest = std::max(longest, pattern.row(i).size());
  return static_cast<double>(longest);
}

carya_method method_code(Method /*only one*/) { return CARYA_CHOLESKY; }

template <Scalar T>
[[noreturn]] void refuse_non_finite(const View<const T>& b, Index column, int base) {
  const std::vector<T> values = b.download();
  const auto bad = std::ranges::find_if(values, [](T v) { return !std::isfinite(std::abs(v)); });
  fail("the right-hand side holds NaN or Inf at row ", bad - values.begin() + base, ", column ",
       column + base, "; every value must be finite");
}

}  // namespace

template <Scalar T>
Driver<T>::Driver(Method method, const Device& device, const Analysis& analysis)
    : system_(device, analysis),
      tree_(analysis.data().tree.view(system_.pattern())),
      factors_(nullptr, Destroy{device}),
      staging_(device, 0),
      workspace_(device, system_.size(), 0),
      error_limit_(epsilon<T> * std::max(error_limit, longest_row(system_.pattern()))) {
  if (system_.size() == 0) return;
  const carya_factor_request request{method_code(method), scalar_code<T>, 1, &tree_};
  carya_factors* factors = nullptr;
  device.queue().call(device.queue().fronts().create, &request, &factors);
  factors_.reset(factors);
}

template <Scalar T>
View<T> Driver<T>::staging(Index rows, Index columns) {
  if (staging_.size() < rows * columns) staging_ = Vector<T>(system_.device(), rows * columns);
  return matrix_view(system_.device(), staging_.data(), rows, columns, rows);
}

template <Scalar T>
View<T> Driver<T>::workspace(Index columns) {
  const Index n = system_.size();
  if (workspace_.columns() < columns) workspace_ = Matrix<T>(system_.device(), n, columns);
  return workspace_.block(0, 0, n, columns);
}

template <Scalar T>
void Driver<T>::factor(const View<const T>& values) {
  is_factored_ = false;
  condition_.reset();
  require_device(system_.device(), values.device(), "the vector of values");
  if (values.rows() != system_.pattern().given || values.columns() != 1) {
    fail("there are ", values.rows(), " x ", values.columns(), " values, but the pattern has ",
         system_.pattern().given, " indices");
  }
  carya_factor_status status{.failed_pivot = -1, .positive = 0, .negative = 0, .smallest_pivot = 1};
  if (system_.size() > 0) {
    system_.assign(values);
    Queue& queue = system_.device().queue();
    queue.call(queue.fronts().factor, factors_.get(), system_.values().data(), &status);
  }
  if (status.failed_pivot >= 0) {
    const Index row = system_.callers_row(status.failed_pivot);
    throw NotPositiveDefinite(message("the matrix is not positive definite: the pivot of row ", row,
                                      " is not positive, so it is indefinite or singular"),
                              row);
  }
  is_factored_ = true;
  if (status.smallest_pivot < std::sqrt(epsilon<T>)) refuse_if_singular();
}

template <Scalar T>
void Driver<T>::require_factored() const {
  if (!is_factored_) fail("there are no factors; call refactor with usable values first");
}

template <Scalar T>
Condition Driver<T>::condition() {
  require_factored();
  if (system_.size() == 0) return {};
  if (!condition_) {
    const Vector<T> x(system_.device(), system_.size());
    condition_ = estimate_condition<T>(system_.pattern(), system_.values().download(),
                                       [&](std::vector<T>& v) {
                                         x.upload(v);
                                         sweep(x);
                                         x.download(v);
                                       });
  }
  return *condition_;
}

template <Scalar T>
void Driver<T>::refuse_if_singular() {
  const auto [estimate, at] = condition();
  if (estimate * epsilon<T> < 1) return;
  is_factored_ = false;
  const Index row = system_.callers_row(at);
  throw SingularMatrix(
      message("the matrix is singular to working precision: row ", row,
              " depends on the others (the condition number after scaling is about ", estimate,
              ')'),
      row);
}

template <Scalar T>
void Driver<T>::check_operands(const View<const T>& b, const View<T>& x) const {
  require_factored();
  require_device(system_.device(), b.device(), "b");
  require_device(system_.device(), x.device(), "x");
  if (b.rows() != system_.size() || x.rows() != b.rows() || x.columns() != b.columns()) {
    fail("the matrix has ", system_.size(), " rows, but b is ", b.rows(), " x ", b.columns(),
         " and x is ", x.rows(), " x ", x.columns());
  }
}

template <Scalar T>
void Driver<T>::sweep(const View<T>& x) {
  Queue& queue = system_.device().queue();
  const carya_block block = block_of(x);
  queue.call(queue.fronts().forward, factors_.get(), CARYA_PLAIN, &block);
  queue.call(queue.fronts().backward, factors_.get(), CARYA_PLAIN, &block);
}

template <Scalar T>
void Driver<T>::apply(const View<const T>& b, const View<T>& x) {
  check_operands(b, x);
  for (Index first = 0; first < b.columns() && b.rows() > 0; first += block_columns) {
    const Index count = std::min(block_columns, b.columns() - first);
    const View<T> work = workspace(count);
    system_.permute(b.block(0, first, b.rows(), count), work);
    sweep(work);
    system_.unpermute(work, x.block(0, first, b.rows(), count));
  }
}

template <Scalar T>
Accuracy Driver<T>::solve(const View<const T>& b, const View<T>& x) {
  check_operands(b, x);
  Accuracy accuracy{.matrix_norm = system_.norm()};
  for (Index first = 0; first < b.columns() && b.rows() > 0; first += block_columns) {
    const Index count = std::min(block_columns, b.columns() - first);
    solve_block(b.block(0, first, b.rows(), count), x.block(0, first, b.rows(), count), first,
                accuracy);
  }
  return accuracy;
}

/// Each column is refined on its own merits, so its bits do not depend on its neighbours.
template <Scalar T>
void Driver<T>::solve_block(const View<const T>& b, const View<T>& x, Index first_column,
                            Accuracy& accuracy) {
  const Index n = b.rows();
  const Index count = b.columns();
  const View<T> work = workspace(3 * count);
  const auto rhs = [&](Index first, Index size) { return work.block(0, first, n, size); };
  const auto solution = [&](Index first, Index size) { return rhs(count + first, size); };
  const auto residual = [&](Index first, Index size) { return rhs(2 * count + first, size); };
  std::array<carya_residual_norms, block_columns> norms{};
  const auto measure = [&](Index first, Index size) {
    system_.residual(solution(first, size), rhs(first, size), residual(first, size),
                     std::span(norms).subspan(first, size));
  };

  system_.permute(b, rhs(0, count));
  system_.copy(rhs(0, count), solution(0, count));
  sweep(solution(0, count));
  measure(0, count);
  for (Index c = 0; c < count; ++c) {
    if (std::isfinite(norms[c].b)) continue;
    refuse_non_finite(b.column(c), first_column + c, system_.pattern().storage.base);
  }

  std::array<double, block_columns> before{};
  before.fill(std::numeric_limits<double>::infinity());
  const auto gains = [&](Index c) {
    return norms[c].row_error > error_target * epsilon<T> && norms[c].row_error < before[c] / 2;
  };
  for (int step = 1; step <= most_refinements; ++step) {
    for (Index first = 0, end = 0; first < count; first = end + 1) {
      for (end = first; end < count && gains(end); ++end) before[end] = norms[end].row_error;
      if (end == first) continue;
      sweep(residual(first, end - first));
      system_.add(residual(first, end - first), solution(first, end - first));
      measure(first, end - first);
      accuracy.refinements = std::max(accuracy.refinements, step);
    }
  }

  for (Index c = 0; c < count; ++c) accept(norms[c], accuracy);
  system_.unpermute(solution(0, count), x);
}

/// Throws unless a column's solution is right, and keeps the worst column's figures.
template <Scalar T>
void Driver<T>::accept(const carya_residual_norms& norms, Accuracy& accuracy) {
  // A small backward error proves little about an x that is this large.
  if (system_.norm() * norms.x * std::sqrt(epsilon<T>) > norms.b) refuse_if_singular();
  if (!(norms.row_error <= error_limit_)) {
    fail<NumericalError>("the solve reached a backward error of only ", norms.row_error,
                         ", with |x| = ", norms.x,
                         "; x may be outside the range of the scalar type, so rescale A or b");
  }
  const double error = norms.r == 0 ? 0 : norms.r / (system_.norm() * norms.x + norms.b);
  if (std::pair(error, norms.x) < std::pair(accuracy.backward_error, accuracy.solution_norm))
    return;
  accuracy = {norms.r, system_.norm(), norms.x, norms.b, error, accuracy.refinements};
}

#define CARYA_INSTANTIATE(T) template class Driver<T>;
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya::detail
