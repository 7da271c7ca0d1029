// carya solve
#include <nlohmann/json.hpp>
#include <print>

#include "output.hpp"
#include "system.hpp"

namespace carya::cli {
namespace {

struct Summary {
  SparsePattern pattern;
  bool is_complex;
  Index rhs_columns;
  double read_ms;
  Report report;
};

void print_json(const Summary& summary) {
  const Report& report = summary.report;
  nlohmann::ordered_json object{{"device", report.device},
                                {"method", to_string(report.method)},
                                {"ordering", to_string(report.ordering)},
                                {"rows", summary.pattern.rows()},
                                {"cols", summary.pattern.columns()},
                                {"nnz", summary.pattern.entries()},
                                {"field", summary.is_complex ? "complex" : "real"},
                                {"symmetry", to_string(report.symmetry)},
                                {"rhs_cols", summary.rhs_columns},
                                {"factor_nnz", report.factor_entries},
                                {"flops", report.flops},
                                {"residual_norm", report.accuracy.residual_norm},
                                {"matrix_norm", report.accuracy.matrix_norm},
                                {"solution_norm", report.accuracy.solution_norm},
                                {"rhs_norm", report.accuracy.rhs_norm},
                                {"backward_error", report.accuracy.backward_error},
                                {"refinements", report.accuracy.refinements},
                                {"ms",
                                 {{"read", summary.read_ms},
                                  {"start", report.ms.start},
                                  {"analyze", report.ms.analyze},
                                  {"factor", report.ms.factor},
                                  {"solve", report.ms.solve}}}};
  if (const auto& convergence = report.convergence) {
    object["precond"] = to_string(report.preconditioning);
    object["iterations"] = convergence->iterations;
    object["relative_residual"] = convergence->residual;
  } else {
    object["rank"] = report.status.rank;
    object["replans"] = report.status.replans;
  }
  if (const auto& inertia = report.status.inertia) {
    object["inertia"] = {
        {"positive", inertia->positive}, {"negative", inertia->negative}, {"zero", inertia->zero}};
  }
  if (const auto& error = report.accuracy.least_squares_error)
    object["least_squares_error"] = *error;
  std::println("{}", object.dump());
}

void print_text(const Summary& summary) {
  const Report& report = summary.report;
  const Accuracy& accuracy = report.accuracy;
  std::println("matrix    {} x {}, {} entries, {} {}", summary.pattern.rows(),
               summary.pattern.columns(), summary.pattern.entries(),
               summary.is_complex ? "complex" : "real", to_string(report.symmetry));
  std::print("solver    {} on {}, ", to_string(report.method), report.device);
  if (const auto& convergence = report.convergence) {
    std::println("preconditioner {}, {} iterations to |b-Ax|/|b| = {:.3e} in the 2-norm",
                 to_string(report.preconditioning), convergence->iterations, convergence->residual);
  } else {
    std::println("ordering {}, {} entries in the factor", to_string(report.ordering),
                 report.factor_entries);
  }
  if (report.method == Method::qr) std::println("rank      {}", report.status.rank);
  if (const auto& inertia = report.status.inertia; inertia && report.method == Method::ldlt) {
    std::println("inertia   {} positive, {} negative, {} zero", inertia->positive,
                 inertia->negative, inertia->zero);
  }
  std::println("time, ms  read {:.2f}, start {:.2f}, analyze {:.2f}, factor {:.2f}, solve {:.2f}",
               summary.read_ms, report.ms.start, report.ms.analyze, report.ms.factor,
               report.ms.solve);
  std::println("norms     |b-Ax| = {:.3e}, |A| = {:.6g}, |x| = {:.6g}, |b| = {:.6g}",
               accuracy.residual_norm, accuracy.matrix_norm, accuracy.solution_norm,
               accuracy.rhs_norm);
  std::print("backward error {:.3e}", accuracy.backward_error);
  if (accuracy.least_squares_error)
    std::print(", least-squares error {:.3e}", *accuracy.least_squares_error);
  if (!report.convergence) std::print(", refinement steps {}", accuracy.refinements);
  if (summary.rhs_columns > 1)
    std::print(" (the worst of {} right-hand sides)", summary.rhs_columns);
  std::println();
}

}  // namespace

int run_solve(const SolveArguments& arguments) {
  Progress progress;
  const SolveOptions options = shown(arguments.options, progress);
  return with_system(arguments, progress, [&]<Scalar A, Scalar B>(const System<A, B>& system) {
    const auto [x, report] = solve(system.a, system.b, options);
    progress.show("write");
    if (!arguments.output.empty()) write_output(arguments.output, x);
    progress.finish();
    const Summary summary{system.a.pattern(), ComplexScalar<A>, x.columns, system.read_ms, report};
    arguments.json ? print_json(summary) : print_text(summary);
    return exit_solved;
  });
}

}  // namespace carya::cli
