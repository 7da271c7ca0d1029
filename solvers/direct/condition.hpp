// Estimates a condition number from a few solves.
#pragma once

#include <vector>

#include "direct/factors.hpp"

namespace carya::detail {

struct Condition {
  double estimate = 1;
  Int row = 0;  ///< The row of F that the solution is most sensitive to.
};

/// It keeps its workspace from one estimate to the next.
template <Scalar T>
class ConditionEstimator {
 public:
  explicit ConditionEstimator(const Device& device) : work_(device, 0) {}

  /// The 1-norm condition number of the matrix as it was factored, or of its independent columns.
  /// For Cholesky, which does not scale, it is that of the matrix scaled to a unit diagonal. There
  /// is one for each of `blocks` equal blocks on the diagonal. An estimate that is below `enough`
  /// after the first step is not improved.
  std::span<const Condition> estimate(const Factors<T>& factors, Int blocks, double enough);

 private:
  /// Hager's ascent on |M v|_1 over |v|_1 = 1, where M is one block's inverse.
  struct Ascent {
    void start(std::span<T> v);
    void take_product(std::span<T> v);
    void take_adjoint_product(std::span<T> v, double enough);

    double matrix_norm = 0;
    double size = 0;  ///< Of v.
    double norm = 0;  ///< The greatest from a product with M itself.
    Condition best{0, 0};
    int steps = 0;
    bool is_done = false;
  };

  void sum_columns(const Factors<T>& factors);
  void multiply(const Factors<T>& factors, bool adjoint);

  Array<T> values_;
  Array<Real<T>> root_;
  Array<double> column_sums_;
  Array<T> v_;
  Vector<T> work_;
  std::vector<Ascent> ascents_;
  std::vector<Condition> results_;
};

}  // namespace carya::detail
