#include "direct/factors.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "direct/refusals.hpp"
#include "instantiate.hpp"

namespace carya::detail {
namespace {

carya_method method_code(Method method) {
  static_assert(static_cast<int>(Method::minres) == CARYA_MINRES);
  return static_cast<carya_method>(method);
}

/// The transposed pattern, whose sources are the entries of the pattern itself.
Pattern transposed_entries(Pattern pattern) {
  const auto entries = static_cast<Int>(pattern.column.size());
  pattern.storage = {};
  pattern.source = identity(entries);
  pattern.source_start.clear();
  return transpose(pattern);
}

/// What checking the symmetry of the values needs. Real values given as one triangle have it
/// anyway.
template <Scalar T>
DeviceArray<Int> mirror_for_checks(const Device& device, const Symbolic& plan) {
  const Pattern& pattern = plan.permuted;
  const bool is_sure = RealScalar<T> && pattern.mirrors_real_values();
  if (plan.method == Method::lu || plan.method == Method::qr || is_sure) return {device, {}};
  if (plan.mirror.empty()) return {device, mirror_entries(pattern)};
  return DeviceArray<Int>::lent(device, plan.mirror);
}

/// Keeps the memory if the size stays.
void replace(Vector<double>& on_device, std::span<const double> values) {
  if (on_device.size() != std::ssize(values))
    on_device = Vector<double>(on_device.device(), std::ssize(values));
  on_device.upload(values);
}

}  // namespace

template <Scalar T>
Factors<T>::Axis::Axis(const Device& device, const Permutation& permutation)
    : order(DeviceArray<Int>::lent(device, permutation)),
      position(device, inverse(permutation)),
      scale(device, 0) {}

template <Scalar T>
Factors<T>::Factors(const Device& device, const std::shared_ptr<const Symbolic>& symbolic) try
    : plan_(symbolic),
      tree_(plan().tree.view(plan().permuted, plan().mirror)),
      rows_(device, plan().row_order),
      columns_(device, plan().column_order),
      mirror_(mirror_for_checks<T>(device, plan())),
      matrix_(device, plan().permuted),
      shift_(device, 0),
      scaled_(device, plan().method == Method::cholesky ? 0 : matrix_.values().size()),
      workspace_(device, 0) {
  set_scaling(plan().scaling);
  const carya_factor_request request{method_code(plan().method), scalar_code<T>, &tree_};
  const ThreadLimit limit(plan().options.threads);
  if (tree_.order > 0) device.queue().call(fronts().create, &request, &handle_);
} catch (const OutOfMemory& error) {
  constexpr Index megabyte = 1000000;
  fail<OutOfMemory>("the factorization needs about ", bytes(device, *symbolic) / megabyte + 1,
                    " MB; ", error.what());
}

template <Scalar T>
Factors<T>::~Factors() {
  if (handle_ != nullptr) device().queue().dispose(fronts().destroy, handle_);
}

template <Scalar T>
Index Factors<T>::bytes(const Device& device, const Symbolic& plan) {
  const carya_front_tree tree = plan.tree.view(plan.permuted, plan.mirror);
  const carya_factor_request request{method_code(plan.method), scalar_code<T>, &tree};
  const ThreadLimit limit(plan.options.threads);
  Index bytes = 0;
  if (tree.order > 0) device.queue().call(device.queue().fronts().measure, &request, &bytes);
  // Beside F: its scaled values and the caller's, and for QR its transpose.
  const Index copies = plan.method == Method::cholesky ? 1 : (plan.method == Method::qr ? 4 : 3);
  const Index per_entry = copies * sizeof(T) + 4 * sizeof(Int);
  const Index per_row = 3 * sizeof(Int) + 2 * sizeof(double);
  return bytes + per_entry * std::ssize(plan.permuted.column) +
         per_row * (Index{tree.rows} + tree.order);
}

template <Scalar T>
bool Factors<T>::try_assign(const View<const T>& given) {
  is_transposed_current_ = false;
  const carya_inspection& found = inspection_ = matrix_.assign(given, mirror_.data());
  const Method method = plan().method;
  is_hermitian_ =
      (method == Method::cholesky || method == Method::ldlt) && found.non_hermitian_row < 0;
  return found.non_finite_row < 0 &&
         (found.non_hermitian_row < 0 || (method == Method::ldlt && found.non_symmetric_row < 0));
}

template <Scalar T>
void Factors<T>::assign(const View<const T>& given) {
  if (try_assign(given)) return;
  const std::vector<T> values = matrix_.values().download();
  if (inspection_.non_finite_row >= 0)
    refuse_non_finite(plan(), values, inspection_.non_finite_row);
  refuse_asymmetry(plan(), values, inspection_.non_hermitian_row);
}

template <Scalar T>
const DeviceMatrix<T>& Factors<T>::matrix(bool transposed) {
  if (!transposed) return matrix_;
  if (!transposed_) {
    transposed_pattern_ = transposed_entries(plan().permuted);
    transposed_.emplace(device(), transposed_pattern_);
  }
  if (!is_transposed_current_) transposed_->assign(matrix_.values(), nullptr);
  is_transposed_current_ = true;
  return *transposed_;
}

template <Scalar T>
void Factors<T>::set_scaling(Scaling scaling) {
  if (scaling.row != scaling_.row) replace(rows_.scale, scaling.row);
  if (scaling.column != scaling_.column) replace(columns_.scale, scaling.column);
  scaling_ = std::move(scaling);
}

template <Scalar T>
void Factors<T>::scale_columns() {
  scaling_.row.clear();
  scaling_.column.resize(matrix_.columns());
  matrix(true).row_norms().download(scaling_.column);
  for (double& value : scaling_.column)
    value = std::isnormal(value) ? std::ldexp(1.0, -std::ilogb(value)) : 1;
  replace(rows_.scale, scaling_.row);
  replace(columns_.scale, scaling_.column);
}

template <Scalar T>
void Factors<T>::set_shift(std::span<const double> shift) {
  host_shift_.resize(shift.size());
  for (std::size_t k = 0; k < shift.size(); ++k) host_shift_[k] = shift[plan().row_order[k]];
  replace(shift_, host_shift_);
  if (!shift.empty() && scaled_.size() == 0) scaled_ = Vector<T>(device(), matrix_.values().size());
}

template <Scalar T>
View<const T> Factors<T>::factored() const {
  return scaled_.size() > 0 ? scaled_ : matrix_.values();
}

template <Scalar T>
carya_factor_status Factors<T>::factor(double threshold, double zero, bool may_replan) {
  stop_if_cancelled();
  second_.reset();
  damped_ = {};
  carya_factor_status status{
      .failed_pivot = -1, .rank = 0, .negative = 0, .replans = 0, .smallest_pivot = 1};
  if (scaled_.size() > 0)
    matrix_.scale({rows_.scale.data(), columns_.scale.data(), shift_.data()}, scaled_);
  // Below this, the reciprocal of a pivot times a multiplier could overflow.
  const double tiny = std::numeric_limits<Real<T>>::min() / epsilon<T>;
  const carya_pivoting pivoting{is_hermitian_ ? CARYA_HERMITIAN : CARYA_SYMMETRIC, threshold,
                                std::max(zero, tiny), may_replan ? 1 : 0, cancel_flag};
  if (handle_ != nullptr)
    device().queue().call(fronts().factor, handle_, factored().data(), &pivoting, &status);
  rank_ = status.rank;
  return status;
}

template <Scalar T>
Pivots<T> Factors<T>::pivots() const {
  Pivots<T> result{std::vector<T>(tree_.order), Permutation(tree_.order)};
  if (handle_ != nullptr)
    device().queue().call(fronts().pivots, handle_, result.value.data(), result.row.data());
  return result;
}

template <Scalar T>
void Factors<T>::take_rhs(const View<const T>& b, const View<T>& rhs, bool transposed,
                          bool conjugate) const {
  gather(b, rhs, {.index = axis(transposed).order.data(), .conjugate = conjugate});
}

template <Scalar T>
void Factors<T>::give_solution(const View<const T>& solution, const View<T>& x, bool transposed,
                               bool conjugate) const {
  gather(solution, x, {.index = axis(!transposed).position.data(), .conjugate = conjugate});
}

template <Scalar T>
void Factors<T>::sweep(const View<T>& work, bool transposed) const {
  if (handle_ == nullptr) return work.upload(std::vector<T>(work.size()));
  const bool is_symmetric = plan().method == Method::cholesky || plan().method == Method::ldlt;
  const bool conjugates = ComplexScalar<T> && is_hermitian_ && transposed;
  const carya_mode mode = transposed && !is_symmetric ? CARYA_TRANSPOSED : CARYA_PLAIN;
  if (conjugates) gather(work, work, {.conjugate = true});
  half_sweep(fronts().forward, mode, work);
  half_sweep(fronts().backward, mode, work);
  if (conjugates) gather(work, work, {.conjugate = true});
}

template <Scalar T>
void Factors<T>::half_sweep(decltype(carya_front_ops::forward) half, carya_mode mode,
                            const View<T>& work) const {
  const carya_block block = block_of(work);
  device().queue().call(half, handle_, mode, &block);
}

/// It is that of R without the scaling: the columns of F are the equations of F^T, and weighting
/// them would change the least-squares solution.
template <Scalar T>
SecondQr<T>& Factors<T>::second_qr() {
  if (second_) return *second_;
  struct Taken {
    TriangularRows<T> rows;
    std::exception_ptr failure;  ///< It must not pass through the backend.
  } taken{{tree_.order}, {}};
  const auto take_row = [](void* context, Int size, const Int* column, const void* values) {
    auto& [to, failure] = *static_cast<Taken*>(context);
    try {
      if (!failure) to.append({column, column + size}, static_cast<const T*>(values));
    } catch (...) {
      failure = std::current_exception();
    }
  };
  device().queue().call(fronts().export_r, handle_, take_row, &taken);
  if (taken.failure) std::rethrow_exception(taken.failure);
  TriangularRows<T>& r = taken.rows;
  for (std::size_t e = 0; e < r.values.size() && !scaling_.column.empty(); ++e) {
    r.values[e] /= static_cast<Real<T>>(scaling_.column[r.column[e]]);
  }
  second_ = std::make_unique<SecondQr<T>>(device(), r);
  return *second_;
}

template <Scalar T>
void Factors<T>::project(const View<T>& product, const View<T>& part) {
  if (damped() != nullptr) {
    damped_qr(true).solve(product, part, false);
    gather(part, part, {.to_scale = columns_.scale.data()});
  } else {
    half_sweep(fronts().forward, CARYA_PLAIN, product);
    second_qr().solve(product, part);
  }
}

template <Scalar T>
Index Factors<T>::damp(double tolerance) {
  auto damped =
      std::make_unique<DampedQr<T>>(plan().permuted, factored(), std::vector(tree_.order, 1.0));
  const Index rank = damped->find_rank(tolerance);
  damped_[0] = std::move(damped);
  return rank;
}

/// For the same reason, that of F^T damps each column alike before the scaling.
template <Scalar T>
DampedQr<T>& Factors<T>::damped_qr(bool transposed) {
  if (transposed && !damped_[1]) {
    std::vector<double> weights = scaling_.column;
    const double norm = matrix(true).norm();
    for (double& weight : weights) weight = std::clamp(weight * norm, 1.0, 1 / epsilon<T>);
    auto damped = std::make_unique<DampedQr<T>>(plan().permuted, factored(), std::move(weights));
    damped->factor(damped_[0]->damping());
    damped_[1] = std::move(damped);
  }
  return *damped_[transposed ? 1 : 0];
}

// NOLINTBEGIN(misc-no-recursion): a second QR has factors of its own, which have full rank.
template <Scalar T>
void Factors<T>::solve(const View<const T>& rhs, const View<T>& work, const View<T>& solution,
                       bool transposed, bool accumulate) {
  const View<T> equations = work.block(0, 0, rhs.rows(), rhs.columns());
  const View<T> unknowns = work.block(0, 0, solution.rows(), rhs.columns());
  if (transposed && plan().method == Method::qr && rank_ < tree_.order && damped() == nullptr) {
    second_qr().solve_transposed(rhs, equations);
    half_sweep(fronts().backward, CARYA_TRANSPOSED, work);
  } else {
    gather(rhs, equations, {.to_scale = axis(transposed).scale.data()});
    damped() != nullptr ? damped_qr(transposed).solve(equations, unknowns, transposed)
                        : sweep(work, transposed);
  }
  gather(unknowns, solution,
         {.from_scale = axis(!transposed).scale.data(), .accumulate = accumulate});
}

template <Scalar T>
void Factors<T>::apply(const View<const T>& b, const View<T>& x, bool transposed, bool conjugate) {
  const Index count = b.columns();
  const View<T> room = workspace(count);
  const View<T> rhs = room.block(0, 0, b.rows(), count);
  const View<T> solution = room.block(0, 0, x.rows(), count);
  take_rhs(b, rhs, transposed, conjugate);
  solve(rhs, room.block(0, count, work_rows(), count), solution, transposed, false);
  give_solution(solution, x, transposed, conjugate);
}
// NOLINTEND(misc-no-recursion)

template <Scalar T>
View<T> Factors<T>::workspace(Index columns) {
  const Index parts = plan().method == Method::qr ? 5 : 4;
  const Index size = work_rows() * parts * columns;
  if (workspace_.size() < size) workspace_ = Vector<T>(device(), size);
  return matrix_view(device(), workspace_.data(), work_rows(), parts * columns, work_rows());
}

#define CARYA_INSTANTIATE(T) template class Factors<T>;
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya::detail
