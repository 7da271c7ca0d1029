// Makes sure that what a factorization gives is right: judges it, recovers, or refuses.
#pragma once

#include <carya/factorization.hpp>
#include <memory>
#include <optional>

#include "direct/condition.hpp"
#include "direct/policy.hpp"
#include "direct/refinement.hpp"

namespace carya::detail {

template <Scalar T>
class Driver {
 public:
  Driver(const Device& device, const Analysis& analysis, const FactorOptions& options);

  [[nodiscard]] const Device& device() const { return given_.device(); }
  [[nodiscard]] const Analysis& analysis() const { return analysis_; }
  [[nodiscard]] const FactorStatus& status() const { return status_; }
  /// Throws unless there are factors.
  [[nodiscard]] Factors<T>& factors() const;

  void set_options(const FactorOptions& options);
  /// If `is_tolerant`, a numerical failure is only recorded in the status.
  void factor(const View<const T>& values, bool is_tolerant);
  Accuracy solve(const View<const T>& b, const View<T>& x, Transpose transpose);
  void apply(const View<const T>& b, const View<T>& x, Transpose transpose);
  /// An estimate below `enough` may be rough.
  Condition condition(double enough = 0);

  /// Device room for data on its way from the host.
  View<T> staging(Index size);

 private:
  [[nodiscard]] const Symbolic& plan() const { return *analysis_.data(); }

  [[nodiscard]] bool is_deficient() const { return status_.rank < plan().permuted.columns; }
  [[nodiscard]] bool is_square() const { return plan().permuted.rows == plan().permuted.columns; }
  [[nodiscard]] bool is_transposed(Transpose transpose) const {
    return (transpose != Transpose::no) != plan().is_transposed;
  }

  void load(const View<const T>& values);
  [[nodiscard]] bool has_analysed_values() const;
  void run(double zero, bool may_grow = true);
  void factor_square(bool may_grow = true);

  void factor_least_squares();
  bool reveal_rank();
  void check_condition();
  /// The size up to which a pivot may be a zero with rounding errors.
  [[nodiscard]] double rounding_noise() const;
  void mark_singular(double noise);
  bool analyse_again();
  void settle();
  [[noreturn]] void refuse();

  void check_operands(const View<const T>& b, const View<T>& x, Transpose transpose) const;
  [[nodiscard]] double tolerance(bool transposed, bool least_squares) const;
  bool try_block(const View<const T>& b, const View<T>& x, Transpose transpose, Index first_column,
                 Accuracy& worst);
  void recover(const Accuracy& reached, double error);

  Analysis analysis_;
  std::unique_ptr<Factors<T>> factors_;
  FactorOptions options_;
  FactorOptions next_options_;
  Vector<T> given_;  ///< The caller's values, for a new analysis.
  Vector<T> staging_;
  ConditionEstimator<T> estimator_;
  FactorStatus status_;
  std::optional<Condition> condition_;
  double condition_enough_ = 0;  ///< What it was estimated with.

  bool is_strict_ = false;  ///< Which pivot threshold is in force.
  double zero_ = 0;         ///< The tolerance that the factors were made with.
  bool has_factors_ = false;
  bool is_tolerant_ = false;
  bool is_least_squares_ = false;
};

}  // namespace carya::detail
