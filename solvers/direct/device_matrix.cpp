#include "direct/device_matrix.hpp"

#include <algorithm>

#include "instantiate.hpp"

namespace carya::detail {
namespace {

/// A packed vector as that many columns.
template <class T>
View<T> cut(const View<T>& vector, Index parts) {
  const Index rows = vector.rows() / parts;
  return matrix_view(vector.device(), vector.data(), rows, parts, rows);
}

}  // namespace

template <Scalar T>
DeviceMatrix<T>::DeviceMatrix(const Device& device, const Pattern& pattern)
    : DeviceCsr<T>(device, pattern), row_norms_(device, pattern.rows) {
  for (Int i = 0; i < pattern.rows; ++i)
    longest_row_ = std::max(longest_row_, std::ssize(pattern.row(i)));
}

template <Scalar T>
carya_inspection DeviceMatrix<T>::assign(const View<const T>& given, const Int* mirror) {
  this->assemble(given);
  carya_inspection found{};
  queue().call(queue().sparse().inspect, &csr(), mirror, asymmetry_tolerance<T>, row_norms_.data(),
               &found);
  norm_ = found.norm;
  return found;
}

template <Scalar T>
void DeviceMatrix<T>::scale(const carya_scaling& by, const View<T>& result) const {
  queue().call(queue().sparse().scale, &csr(), &by, result.data());
}

template <Scalar T>
void DeviceMatrix<T>::multiply(T alpha, const View<const T>& x, T beta, const View<T>& y) const {
  const carya_spmv request{&csr(), 0, {&alpha, 0}, {&beta, 0}, block_of(x), block_of(y)};
  queue().call(queue().sparse().spmv, &request);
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
