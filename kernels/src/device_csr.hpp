// The arrays of a sparse matrix on a device, and the way from the caller's values to them.
#pragma once

#include <carya/dense.hpp>

#include "device_array.hpp"
#include "pattern.hpp"
#include "queue.hpp"

namespace carya::detail {

template <Scalar T>
class DeviceCsr {
 public:
  /// The pattern must outlive it.
  DeviceCsr(const Device& device, const Pattern& pattern);
  /// Copies arrays that are on the device, without checking them.
  DeviceCsr(Index columns, const View<const Int>& row_start, const View<const Int>& column);

  [[nodiscard]] const Device& device() const { return values_.device(); }
  [[nodiscard]] const View<T>& values() const { return values_; }
  [[nodiscard]] Index rows() const { return csr_.rows; }
  [[nodiscard]] Index columns() const { return csr_.columns; }
  [[nodiscard]] const carya_csr& csr() const { return csr_; }

  /// Takes the values that the pattern's sources name.
  void assemble(const View<const T>& given);

 protected:
  [[nodiscard]] Queue& queue() const { return device().queue(); }
  [[nodiscard]] carya_csr& changeable_csr() { return csr_; }

 private:
  DeviceArray<Int> row_start_;
  DeviceArray<Int> column_;
  DeviceArray<Int> source_start_;
  DeviceArray<Int> source_;  ///< Empty if the values are given in their own order.
  Vector<T> values_;
  carya_csr csr_;
  carya_symmetry symmetry_ = CARYA_GENERAL;
};

}  // namespace carya::detail
