// Sparse factorizations that live on a device and can be reused.
#pragma once

#include <carya/analysis.hpp>
#include <carya/dense.hpp>
#include <carya/sparse.hpp>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace carya {

enum class Method : std::uint8_t { automatic, cholesky };

/// The name on the command line.
CARYA_API const char* to_string(Method method);

/// How well a solution fits, in infinity norms, for the right-hand side that fits worst.
struct Accuracy {
  double residual_norm = 0;   ///< |b - Ax|
  double matrix_norm = 0;     ///< |A|
  double solution_norm = 0;   ///< |x|
  double rhs_norm = 0;        ///< |b|
  double backward_error = 0;  ///< |b - Ax| / (|A| |x| + |b|)
  int refinements = 0;        ///< The most steps of iterative refinement that any column took.
};

namespace detail {
template <Scalar T>
class Driver;
}

/// What all factorizations can do. One thread at a time may use an object.
template <Scalar T>
class CARYA_API Factorization {
 public:
  Factorization(Factorization&&) noexcept;
  Factorization& operator=(Factorization&&) noexcept;
  ~Factorization();

  [[nodiscard]] const Device& device() const;
  [[nodiscard]] const Analysis& analysis() const;

  /// Factors new values, listed in the pattern's original order, on the host or on the device.
  /// After a failure only another `refactor` is allowed.
  void refactor(std::span<const T> values);
  void refactor(const Input<T>& values);
  /// The same, after checking that `a` has the same pattern in the same order.
  void refactor(const SparseMatrix<T>& a);

  /// Solves A x = b for each column, checks the backward error and refines as needed, so it waits
  /// for the device. x may be b. Throws NumericalError rather than return a wrong x.
  Accuracy solve(const Input<T>& b, const Output<T>& x);
  /// The same for host arrays, which hold whole columns one after another.
  Accuracy solve(std::span<const T> b, std::span<T> x);

  /// The bare triangular solves: linear in b, unchecked, and queued without waiting.
  void apply(const Input<T>& b, const Output<T>& x);

  /// An estimate, from below, of the 1-norm condition number of A after equilibration.
  [[nodiscard]] double condition();

 protected:
  Factorization(Method method, const Device& device, const Analysis& analysis);

 private:
  [[nodiscard]] detail::Driver<T>& driver() const;

  std::unique_ptr<detail::Driver<T>> driver_;
};

/// A = L L^H for a Hermitian positive definite A. Factoring throws InvalidArgument if A is not
/// Hermitian or not finite, and NotPositiveDefinite or SingularMatrix if it is that.
template <Scalar T>
class Cholesky : public Factorization<T> {
 public:
  /// Analyses and factors.
  Cholesky(const Device& device, const SparseMatrix<T>& a, const AnalysisOptions& options = {})
      : Cholesky(device, Analysis(a.pattern(), options), a) {}

  /// Factors with an existing analysis.
  Cholesky(const Device& device, const Analysis& analysis, const SparseMatrix<T>& a)
      : Cholesky(device, analysis) {
    this->refactor(a);
  }

  /// Reserves the memory; `refactor` then gives the first values.
  Cholesky(const Device& device, const Analysis& analysis)
      : Factorization<T>(Method::cholesky, device, analysis) {}
};

}  // namespace carya
