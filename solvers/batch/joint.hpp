// The matrices of a batch as the blocks of one block-diagonal matrix, so that each sweep serves
// all.
#pragma once

#include <carya/factorization.hpp>
#include <optional>
#include <vector>

#include "direct/condition.hpp"

namespace carya::detail {

/// It recovers from nothing. It only tells which blocks it cannot vouch for.
template <Scalar T>
class Joint {
 public:
  /// For Cholesky, LDLT or LU.
  Joint(const Device& device, const Analysis& analysis, Index blocks);

  /// `values` is one vector.
  void factor(const View<const T>& values);
  /// b and x are one vector each.
  void solve(const View<const T>& b, const View<T>& x, Transpose transpose);

  [[nodiscard]] bool is_doubtful(Int block) const { return is_doubtful_[block] != 0; }
  /// These two are for a block that is not doubtful.
  [[nodiscard]] FactorStatus status(Int block);
  [[nodiscard]] Accuracy accuracy(Int block) const { return accuracies_[block]; }

 private:
  /// Fetched from the device when first needed.
  std::span<const T> pivots(Int block);
  void check_conditions();

  Factors<T> factors_;
  ConditionEstimator<T> estimator_;
  Int blocks_;
  Int order_;
  int replans_ = 0;
  bool has_checked_conditions_ = false;
  std::vector<char> is_doubtful_;
  std::optional<Pivots<T>> pivots_;
  std::vector<carya_residual_norms> norms_;
  std::vector<Accuracy> accuracies_;
};

}  // namespace carya::detail
