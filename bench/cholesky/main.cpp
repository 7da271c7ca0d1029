// Times one library's Cholesky by phase, checks its answer, and prints a JSON line for each
// workload.
#include <CLI/CLI.hpp>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "contender.hpp"
#include "problems.hpp"
#include "timing.hpp"
#include "workloads.hpp"

namespace carya::bench {
namespace {

Problem upper_triangle(const SparseMatrix<double>& a) {
  const std::vector<double> values = a.csr_values();
  Problem problem;
  problem.n = static_cast<int>(a.rows());
  problem.b.assign(problem.n, 1);
  for (int i = 0, e = 0; i < problem.n; ++i) {
    for (; e < a.pattern().row_start()[i + 1]; ++e) {
      if (a.pattern().column()[e] < i) continue;
      problem.index.push_back(a.pattern().column()[e]);
      problem.values.push_back(values[e]);
    }
    problem.start.push_back(static_cast<int>(problem.index.size()));
  }
  return problem;
}

nlohmann::ordered_json measure(const Device& device, const std::string& workload) {
  const SparseMatrix<double> a = make_workload(workload);
  const Problem problem = upper_triangle(a);
  const std::unique_ptr<Contender> contender = make_contender(device, problem);
  const auto factor = [&] { contender->factor(); };
  const auto solve = [&] { contender->solve(); };
  const auto repeated = [&](const auto& phase) {
    return contender->is_one_call() ? 0 : median_seconds(phase, 3, 0.2);
  };
  const double analyse_time = seconds([&] { contender->analyse(); });
  const double factor_time = seconds(factor);
  const double first_time = analyse_time + factor_time + seconds(solve);
  const double refactor_time = repeated(factor);
  const double solve_time = repeated(solve);
  return {{"contender", contender->name()},
          {"workload", workload},
          {"rows", problem.n},
          {"factor_nnz", contender->factor_entries()},
          {"analyse", 1e3 * analyse_time},
          {"factor", 1e3 * factor_time},
          {"first", 1e3 * first_time},
          {"refactor", 1e3 * refactor_time},
          {"solve", 1e3 * solve_time},
          {"error", conformance::backward_error(a, contender->solution(), problem.b)}};
}

}  // namespace
}  // namespace carya::bench

int main(int argc, char** argv) try {
  std::string device_id = "cpu";
  std::vector<std::string> workloads;
  CLI::App app("Times sparse Cholesky by phase. bench/run.py runs it beside its peers.");
  app.add_option("--device", device_id);
  app.add_option("workloads", workloads, "mesh:N, lap2d:N, lap3d:N, tets:N or a file")->required();
  CLI11_PARSE(app, argc, argv);
  const auto device = carya::Device::open(device_id);
  carya::bench::measure(device, "lap3d:16");  // Loads the library's code and starts its threads.
  for (const std::string& workload : workloads) {
    std::puts(carya::bench::measure(device, workload).dump().c_str());
    std::fflush(stdout);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
