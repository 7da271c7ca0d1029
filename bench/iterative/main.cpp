// Times one library's iterative solvers or its SpMV, and prints a line of JSON for each case.
#include <CLI/CLI.hpp>
#include <iostream>
#include <nlohmann/json.hpp>
#include <print>

#include "contender.hpp"
#include "errors.hpp"
#include "timing.hpp"
#include "workloads.hpp"

namespace carya::bench {
namespace {

using Line = nlohmann::ordered_json;

constexpr double tolerance = 1e-8;

template <class Choice>
Choice named(const std::string& name, Choice last) {
  for (int c = 0; c <= static_cast<int>(last); ++c) {
    if (name == to_string(static_cast<Choice>(c))) return static_cast<Choice>(c);
  }
  throw std::runtime_error("'" + name + "' is no method or preconditioner");
}

/// One workload, with the library that holds it.
class Bench {
 public:
  Bench(const Device& device, const std::string& name)
      : a_(make_matrix(name)),
        system_{a_.pattern(), a_.csr_values(), conformance::Random(2).values<double>(a_.rows())},
        contender_(make_contender(device, system_)) {}

  [[nodiscard]] const Contender& contender() const { return *contender_; }

  Line time_product(bool transposed) {
    contender_->clear_set_up();
    contender_->set_up({Method::cg, Preconditioning::none, tolerance, 0, false});
    contender_->multiply(transposed, 2);
    const int times = std::clamp(20'000'000 / (system_.entries() + 1), 5, 200);
    const double seconds =
        measure::median_seconds([&] { contender_->multiply(transposed, times); }, 7, 0);
    const double error = conformance::relative_residual(
        transposed ? conformance::transposed(a_, false) : a_, system_.b, contender_->x());
    return {{"us", 1e6 * seconds / times}, {"error", error}};
  }

  /// A peer whose own estimate is too kind runs again with a lower tolerance. The error is 0 if the
  /// true residual meets the tolerance.
  Line time_solve(Task task) {
    double residual = 0;
    std::vector<Timing> timings;
    for (int tries = task.is_for_count ? 1 : 4; tries > 0; --tries, task.tolerance /= 4) {
      timings = {time_once(task)};
      residual = conformance::relative_residual(a_, contender_->x(), system_.b);
      if (residual <= tolerance * 1.01 || !(residual < tolerance * 1e3)) break;
    }
    const int repeats = system_.entries() < 1'000'000 ? 5 : (system_.entries() < 5'000'000 ? 3 : 1);
    while (!task.is_for_count && std::ssize(timings) < repeats) timings.push_back(time_once(task));
    std::ranges::sort(timings, {}, [](const Timing& t) { return t.set_up + t.solve; });
    const Timing& median = timings[timings.size() / 2];
    return {{"iterations", median.iterations},
            {"set-up", 1e3 * median.set_up},
            {"total", 1e3 * (median.set_up + median.solve)},
            {"error", residual <= tolerance * 1.01 ? 0 : residual}};
  }

 private:
  struct Timing {
    double set_up = 0;
    double solve = 0;
    int iterations = 0;
  };

  Timing time_once(const Task& task) {
    contender_->clear_set_up();
    Timing timing;
    timing.set_up = measure::seconds([&] { contender_->set_up(task); });
    timing.solve = measure::seconds([&] { timing.iterations = contender_->solve(task); });
    return timing;
  }

  SparseMatrix<double> a_;
  System system_;
  std::unique_ptr<Contender> contender_;
};

Line run(Bench& bench, const std::string& method, const std::string& variant, bool is_for_count) {
  if (method == "spmv") return bench.time_product(variant == "transposed");
  try {
    return bench.time_solve({named(method, Method::minres), named(variant, Preconditioning::ic0),
                             tolerance, 10000, is_for_count});
  } catch (const PivotError&) {
    return {{"iterations", 0}, {"set-up", 0}, {"total", 0}, {"error", 1}};
  }
}

}  // namespace
}  // namespace carya::bench

int main(int argc, char** argv) try {
  using namespace carya::bench;
  std::string id = "cpu";
  bool is_for_count = false;
  std::vector<std::string> cases;
  CLI::App app("Times iterative solvers or SpMV. bench/run.py runs it beside its peers.");
  app.add_option("--device", id);
  app.add_flag("--count", is_for_count, "Count the iterations, whatever that costs");
  app.add_option("cases", cases, "WORKLOAD,METHOD,PRECONDITIONER or WORKLOAD,spmv,plain|transposed")
      ->required();
  CLI11_PARSE(app, argc, argv);
  const auto device = carya::Device::open(id);
  // These load the library's code and start its threads.
  std::optional<Bench> bench(std::in_place, device, "lap3d:20");
  for (const char* method : {"cg", "bicgstab", "gmres", "minres"}) {
    for (const char* variant : {"jacobi", "ic0"}) run(*bench, method, variant, true);
  }
  std::string held;
  for (const std::string& text : cases) {
    const std::vector<std::string> parts = CLI::detail::split(text, ',');
    if (held != parts.at(0)) bench.emplace(device, held = parts[0]);
    Line line = run(*bench, parts.at(1), parts.at(2), is_for_count);
    line.update({{"contender", bench->contender().name()},
                 {"workload", held},
                 {"method", parts[1]},
                 {"variant", parts[2]}});
    if (bench->contender().is_leader()) std::println("{}", line.dump());
    std::fflush(stdout);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
