// Times one library's direct solver by phase, checks its answer, and prints a JSON line for each
// workload.
#include <malloc.h>
#include <sys/time.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <fstream>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <print>

#include "contender.hpp"
#include "errors.hpp"
#include "timing.hpp"
#include "workloads.hpp"

namespace carya::bench {
namespace {

struct Settings {
  std::string device = "cpu";
  std::string type = "d";
  int rhs = 1;
  bool by_qr = false;
  bool is_transposed = false;
  Ordering ordering = Ordering::automatic;
  bool measures_memory = false;
  int variant = 0;
  double give_up_ms = 0;
};

/// For a complex type, each row and column also turns by a phase, which keeps the singular values.
template <Scalar T>
SparseMatrix<T> converted(const SparseMatrix<double>& a, bool upper_only, bool transposes = false) {
  conformance::Triplets<T> result{a.rows(), a.columns()};
  for (Index i = 0; i < a.rows() && upper_only; ++i) result.add(i, i, T{});
  conformance::for_entries(a, [&](Index i, Index j, double value) {
    T entry = static_cast<Real<T>>(value);
    if constexpr (ComplexScalar<T>)
      entry *= static_cast<T>(std::polar(1.0, static_cast<double>(i - j)));
    if (transposes) std::swap(i, j);
    if (j >= i || !upper_only) result.add(i, j, entry);
  });
  return result.matrix();
}

/// The first right-hand side is all ones, unless the problem is one of least squares.
template <Scalar T>
Problem problem_of(const SparseMatrix<double>& a, Method method, int rhs) {
  const bool is_upper = method == Method::cholesky || method == Method::ldlt;
  const SparseMatrix<T> sorted = converted<T>(a, is_upper);
  const auto start = sorted.pattern().row_start();
  const auto index = sorted.pattern().column();
  std::vector<T> b = conformance::Random(2).values<T>(a.rows() * rhs);
  if (a.rows() == a.columns()) std::fill_n(b.begin(), a.rows(), T{1});
  return {method,
          is_upper,
          sizeof(Real<T>) == sizeof(float),
          ComplexScalar<T>,
          static_cast<int>(a.rows()),
          static_cast<int>(a.columns()),
          rhs,
          {start.begin(), start.end()},
          {index.begin(), index.end()},
          bytes_of(sorted.csr_values()),
          bytes_of(b)};
}

/// A figure of /proc/self/status, such as "VmRSS:".
double megabytes(const std::string& name) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != name;) {
  }
  double kilobytes = 0;
  status >> kilobytes;
  return kilobytes * 1024 / 1e6;
}

/// Gives free memory back, and starts the peak anew. Returns what is in use.
double restart_peak() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;
  return megabytes("VmRSS:");
}

/// SIGALRM ends the process after that time; 0 calls it off.
void set_alarm(double ms) {
  const auto microseconds = static_cast<long>(1e3 * ms);
  const itimerval timer{{}, {microseconds / 1000000, microseconds % 1000000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

nlohmann::ordered_json time_phases(Contender* contender, const Settings& settings) {
  const auto factor = [&] { contender->factor(); };
  const auto solve = [&] { contender->solve(); };
  const auto repeated = [&](const auto& phase) {
    return contender->is_one_call() ? 0 : measure::median_seconds(phase, 3, 0.015);
  };
  const double held = settings.measures_memory ? restart_peak() : 0;
  set_alarm(settings.give_up_ms);
  const double analyse_time = measure::seconds([&] { contender->analyse(); });
  const double factor_time = measure::seconds(factor);
  const double first_time = analyse_time + factor_time + measure::seconds(solve);
  set_alarm(0);
  const double refactor_time = repeated(factor);
  const double solve_time = repeated(solve);
  // A solve may have more to check after new values.
  const double cycle_time = repeated([&] {
    factor();
    solve();
  });
  return {{"contender", contender->name()},
          {"remark", contender->remark()},
          {"factor_nnz", contender->factor_entries()},
          {"analyse", 1e3 * analyse_time},
          {"factor", 1e3 * factor_time},
          {"first", 1e3 * first_time},
          {"refactor", 1e3 * refactor_time},
          {"solve", 1e3 * solve_time},
          {"refactor + solve", 1e3 * cycle_time},
          {"peak_mb", settings.measures_memory ? megabytes("VmHWM:") - held : 0}};
}

/// Null if the library has no such variant for the workload.
template <Scalar T>
nlohmann::ordered_json run(const Device& device, const std::string& name,
                           const Settings& settings) {
  const Workload workload = make_workload(name);
  Problem problem =
      problem_of<T>(workload.a, settings.by_qr ? Method::qr : workload.method, settings.rhs);
  problem.ordering = settings.ordering;
  problem.is_transposed = settings.is_transposed && problem.method == Method::lu;
  const auto contender = make_contender(device, problem, settings.variant);
  if (!contender) return nullptr;
  nlohmann::ordered_json line = time_phases(contender.get(), settings);
  const conformance::Errors errors =
      conformance::errors_of(converted<T>(workload.a, false, problem.is_transposed),
                             items_of<T>(contender->solution()), items_of<T>(problem.b));
  line["error"] =
      problem.rows == problem.n ? errors.by_row : std::min(errors.by_row, errors.least_squares);
  line["epsilon"] = std::numeric_limits<Real<T>>::epsilon();
  line["input_mb"] =
      static_cast<double>(problem.values.size() +
                          sizeof(int) * (problem.index.size() + problem.start.size())) /
      1e6;
  line["workload"] = name;
  return line;
}

nlohmann::ordered_json run(const Device& device, const std::string& name,
                           const Settings& settings) {
  return with_scalar(settings.type == "s" || settings.type == "c",
                     settings.type == "c" || settings.type == "z",
                     [&]<class T>() { return run<T>(device, name, settings); });
}

}  // namespace
}  // namespace carya::bench

int main(int argc, char** argv) try {
  carya::bench::Settings settings;
  std::vector<std::string> workloads;
  CLI::App app("Times a sparse direct solver by phase. bench/run.py runs it beside its peers.");
  app.add_option("--device", settings.device);
  app.add_option("--type", settings.type, "The scalar type")
      ->check(CLI::IsMember({"s", "d", "c", "z"}));
  app.add_option("--rhs", settings.rhs, "How many right-hand sides")->check(CLI::PositiveNumber);
  app.add_flag("--qr", settings.by_qr, "Solve by QR, whatever the matrix");
  app.add_flag("--transposed", settings.is_transposed, "Solve with the transpose, after an LU");
  std::map<std::string, carya::Ordering> orderings;
  using enum carya::Ordering;
  for (const auto ordering : {none, rcm, amd, nd, metis}) orderings[to_string(ordering)] = ordering;
  app.add_option("--ordering", settings.ordering)->transform(CLI::CheckedTransformer(orderings));
  app.add_flag("--memory", settings.measures_memory, "Measure the peak of the host's memory");
  app.add_option("--variant", settings.variant, "Which of the library's orderings to use");
  app.add_option("--give-up-ms", settings.give_up_ms,
                 "End the process if a first solution takes longer");
  app.add_option("workloads", workloads, "KIND:N or a file")->required();
  CLI11_PARSE(app, argc, argv);
  const auto device = carya::Device::open(settings.device);
  // These load the library's code and start its threads.
  carya::bench::Settings patient = settings;
  patient.give_up_ms = 0;
  for (const char* small : {"lap3d:12", "flow3d:12", "kkt:30"})
    carya::bench::run(device, small, patient);
  for (const std::string& workload : workloads) {
    const nlohmann::ordered_json line = carya::bench::run(device, workload, settings);
    if (!line.is_null()) std::println("{}", line.dump());
    std::fflush(stdout);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
