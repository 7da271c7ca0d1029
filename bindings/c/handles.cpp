#include "handles.hpp"

namespace carya::c {

static_assert(static_cast<int>(Ordering::given) == CARYA_GIVEN_ORDERING &&
              static_cast<int>(Outcome::plan_exceeded) == CARYA_PLAN_EXCEEDED &&
              static_cast<int>(Termination::not_finite) == CARYA_NOT_FINITE);

Method method_of(const carya_options& options) {
  return chosen(options.method, Method::minres, "method");
}

Ordering ordering_of(const carya_options& options) {
  return chosen(options.ordering, Ordering::given, "ordering");
}

Preconditioning preconditioning_of(carya_preconditioning code) {
  constexpr std::array kinds{Preconditioning::jacobi, Preconditioning::ilu0, Preconditioning::ic0,
                             Preconditioning::none};
  return kinds.at(chosen(code, CARYA_NO_PRECONDITIONING, "preconditioning"));
}

FactorOptions factor_options(const carya_options& options, Index rows) {
  FactorOptions result{.fixed_plan = options.fixed_plan != 0};
  if (options.has_singular_tolerance != 0) result.singular_tolerance = options.singular_tolerance;
  if (options.has_refinements != 0) result.refinements = options.refinements;
  if (options.regularization != nullptr)
    result.regularization.assign(options.regularization, options.regularization + rows);
  return result;
}

IterationOptions iteration_options(const carya_options& options) {
  IterationOptions result{.has_guess = options.has_guess != 0, .lag = options.lag};
  if (options.tolerance != 0) result.tolerance = options.tolerance;
  if (options.max_iterations != 0) result.max_iterations = options.max_iterations;
  if (options.on_iteration != nullptr) {
    result.on_iteration = [&options](Index iteration, double residual) {
      return options.on_iteration(options.context, iteration, residual) == 0;
    };
  }
  return result;
}

void write_report(const Report& from, carya_report* to) {
  if (to == nullptr) return;
  const Inertia inertia = from.status.inertia.value_or(Inertia{});
  const Convergence convergence = from.convergence.value_or(Convergence{});
  *to = {.device = "",
         .method = static_cast<carya_method>(from.method),
         .ordering = static_cast<carya_ordering>(from.ordering),
         .outcome = static_cast<carya_outcome>(from.status.outcome),
         .termination = static_cast<carya_termination>(convergence.termination),
         .factor_entries = from.factor_entries,
         .rank = from.status.rank,
         .row = from.status.row,
         .positive = inertia.positive,
         .negative = inertia.negative,
         .zero = inertia.zero,
         .replans = from.status.replans,
         .refinements = from.accuracy.refinements,
         .iterations = convergence.iterations,
         .flops = from.flops,
         .smallest_pivot = from.status.smallest_pivot,
         .backward_error = from.accuracy.backward_error,
         .least_squares_error = from.accuracy.least_squares_error.value_or(0),
         .residual = convergence.residual,
         .analyze_ms = from.ms.analyze,
         .factor_ms = from.ms.factor,
         .solve_ms = from.ms.solve};
  copy_text(from.device, to->device);
}

void write_report(carya_report* to, const std::function<Report()>& work) {
  try {
    write_report(work(), to);
  } catch (const NotConverged& error) {
    Report reached;
    reached.convergence = error.convergence();
    write_report(reached, to);
    throw;
  }
}

}  // namespace carya::c
