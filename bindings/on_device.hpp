// The caller's matrix where a device can compute on it.
#pragma once

#include <carya/iterative.hpp>
#include <optional>

namespace carya::bindings {

/// A matrix in the device's memory: the caller's own if it lies there, and otherwise a copy.
template <class T>
class OnDevice {
  using Value = std::remove_const_t<T>;

 public:
  /// If it is on the host, its columns' entries must be adjacent.
  explicit OnDevice(const View<T>& callers, bool is_read = true) : callers_(callers) {
    if (callers.size() == 0 || callers.device().holds(callers.data())) return;
    copy_.emplace(callers.device(), callers.rows(), callers.columns());
    if (is_read) for_runs([](const View<Value>& part, std::span<T> host) { part.upload(host); });
  }

  OnDevice(const Device& device, T* data, Index rows, Index columns, Index leading,
           bool is_read = true)
      : OnDevice(matrix_view(device, data, rows, columns, leading), is_read) {}

  OnDevice(const Device& device, T* data, Index size, bool is_read = true)
      : OnDevice(device, data, size, 1, size, is_read) {}

  [[nodiscard]] View<T> view() const { return copy_ ? View<T>(*copy_) : callers_; }

  /// Brings a result to the caller's array, if that is on the host.
  void write_back() const {
    if (copy_) for_runs([](const View<Value>& part, std::span<T> host) { part.download(host); });
  }

 private:
  /// For each part of the copy whose entries are adjacent on the host.
  template <class Move>
  void for_runs(const Move& move) const {
    const View<Value>& copy = *copy_;  // NOLINT(bugprone-unchecked-optional-access): callers check.
    const Index leading = callers_.layout().column_stride;
    if (leading == copy.rows()) return move(copy, std::span(callers_.data(), copy.size()));
    for (Index j = 0; j < copy.columns(); ++j)
      move(copy.column(j), std::span(callers_.data() + j * leading, copy.rows()));
  }

  View<T> callers_;
  std::optional<Matrix<Value>> copy_;
};

/// Leaves what the iteration reached in the caller's x, also if that did not converge.
template <Scalar T>
Convergence iterate(IterativeSolver<T>& solver, const View<const T>& b, const OnDevice<T>& x,
                    const IterationOptions& options) {
  const auto finish = [&] {
    x.write_back();
    b.device().synchronize();
  };
  try {
    Convergence convergence = solver.solve(b, x.view(), options);
    finish();
    return convergence;
  } catch (const NotConverged&) {
    finish();
    throw;
  }
}

}  // namespace carya::bindings
