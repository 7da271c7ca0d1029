// carya solve
#include <cstdio>
#include <nlohmann/json.hpp>

#include "system.hpp"

namespace carya::cli {
namespace {

struct Summary {
  SparsePattern pattern;
  bool is_complex;
  Index rhs_columns;
  double read_ms;
  Report report;

  /// Cholesky has checked the values, whatever the file declared.
  [[nodiscard]] const char* symmetry() const {
    return to_string(is_complex ? Symmetry::hermitian : Symmetry::symmetric);
  }
};

void print_json(const Summary& summary) {
  const Report& report = summary.report;
  const nlohmann::ordered_json object{{"device", report.device},
                                      {"method", to_string(report.method)},
                                      {"ordering", to_string(report.ordering)},
                                      {"rows", summary.pattern.rows()},
                                      {"cols", summary.pattern.columns()},
                                      {"nnz", summary.pattern.entries()},
                                      {"field", summary.is_complex ? "complex" : "real"},
                                      {"symmetry", summary.symmetry()},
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
  std::puts(object.dump().c_str());
}

void print_text(const Summary& summary) {
  const Report& report = summary.report;
  const Accuracy& accuracy = report.accuracy;
  std::printf("matrix    %ld x %ld, %ld entries, %s %s\n", summary.pattern.rows(),
              summary.pattern.columns(), summary.pattern.entries(),
              summary.is_complex ? "complex" : "real", summary.symmetry());
  std::printf("solver    %s on %s, ordering %s, %ld entries in the factor\n",
              to_string(report.method), report.device.c_str(), to_string(report.ordering),
              report.factor_entries);
  std::printf("time, ms  read %.2f, start %.2f, analyze %.2f, factor %.2f, solve %.2f\n",
              summary.read_ms, report.ms.start, report.ms.analyze, report.ms.factor,
              report.ms.solve);
  std::printf("norms     |b-Ax| = %.3e, |A| = %.6g, |x| = %.6g, |b| = %.6g\n",
              accuracy.residual_norm, accuracy.matrix_norm, accuracy.solution_norm,
              accuracy.rhs_norm);
  std::printf("backward error %.3e, refinement steps %d", accuracy.backward_error,
              accuracy.refinements);
  if (summary.rhs_columns > 1)
    std::printf(" (the worst of %ld right-hand sides)", summary.rhs_columns);
  std::puts("");
}

}  // namespace

int run_solve(const SolveArguments& arguments) {
  Progress progress;
  SolveOptions options = arguments.options;
  options.on_phase = [&](std::string_view phase) { progress.show(phase); };
  return with_system(arguments, progress, [&]<Scalar A, Scalar B>(const System<A, B>& system) {
    const auto [x, report] = solve(system.a, system.b, options);
    progress.show("write");
    if (!arguments.output.empty()) write_matrix_market(arguments.output, x);
    progress.finish();
    const Summary summary{system.a.pattern(), ComplexScalar<A>, x.columns, system.read_ms, report};
    arguments.json ? print_json(summary) : print_text(summary);
    return exit_solved;
  });
}

}  // namespace carya::cli
