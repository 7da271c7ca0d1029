// A sparse solve in one call.
#pragma once

#include <carya/factorization.hpp>
#include <carya/iterative.hpp>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace carya {

struct SolveOptions {
  /// As for Device::open, but "auto" takes the device that is predicted to end first.
  std::string device = "auto";
  Method method = Method::automatic;
  Ordering ordering = Ordering::automatic;
  FactorOptions factor{};
  /// For an iterative method, which starts from 0.
  Preconditioning preconditioning = Preconditioning::jacobi;
  IterationOptions iteration{};
  int restart = usual_restart;
  int threads = 0;                  ///< The most host threads; 0 is OpenMP's default.
  bool estimate_condition = false;  ///< Whether to fill Report::condition.
  /// Called as each phase starts, with "start", "analyze", "factor" or "solve".
  std::function<void(std::string_view phase)> on_phase{};
};

/// What was chosen, what it cost, and how well the answer fits.
struct Report {
  std::string device;
  Method method = Method::automatic;
  Ordering ordering = Ordering::automatic;
  Index factor_entries = 0;
  double flops = 0;
  FactorStatus status;
  Accuracy accuracy;
  Preconditioning preconditioning = Preconditioning::none;
  /// From an iterative method, for the right-hand side that took longest.
  std::optional<Convergence> convergence;
  /// Of the values, whatever the pattern declares.
  Symmetry symmetry = Symmetry::general;
  double condition = 0;  ///< See Factorization::condition.
  /// Wall times. `start` opens the device; `factor` and `solve` include allocation and transfers.
  /// For an iterative method `analyze` plans the matrix, and `factor` makes the preconditioner.
  struct Milliseconds {
    double start = 0;
    double analyze = 0;
    double factor = 0;
    double solve = 0;
  } ms;

  void describe(const Analysis& analysis) {
    method = analysis.method();
    ordering = analysis.ordering();
    factor_entries = analysis.factor_entries();
    flops = analysis.flops();
  }
};

template <class X>
struct Solution {
  X x;
  Report report;
};

/// Solves A x = b for each column of b; see Qr for a matrix that is not square. The automatic
/// method is QR for such a matrix, Cholesky if that succeeds, LDLT if A is Hermitian or symmetric,
/// else LU. An iterative method throws NotConverged if it does not converge.
template <Scalar T>
CARYA_API Solution<HostMatrix<T>> solve(const SparseMatrix<T>& a, const HostMatrix<T>& b,
                                        const SolveOptions& options = {});

/// The same for b and x in a device's memory, on that device, whatever the options name. It waits
/// for x, which may be b unless the method iterates.
template <Scalar T>
CARYA_API Report solve(const SparseMatrix<T>& a, const Input<T>& b, const Output<T>& x,
                       const SolveOptions& options = {});

/// A real matrix with complex right-hand sides: factors in real arithmetic, and solves for the real
/// and imaginary parts as columns of their own.
template <RealScalar R>
CARYA_API Solution<HostMatrix<std::complex<R>>> solve(const SparseMatrix<R>& a,
                                                      const HostMatrix<std::complex<R>>& b,
                                                      const SolveOptions& options = {});

namespace detail {

template <Scalar T, Scalar B>
Solution<std::vector<B>> solve_for_vector(const SparseMatrix<T>& a, std::span<const B> b,
                                          const SolveOptions& options) {
  auto [x, report] =
      carya::solve(a, HostMatrix<B>{std::ssize(b), 1, {b.begin(), b.end()}}, options);
  return {std::move(x.values), std::move(report)};
}

}  // namespace detail

/// For one right-hand side.
template <Scalar T>
Solution<std::vector<T>> solve(const SparseMatrix<T>& a, std::type_identity_t<std::span<const T>> b,
                               const SolveOptions& options = {}) {
  return detail::solve_for_vector(a, b, options);
}

template <RealScalar R>
Solution<std::vector<std::complex<R>>> solve(const SparseMatrix<R>& a,
                                             const std::vector<std::complex<R>>& b,
                                             const SolveOptions& options = {}) {
  return detail::solve_for_vector(a, std::span(b), options);
}

}  // namespace carya
