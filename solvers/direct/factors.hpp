// One analysis on one device: the permuted matrix F, its scaling, the backend's factors of it, and
// the bare sweeps. It judges nothing; the driver does.
#pragma once

#include <array>
#include <carya/analysis.hpp>
#include <memory>
#include <optional>

#include "direct/damped_qr.hpp"
#include "direct/device_matrix.hpp"
#include "direct/second_qr.hpp"
#include "symbolic/symbolic.hpp"

namespace carya::detail {

/// For each column of F, its pivot after scaling, and that pivot's row.
template <Scalar T>
struct Pivots {
  std::vector<T> value;
  Permutation row;
};

/// Where a method takes `transposed`, it works with F^T, whose rows are F's columns.
template <Scalar T>
class Factors {
 public:
  Factors(const Device& device, const std::shared_ptr<const Symbolic>& symbolic);
  Factors(const Factors&) = delete;
  Factors& operator=(const Factors&) = delete;
  ~Factors();

  static Index bytes(const Device& device, const Symbolic& plan);

  [[nodiscard]] const Device& device() const { return matrix_.values().device(); }
  [[nodiscard]] const Symbolic& plan() const { return *plan_; }
  [[nodiscard]] const Scaling& scaling() const { return scaling_; }
  /// The values that were factored: F's, shifted and scaled.
  [[nodiscard]] View<const T> factored() const;
  /// The rows of a block that `sweep` works in.
  [[nodiscard]] Index work_rows() const { return matrix_.rows(); }
  [[nodiscard]] bool is_hermitian() const { return is_hermitian_; }
  const DeviceMatrix<T>& matrix(bool transposed);

  /// Takes the caller's values. Throws InvalidArgument unless they are finite and as symmetric as
  /// the method needs.
  void assign(const View<const T>& given);
  /// The same, but returns whether they are.
  bool try_assign(const View<const T>& given);
  void set_scaling(Scaling scaling);
  /// The only scaling that keeps a least-squares problem: each column to a norm of about 1.
  void scale_columns();
  /// In the caller's order; empty for none.
  void set_shift(std::span<const double> shift);

  carya_factor_status factor(double threshold, double zero, bool may_replan);
  [[nodiscard]] Pivots<T> pivots() const;

  /// Between the caller's order and F's.
  void take_rhs(const View<const T>& b, const View<T>& rhs, bool transposed, bool conjugate) const;
  void give_solution(const View<const T>& solution, const View<T>& x, bool transposed,
                     bool conjugate) const;

  /// solution = F^-1 rhs, or += if `accumulate`, with the pseudo-inverse where there is no inverse.
  void solve(const View<const T>& rhs, const View<T>& work, const View<T>& solution,
             bool transposed, bool accumulate);
  /// For when the columns that QR kept are no good basis: every solve then goes through a damped
  /// QR. Returns the rank.
  Index damp(double tolerance);
  /// Null unless so.
  [[nodiscard]] const DampedQr<T>* damped() const { return damped_[0].get(); }
  /// When F has dependent columns: from F s, the part of s in the range of F^H. `product` is
  /// overwritten.
  void project(const View<T>& product, const View<T>& part);
  /// The backend's two sweeps, with the scaled matrix.
  void sweep(const View<T>& work, bool transposed) const;
  /// All three steps, for b and x in the caller's order.
  void apply(const View<const T>& b, const View<T>& x, bool transposed, bool conjugate);

  /// Room for a Refinement's blocks of that many columns, as one block. It moves only for more
  /// columns, so a graph of `apply` outlasts a solve.
  View<T> workspace(Index columns);

 private:
  /// An order on the device, its inverse, and a scale for each position.
  struct Axis {
    Axis(const Device& device, const Permutation& permutation);

    DeviceArray<Int> order;
    DeviceArray<Int> position;
    Vector<double> scale;
  };

  [[nodiscard]] const Axis& axis(bool of_columns) const { return of_columns ? columns_ : rows_; }
  [[nodiscard]] const carya_front_ops& fronts() const { return device().queue().fronts(); }
  SecondQr<T>& second_qr();
  DampedQr<T>& damped_qr(bool transposed);
  void half_sweep(decltype(carya_front_ops::forward) half, carya_mode mode,
                  const View<T>& work) const;

  std::shared_ptr<const Symbolic> plan_;
  carya_front_tree tree_;
  Axis rows_;
  Axis columns_;
  DeviceArray<Int> mirror_;
  DeviceMatrix<T> matrix_;
  Pattern transposed_pattern_;
  std::optional<DeviceMatrix<T>> transposed_;
  carya_inspection inspection_{};
  bool is_transposed_current_ = false;
  bool is_hermitian_ = false;
  Scaling scaling_;
  std::vector<double> host_shift_;
  Vector<double> shift_;
  Vector<T> scaled_;
  Vector<T> workspace_;
  carya_factors* handle_ = nullptr;
  Index rank_ = 0;
  std::unique_ptr<SecondQr<T>> second_;
  std::array<std::unique_ptr<DampedQr<T>>, 2> damped_;  ///< For solves with F, and with F^T.
};

}  // namespace carya::detail
