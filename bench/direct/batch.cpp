// Times refactoring and solving a batch, beside one factorization that takes the matrices in turn.
#include <CLI/CLI.hpp>
#include <carya/batch.hpp>
#include <iostream>
#include <print>

#include "errors.hpp"
#include "timing.hpp"
#include "workloads.hpp"

namespace carya::bench {
namespace {

void run(const Device& device, const std::string& name, Index size) {
  const auto [a, method] = make_workload(name);
  const Index n = a.rows();
  const Index given = a.pattern().given();
  const auto member = [&a = a](Index k) {
    SparseMatrix<double> result = a;
    for (double& value : result.values()) value *= 1 + static_cast<double>(k) / 100;
    return result;
  };
  const Matrix<double> values(device, given, size);
  for (Index k = 0; k < size; ++k) values.column(k).upload(member(k).values());
  const Matrix<double> b(device, n, size, std::vector(n * size, 1.0));
  const Matrix<double> x(device, n, size);
  const auto checked_ms = [&](const auto& work) {
    x.upload(std::vector(n * size, 0.0));
    const double time = measure::median_seconds([&] { work(), device.synchronize(); }, 3, 0.3);
    for (Index k = 0; k < size; ++k) {
      const double error =
          conformance::backward_error(member(k), x.column(k).download(), std::vector(n, 1.0));
      conformance::require(error < 1e-12, name, ": the backward error is ", error);
    }
    return 1e3 * time;
  };
  const Analysis analysis(method, a);
  Factorization<double> single(device, analysis);
  const double in_turn = checked_ms([&] {
    for (Index k = 0; k < size; ++k) {
      single.refactor(values.column(k));
      single.solve(b.column(k), x.column(k));
    }
  });
  Batch<double> batch(device, analysis, size);
  const double together = checked_ms([&] {
    batch.refactor(values);
    batch.solve(b, x);
  });
  std::println("| {} | {} | {:.3g} | {:.3g} |", name, n, together, in_turn);
}

}  // namespace
}  // namespace carya::bench

int main(int argc, char** argv) try {
  std::string device = "cpu";
  carya::Index size = 256;
  std::vector<std::string> workloads{"lap2d:4", "lap2d:12", "flow2d:12",
                                     "kkt:8",   "mesh:30",  "flow3d:10"};
  CLI::App app("Times a batch");
  app.add_option("device", device);
  app.add_option("workloads", workloads, "KIND:N or a file");
  app.add_option("--size", size, "How many matrices")->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);
  std::println("| workload | rows | batch, ms | in turn, ms |\n| --- | --- | --- | --- |");
  for (const std::string& name : workloads)
    carya::bench::run(carya::Device::open(device), name, size);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
