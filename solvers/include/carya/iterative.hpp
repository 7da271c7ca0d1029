// Krylov solvers, whose vectors and scalars stay on the device.
#pragma once

#include <carya/error.hpp>
#include <carya/operator.hpp>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace carya {

/// The iterations after which GMRES restarts.
constexpr int usual_restart = 30;

struct IterationOptions {
  /// On |b - Ax| / |b| in the 2-norm. The default is 1e-10, or 1e-5 in single precision.
  std::optional<double> tolerance{};
  Index max_iterations = 10000;
  /// Whether to start from x, and not from 0.
  bool has_guess = false;
  /// Called after each iteration, from 1, with its estimate of |b - Ax| / |b|. False stops the run.
  std::function<bool(Index iteration, double residual)> on_iteration{};
  /// How many iterations an accelerator may be ahead of `on_iteration`, and so of a stop.
  int lag = 0;
};

enum class Termination : std::uint8_t {
  converged,  ///< The true residual meets the tolerance.
  iteration_limit,
  stopped,     ///< By `on_iteration`.
  stagnation,  ///< Restarts fail to lessen the true residual.
  breakdown,   ///< The method met a zero divisor, or a matrix that is not definite as it needs.
  not_finite,  ///< NaN or Inf was given or arose.
};

CARYA_API const char* to_string(Termination termination);

/// After the last three terminations x is the best that was checked, and otherwise the latest.
struct Convergence {
  Termination termination = Termination::converged;
  Index iterations = 0;
  double residual = 0;  ///< The true |b - Ax| / |b| of x.
  /// The same before the first iteration and after each. The first and the last are true residuals,
  /// as are those at restarts; the others are the method's estimates.
  std::vector<double> history{};
};

class CARYA_API NotConverged : public NumericalError {
 public:
  NotConverged(const std::string& message, Convergence convergence)
      : NumericalError(message),
        convergence_(std::make_shared<Convergence>(std::move(convergence))) {}

  [[nodiscard]] const Convergence& convergence() const { return *convergence_; }

 private:
  std::shared_ptr<const Convergence> convergence_;
};

namespace detail {
template <Scalar T>
class Restarts;
}

/// A method with its operators and its workspace. One thread at a time may use an object.
template <Scalar T>
class CARYA_API IterativeSolver {
 public:
  /// The preconditioner stands for the inverse of A. GMRES restarts after `restart` iterations.
  IterativeSolver(Method method, const Operator<T>& a,
                  const std::optional<Operator<T>>& preconditioner = {},
                  int restart = usual_restart);
  IterativeSolver(IterativeSolver&&) noexcept;
  IterativeSolver& operator=(IterativeSolver&&) noexcept;
  ~IterativeSolver();

  /// Solves A x = b for one vector, and waits for it. Throws NotConverged unless it converges or
  /// `on_iteration` stops it. x must not overlap b.
  Convergence solve(const Input<T>& b, const Output<T>& x, const IterationOptions& options = {});
  Convergence solve(std::span<const T> b, std::span<T> x, const IterationOptions& options = {});

  /// Reports every termination in place of throwing.
  [[nodiscard]] Convergence try_solve(const Input<T>& b, const Output<T>& x,
                                      const IterationOptions& options = {});
  [[nodiscard]] Convergence try_solve(std::span<const T> b, std::span<T> x,
                                      const IterationOptions& options = {});

 private:
  [[nodiscard]] detail::Restarts<T>& restarts() const;

  std::unique_ptr<detail::Restarts<T>> restarts_;
};

template <Scalar T, class... Rest>
IterativeSolver(Method, CsrMatrix<T>, Rest&&...) -> IterativeSolver<T>;
template <Scalar T, class... Rest>
IterativeSolver(Method, Operator<T>, Rest&&...) -> IterativeSolver<T>;
template <class Entry, class... Rest>
IterativeSolver(Method, Triangle<Entry>, Rest&&...) -> IterativeSolver<std::remove_const_t<Entry>>;

}  // namespace carya
