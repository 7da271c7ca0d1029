// The loop around a method's runs, which alone knows the true residual, and so decides the outcome.
#pragma once

#include <carya/iterative.hpp>

#include "krylov/steps.hpp"

namespace carya::detail {

template <Scalar T>
class Restarts {
 public:
  Restarts(Method method, const Operator<T>& a, const std::optional<Operator<T>>& m, int restart);

  [[nodiscard]] Method method() const { return name_; }
  [[nodiscard]] const Device& device() const { return a_.device; }

  [[nodiscard]] const LinearMap& matrix() const { return a_; }

  Convergence solve(const View<const T>& b, const View<T>& x, const IterationOptions& options);

 private:
  /// Why a run ended: by its gate, or else by the caller or a limit.
  struct Ending {
    Stop stop;
    bool is_stopped;
  };

  struct Norms {
    double residual, b;
  };

  [[nodiscard]] View<T> view(Column column) const;
  /// Over all processes.
  [[nodiscard]] double norm_of(const View<const T>& v) const;
  [[nodiscard]] bool in_any_process(bool holds) const;
  /// Makes r the residual of the run's x, and returns its norm.
  double true_residual(const View<const T>& b);
  /// `scale` turns the run's residuals into relative ones.
  Ending iterate(double scale, const IterationOptions& options, Convergence& result);
  /// Leaves in x the best of the runs' results, or the last if the caller or the limit ends them.
  Termination run_until_done(const View<const T>& b, const View<T>& x,
                             const IterationOptions& options, Norms start, Convergence& result);
  [[nodiscard]] Index steps_ahead(Index iterations, const IterationOptions& options) const;

  Method name_;
  LinearMap a_, m_;
  LinearMap::Queueing queueing_;
  Run run_;
  std::unique_ptr<KrylovMethod> method_;
  Steps steps_;
};

template <Scalar T>
double tolerance_of(const IterationOptions& options) {
  return options.tolerance.value_or(std::same_as<Real<T>, float> ? 1e-5 : 1e-10);
}

}  // namespace carya::detail
