#include "direct/device_matrix.hpp"

#include <algorithm>

#include "instantiate.hpp"

namespace carya::detail {
namespace {

static_assert(static_cast<int>(Symmetry::symmetric) == CARYA_SYMMETRIC &&
              static_cast<int>(Symmetry::hermitian) == CARYA_HERMITIAN &&
              static_cast<int>(Symmetry::skew_symmetric) == CARYA_SKEW_SYMMETRIC);

/// A packed vector as that many columns.
template <class T>
View<T> cut(const View<T>& vector, Index parts) {
  const Index rows = vector.rows() / parts;
  return matrix_view(vector.device(), vector.data(), rows, parts, rows);
}

/// `row_norms` has a column for each of r's, or one for all.
template <Scalar T>
void find_norms(const View<const double>& row_norms, const View<const T>& r, const View<const T>& x,
                const View<const T>& b, carya_residual_norms* norms) {
  const carya_block residual = block_of(r);
  const carya_block solution = block_of(x);
  const carya_block rhs = block_of(b);
  Queue& queue = r.device().queue();
  queue.call(queue.sparse().residual_norms, scalar_code<T>, row_norms.data(),
             row_norms.columns() > 1 ? row_norms.rows() : 0, &residual, &solution, &rhs, norms);
}

}  // namespace

template <Scalar T>
DeviceMatrix<T>::DeviceMatrix(const Device& device, const Pattern& pattern)
    : row_start_(DeviceArray<Int>::lent(device, pattern.row_start)),
      column_(DeviceArray<Int>::lent(device, pattern.column)),
      source_start_(DeviceArray<Int>::lent(device, pattern.source_start)),
      source_(DeviceArray<Int>::lent(device, pattern.source)),
      row_norms_(device, pattern.rows),
      values_(device, std::ssize(pattern.column)),
      csr_{scalar_code<T>,    pattern.rows,   pattern.columns, pattern.row_start.back(),
           row_start_.data(), column_.data(), values_.data()},
      symmetry_(static_cast<carya_symmetry>(pattern.storage.symmetry)) {
  for (Int i = 0; i < pattern.rows; ++i)
    longest_row_ = std::max(longest_row_, std::ssize(pattern.row(i)));
}

template <Scalar T>
carya_inspection DeviceMatrix<T>::assign(const View<const T>& given, const Int* mirror) {
  const carya_sources sources{source_start_.data(), source_.data(), symmetry_};
  const carya_block block = block_of(given);
  queue().call(queue().sparse().assemble, &csr_, &sources, &block);
  carya_inspection found{};
  queue().call(queue().sparse().inspect, &csr_, mirror, asymmetry_tolerance<T>, row_norms_.data(),
               &found);
  norm_ = found.norm;
  return found;
}

template <Scalar T>
void DeviceMatrix<T>::scale(const carya_scaling& by, const View<T>& result) const {
  queue().call(queue().sparse().scale, &csr_, &by, result.data());
}

template <Scalar T>
void DeviceMatrix<T>::multiply(T alpha, const View<const T>& x, T beta, const View<T>& y) const {
  const carya_block from = block_of(x);
  const carya_block to = block_of(y);
  queue().call(queue().sparse().spmv, &csr_, &alpha, &from, &beta, &to);
}

template <Scalar T>
void DeviceMatrix<T>::measure(const View<const T>& r, const View<const T>& x,
                              const View<const T>& b, carya_residual_norms* norms) const {
  find_norms(row_norms_, r, x, b, norms);
}

template <Scalar T>
void DeviceMatrix<T>::measure_blocks(const View<const T>& r, const View<const T>& x,
                                     const View<const T>& b,
                                     std::span<carya_residual_norms> norms) const {
  const Index blocks = std::ssize(norms);
  find_norms(cut(row_norms_, blocks), cut(r, blocks), cut(x, blocks), cut(b, blocks), norms.data());
}

template <Scalar T>
void DeviceMatrix<T>::measure_rows(std::span<carya_residual_norms> norms) const {
  const View<const double> sums = cut(row_norms_, std::ssize(norms));
  find_norms(sums, sums, sums, sums, norms.data());
}

#define CARYA_INSTANTIATE(T) template class DeviceMatrix<T>;
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya::detail
