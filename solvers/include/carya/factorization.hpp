// Sparse factorizations that live on a device and can be reused.
#pragma once

#include <carya/analysis.hpp>
#include <carya/dense.hpp>
#include <carya/sparse.hpp>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace carya {

struct FactorOptions {
  /// A pivot of the scaled matrix that is no larger than this counts as zero. Setting it replaces
  /// the test by the condition number; with 0, only an exact zero makes a matrix singular.
  std::optional<double> singular_tolerance{};
  /// One signed shift for each row, added to the diagonal before Cholesky or LDLT. The inertia and
  /// determinant are then those of the shifted matrix; `solve` still refines against A itself.
  std::vector<double> regularization{};
  /// The most steps of refinement. Once it is set, `solve` returns the accuracy that it reached,
  /// however poor, for the caller to judge.
  std::optional<int> refinements{};
  /// Never analyse again or make more room, so that `refactor` never allocates on the device.
  bool fixed_plan = false;
};

enum class Outcome : std::uint8_t {
  factored,
  singular,               ///< The factors exist, without the pivots that are zero.
  not_positive_definite,  ///< From Cholesky. There are no factors.
  plan_exceeded,          ///< The values do not fit a fixed plan. There are no factors.
};

/// The eigenvalues of a Hermitian matrix, counted by sign.
struct Inertia {
  Index positive = 0;
  Index negative = 0;
  Index zero = 0;

  friend bool operator==(const Inertia&, const Inertia&) = default;
};

struct FactorStatus {
  Outcome outcome = Outcome::factored;
  Index row = -1;  ///< Where a failure shows, in the caller's numbering.
  /// QR's is the one to trust; LU's and LDLT's count the pivots that stand out from rounding.
  Index rank = 0;
  std::optional<Inertia> inertia{};  ///< From Cholesky, and from LDLT of a Hermitian matrix.
  double smallest_pivot = 0;  ///< The least modulus, after scaling, of those that are not zero.
  int replans = 0;            ///< New analyses and memory plans that these values needed.
};

/// How well a solution fits, in infinity norms, for the right-hand side that fits worst.
struct Accuracy {
  double residual_norm = 0;   ///< |b - Ax|
  double matrix_norm = 0;     ///< |A|
  double solution_norm = 0;   ///< |x|
  double rhs_norm = 0;        ///< |b|
  double backward_error = 0;  ///< |b - Ax| / (|A| |x| + |b|)
  /// |A^H (b - Ax)| / (|A^H| (|A| |x| + |b|)), where the system may have no exact solution.
  std::optional<double> least_squares_error{};
  double tolerance = 0;  ///< The error above which `solve` would have refused.
  int refinements = 0;   ///< The most steps of iterative refinement that any column took.
};

/// The determinant is sign * exp(log_modulus). The sign has modulus 1, or is 0.
template <Scalar T>
struct LogDeterminant {
  double log_modulus;
  T sign;
};

/// The k-th planned pivot column, and the row that pivoting gave it, in the caller's numbering. A
/// column that QR found dependent has row -1. For QR of a wide matrix the two change places.
struct PivotOrder {
  std::vector<Index> rows;
  std::vector<Index> columns;
};

namespace detail {
template <Scalar T>
class Driver;
}

/// A factorization by the method of its analysis. One thread at a time may use an object.
template <Scalar T>
class CARYA_API Factorization {
 public:
  /// Reserves the memory; `refactor` then gives the first values.
  Factorization(const Device& device, const Analysis& analysis, const FactorOptions& options = {});
  Factorization(Factorization&&) noexcept;
  Factorization& operator=(Factorization&&) noexcept;
  ~Factorization();

  [[nodiscard]] const Device& device() const;
  /// The analysis in use, which recovery from very different values may have replaced.
  [[nodiscard]] const Analysis& analysis() const;
  /// They hold from the next `refactor`.
  void set_options(const FactorOptions& options);

  /// Factors new values, listed in the pattern's original order, on the host or on the device.
  /// Throws InvalidArgument if they are not finite or lack the method's symmetry, and
  /// NotPositiveDefinite or SingularMatrix. After that only another `refactor` is allowed.
  void refactor(std::span<const T> values);
  void refactor(const Input<T>& values);
  /// The same, after checking that `a` has the same pattern in the same order.
  void refactor(const SparseMatrix<T>& a);

  /// Reports a numerical failure in place of throwing, and lets `solve` use singular factors.
  FactorStatus try_refactor(std::span<const T> values);
  FactorStatus try_refactor(const Input<T>& values);

  /// Of the last factorization.
  [[nodiscard]] const FactorStatus& status() const;

  /// Solves A x = b for each column, checks the backward error and refines as needed, so it waits
  /// for the device. x may be b. Throws NumericalError rather than return a wrong x.
  Accuracy solve(const Input<T>& b, const Output<T>& x, Transpose transpose = Transpose::no);
  /// The same for host arrays, which hold whole columns one after another.
  Accuracy solve(std::span<const T> b, std::span<T> x, Transpose transpose = Transpose::no);

  /// The bare sweeps: linear in b, unchecked, and queued without waiting.
  void apply(const Input<T>& b, const Output<T>& x, Transpose transpose = Transpose::no);

  /// An estimate, from below, of the 1-norm condition number of A after scaling; infinite if A is
  /// singular. For QR it is that of the independent columns.
  [[nodiscard]] double condition();
  [[nodiscard]] LogDeterminant<T> log_determinant() const;
  [[nodiscard]] PivotOrder pivot_order() const;
  /// For each column of A, the modulus of its diagonal entry in L, D, U or R, without the scaling;
  /// 0 if it has no pivot. For QR of a wide matrix they go by rows.
  [[nodiscard]] std::vector<double> diagonal() const;

 protected:
  static Analysis analysis_for(Method method, const Analysis& analysis);
  static AnalysisOptions aimed_at(const Device& device, AnalysisOptions options);

 private:
  [[nodiscard]] detail::Driver<T>& driver() const;
  [[nodiscard]] View<const T> on_device(std::span<const T> values) const;

  std::unique_ptr<detail::Driver<T>> driver_;
};

/// The constructors of the four factorizations below.
template <Method method, Scalar T>
class FactorizationBy : public Factorization<T> {
 public:
  /// Analyses and factors.
  FactorizationBy(const Device& device, const SparseMatrix<T>& a,
                  const AnalysisOptions& analysis = {}, const FactorOptions& options = {})
      : FactorizationBy(device, Analysis(method, a, Factorization<T>::aimed_at(device, analysis)),
                        a, options) {}

  /// Factors with an existing analysis.
  FactorizationBy(const Device& device, const Analysis& analysis, const SparseMatrix<T>& a,
                  const FactorOptions& options = {})
      : FactorizationBy(device, analysis, options) {
    this->refactor(a);
  }

  /// Reserves the memory; `refactor` then gives the first values.
  FactorizationBy(const Device& device, const Analysis& analysis, const FactorOptions& options = {})
      : Factorization<T>(device, Factorization<T>::analysis_for(method, analysis), options) {}
};

/// Declares NAME<T>, whose T is deduced from a matrix given to its constructor.
#define CARYA_FACTORIZATION(NAME, method)                                             \
  template <Scalar T>                                                                 \
  struct NAME : FactorizationBy<method, T> {                                          \
    using FactorizationBy<method, T>::FactorizationBy;                                \
  };                                                                                  \
  template <Scalar T>                                                                 \
  NAME(Device, SparseMatrix<T>, AnalysisOptions = {}, FactorOptions = {}) -> NAME<T>; \
  template <Scalar T>                                                                 \
  NAME(Device, Analysis, SparseMatrix<T>, FactorOptions = {})->NAME<T>

/// A = L L^H for a Hermitian positive definite A.
CARYA_FACTORIZATION(Cholesky, Method::cholesky);

/// A = L D L^H for a Hermitian A, or L D L^T for a complex symmetric one, with 1 x 1 and 2 x 2
/// pivots.
CARYA_FACTORIZATION(Ldlt, Method::ldlt);

/// A = L U for a square A.
CARYA_FACTORIZATION(Lu, Method::lu);

/// Householder QR of any A. `solve` gives a least-squares solution; for a wide A the shortest one.
/// With dependent columns it is one of many, and not in general the shortest. It is never singular.
CARYA_FACTORIZATION(Qr, Method::qr);

#undef CARYA_FACTORIZATION

}  // namespace carya
