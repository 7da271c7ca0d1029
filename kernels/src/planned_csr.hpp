// What is behind a CsrMatrix: its arrays, the backend's plan, and its transpose once that is
// needed.
#pragma once

#include <memory>
#include <optional>

#include "device_csr.hpp"

namespace carya::detail {

template <Scalar T>
class PlannedCsr : public DeviceCsr<T> {
 public:
  PlannedCsr(const Device& device, const SparsePattern& pattern)
      : DeviceCsr<T>(device, pattern.data()), pattern_(pattern) {}
  using DeviceCsr<T>::DeviceCsr;
  PlannedCsr(const PlannedCsr&) = delete;
  PlannedCsr& operator=(const PlannedCsr&) = delete;
  ~PlannedCsr();

  /// How many values the caller gives, and the number of its first row.
  [[nodiscard]] Index given() const { return pattern_ ? pattern_->given() : this->csr().entries; }
  [[nodiscard]] int base() const { return pattern_ ? pattern_->storage().base : 0; }

  void set_values(const View<const T>& values);
  const PlannedCsr& transpose();

 private:
  void take(const View<const T>& values);

  std::optional<SparsePattern> pattern_;
  std::unique_ptr<PlannedCsr> transpose_;
};

}  // namespace carya::detail
