#include "direct/second_qr.hpp"

#include "direct/factors.hpp"
#include "instantiate.hpp"

namespace carya::detail {
namespace {

/// A column that names no row gets row 0, which nothing reads.
std::vector<Int> rows_by_name(const std::vector<Int>& name, Int columns) {
  std::vector<Int> row_of(columns);
  for (Int i = 0; i < std::ssize(name); ++i) row_of[name[i]] = i;
  return row_of;
}

}  // namespace

template <Scalar T>
SecondQr<T>::SecondQr(const Device& device, const TriangularRows<T>& r)
    : name_(device, r.name),
      row_of_(device, rows_by_name(r.name, r.columns)),
      by_row_(device, std::ssize(r.name), 0) {
  const auto pattern = SparsePattern::csc(r.columns, std::ssize(r.name), r.start, r.column);
  factors_ = std::make_unique<Factors<T>>(
      device, Analysis(Method::qr, pattern, {.factorizations = 1}).data());
  factors_->assign(Vector<T>(device, r.values));
  factors_->scale_columns();
  factors_->factor(0, 0, true);
}

template <Scalar T>
SecondQr<T>::~SecondQr() = default;

template <Scalar T>
View<T> SecondQr<T>::by_row(Index count) {
  if (by_row_.columns() < count) by_row_ = Matrix<T>(by_row_.device(), by_row_.rows(), count);
  return by_row_.block(0, 0, by_row_.rows(), count);
}

template <Scalar T>
void SecondQr<T>::solve(const View<const T>& c, const View<T>& z) {
  const View<T> rows = by_row(c.columns());
  gather(c, rows, {.index = name_.data()});
  factors_->apply(rows, z, true, false);
}

template <Scalar T>
// NOLINTNEXTLINE(misc-no-recursion): as in Factors::solve.
void SecondQr<T>::solve_transposed(const View<const T>& b, const View<T>& y) {
  const View<T> rows = by_row(b.columns());
  factors_->apply(b, rows, false, false);
  if (rows.rows() > 0) gather(rows, y, {.index = row_of_.data()});
}

#define CARYA_INSTANTIATE(T) template class SecondQr<T>;
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya::detail
