// The permuted matrix P A P^T on a device, and what a solver does with it besides factoring it.
#pragma once

#include <carya/analysis.hpp>
#include <carya/dense.hpp>
#include <span>
#include <vector>

#include "direct/device_array.hpp"
#include "queue.hpp"
#include "symbolic/symbolic.hpp"

namespace carya::detail {

template <Scalar T>
class System {
 public:
  System(const Device& device, const Analysis& analysis);

  [[nodiscard]] const Analysis& analysis() const { return analysis_; }
  [[nodiscard]] const Pattern& pattern() const { return analysis_.data().permuted; }
  [[nodiscard]] const View<T>& values() const { return values_; }
  [[nodiscard]] const Device& device() const { return values_.device(); }
  [[nodiscard]] Index size() const { return pattern().rows; }
  [[nodiscard]] double norm() const { return norm_; }

  /// The number by which the caller knows a row of the permuted matrix.
  [[nodiscard]] Index callers_row(Index row) const {
    return analysis_.data().order[row] + pattern().storage.base;
  }

  /// Takes the caller's values. Throws InvalidArgument unless they are finite and Hermitian.
  void assign(const View<const T>& given);

  /// to = P from, to = P^T from, to = from, and to += from.
  void permute(const View<const T>& from, const View<T>& to) const {
    gather(order_.data(), from, to);
  }
  void unpermute(const View<const T>& from, const View<T>& to) const {
    gather(position_.data(), from, to);
  }
  void copy(const View<const T>& from, const View<T>& to) const { gather(nullptr, from, to); }
  void add(const View<const T>& from, const View<T>& to) const { gather(nullptr, from, to, true); }

  /// Sets r = b - A x, and measures each column.
  void residual(const View<const T>& x, const View<const T>& b, const View<T>& r,
                std::span<carya_residual_norms> norms) const;

 private:
  void gather(const Int* index, const View<const T>& from, const View<T>& to,
              bool accumulate = false) const;
  [[nodiscard]] carya_csr csr() const;
  [[noreturn]] void refuse_non_finite(Int row) const;
  [[noreturn]] void refuse_non_hermitian(Int row) const;

  Analysis analysis_;
  DeviceArray<Int> order_;
  DeviceArray<Int> position_;
  DeviceArray<Int> row_start_;
  DeviceArray<Int> column_;
  DeviceArray<Int> source_start_;
  DeviceArray<Int> source_;
  DeviceArray<Int> mirror_;
  DeviceArray<double> row_norms_;
  Vector<T> values_;
  double norm_ = 0;
};

}  // namespace carya::detail
