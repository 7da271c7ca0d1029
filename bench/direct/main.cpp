// Times one library's direct solver by phase, checks its answer, and prints a JSON line for each
// workload.
#include <sys/time.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "contender.hpp"
#include "errors.hpp"
#include "timing.hpp"
#include "workloads.hpp"

namespace carya::bench {
namespace {

Problem problem_of(const SparseMatrix<double>& a, Method method) {
  const bool is_upper = method == Method::cholesky || method == Method::ldlt;
  conformance::Triplets<double> kept{a.rows(), a.columns()};
  for (Index i = 0; i < a.rows(); ++i) kept.add(i, i, 0);
  conformance::for_entries(a, [&](Index i, Index j, double value) {
    if (j >= i || !is_upper) kept.add(i, j, value);
  });
  const SparseMatrix<double> sorted = kept.matrix();
  const auto start = sorted.pattern().row_start();
  const auto index = sorted.pattern().column();
  return {method,
          is_upper,
          static_cast<int>(a.rows()),
          {start.begin(), start.end()},
          {index.begin(), index.end()},
          sorted.csr_values(),
          std::vector(a.rows(), 1.0)};
}

/// SIGALRM ends the process after that time; 0 calls it off.
void set_alarm(double ms) {
  const auto microseconds = static_cast<long>(1e3 * ms);
  const itimerval timer{{}, {microseconds / 1000000, microseconds % 1000000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

nlohmann::ordered_json measure(Contender* contender, const SparseMatrix<double>& a,
                               const Problem& problem, double give_up_ms) {
  const auto factor = [&] { contender->factor(); };
  const auto solve = [&] { contender->solve(); };
  const auto repeated = [&](const auto& phase) {
    return contender->is_one_call() ? 0 : median_seconds(phase, 3, 0.2);
  };
  set_alarm(give_up_ms);
  const double analyse_time = seconds([&] { contender->analyse(); });
  const double factor_time = seconds(factor);
  const double first_time = analyse_time + factor_time + seconds(solve);
  set_alarm(0);
  const double refactor_time = repeated(factor);
  const double solve_time = repeated(solve);
  return {{"contender", contender->name()},
          {"remark", contender->remark()},
          {"rows", problem.n},
          {"factor_nnz", contender->factor_entries()},
          {"analyse", 1e3 * analyse_time},
          {"factor", 1e3 * factor_time},
          {"first", 1e3 * first_time},
          {"refactor", 1e3 * refactor_time},
          {"solve", 1e3 * solve_time},
          {"error", conformance::backward_error(a, contender->solution(), problem.b)}};
}

/// Null if the library has no such variant for the workload's method.
nlohmann::ordered_json run(const Device& device, const std::string& name, Method method,
                           int variant, double give_up_ms) {
  const Workload workload = make_workload(name);
  const Problem problem =
      problem_of(workload.a, method == Method::automatic ? workload.method : method);
  const auto contender = make_contender(device, problem, variant);
  if (!contender) return nullptr;
  nlohmann::ordered_json line = measure(contender.get(), workload.a, problem, give_up_ms);
  line["workload"] = name;
  return line;
}

}  // namespace
}  // namespace carya::bench

int main(int argc, char** argv) try {
  std::string device_id = "cpu";
  std::vector<std::string> workloads;
  bool by_qr = false;
  int variant = 0;
  double give_up_ms = 0;
  CLI::App app("Times a sparse direct solver by phase. bench/run.py runs it beside its peers.");
  app.add_option("--device", device_id);
  app.add_flag("--qr", by_qr, "Solve by QR, whatever the matrix");
  app.add_option("--variant", variant, "Which of the library's orderings to use");
  app.add_option("--give-up-ms", give_up_ms, "End the process if a first solution takes longer");
  app.add_option("workloads", workloads, "KIND:N or a file")->required();
  CLI11_PARSE(app, argc, argv);
  const auto device = carya::Device::open(device_id);
  const carya::Method method = by_qr ? carya::Method::qr : carya::Method::automatic;
  // These load the library's code and start its threads.
  for (const char* small : {"lap3d:12", "flow3d:12", "kkt:30"})
    carya::bench::run(device, small, method, variant, 0);
  for (const std::string& workload : workloads) {
    const nlohmann::ordered_json line =
        carya::bench::run(device, workload, method, variant, give_up_ms);
    if (!line.is_null()) std::puts(line.dump().c_str());
    std::fflush(stdout);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
