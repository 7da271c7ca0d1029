// carya compare
#include <algorithm>
#include <carya/error.hpp>
#include <cstdio>
#include <limits>

#include "system.hpp"

namespace carya::cli {
namespace {

struct Row {
  Report report;
  double difference;  ///< From the first device's solution.
};

/// The largest relative difference of a column, in the norm that weighs row i by sqrt(a_ii). That
/// is the norm in which the condition number of the equilibrated matrix bounds Cholesky's error.
template <Scalar A, Scalar B>
double difference(const SparseMatrix<A>& a, const HostMatrix<B>& x, const HostMatrix<B>& y) {
  const std::vector<A> values = a.csr_values();
  std::vector<double> weight(a.rows());
  for (Index i = 0, e = 0; i < a.rows(); ++i) {
    for (; e < a.pattern().row_start()[i + 1]; ++e) {
      if (a.pattern().column()[e] == i) weight[i] = std::sqrt(std::abs(values[e]));
    }
  }
  double worst = 0;
  for (Index first = 0; first < std::ssize(x.values); first += x.rows) {
    double gap = 0;
    double size = 0;
    for (Index i = 0; i < x.rows; ++i) {
      gap = std::max(gap, weight[i] * std::abs(x.values[first + i] - y.values[first + i]));
      size = std::max(size, weight[i] * std::abs(x.values[first + i]));
    }
    if (gap > 0) worst = std::max(worst, gap / size);
  }
  return worst;
}

void print_table(const std::vector<Row>& rows) {
  std::printf("%-8s %10s %10s %10s %10s %9s %15s %11s\n", "device", "start ms", "analyze ms",
              "factor ms", "solve ms", "speed-up", "backward error", "difference");
  const auto numeric_ms = [](const Report& report) { return report.ms.factor + report.ms.solve; };
  for (const auto& [report, gap] : rows) {
    std::printf("%-8s %10.2f %10.2f %10.2f %10.2f %8.2fx %15.2e %11.2e\n", report.device.c_str(),
                report.ms.start, report.ms.analyze, report.ms.factor, report.ms.solve,
                numeric_ms(rows.front().report) / numeric_ms(report),
                report.accuracy.backward_error, gap);
  }
  std::printf("Speed-up (of factor + solve) and difference are relative to %s.\n",
              rows.front().report.device.c_str());
}

/// The devices that can solve, the host's first.
std::vector<DeviceInfo> solving_devices() {
  std::vector<DeviceInfo> devices = list_devices().devices;
  if (devices.empty()) Device::open();  // Throws with the folders that were searched.
  std::ranges::stable_partition(devices, &DeviceInfo::is_host);
  return devices;
}

}  // namespace

int run_compare(const SolveArguments& arguments) {
  Progress progress;
  return with_system(arguments, progress, [&]<Scalar A, Scalar B>(const System<A, B>& system) {
    std::vector<Row> rows;
    std::vector<SkippedBackend> skipped = list_devices().skipped;
    HostMatrix<B> first;
    for (const DeviceInfo& device : solving_devices()) {
      SolveOptions options = arguments.options;
      options.device = device.id;
      options.estimate_condition = rows.empty();
      options.on_phase = [&](std::string_view phase) {
        progress.show(device.id + ": " + std::string(phase));
      };
      try {
        const auto [x, report] = solve(system.a, system.b, options);
        if (rows.empty()) first = x;
        rows.push_back({report, difference(system.a, first, x)});
      } catch (const Unsupported& error) {
        skipped.push_back({device.id, error.what()});
      } catch (const NumericalError& error) {
        throw NumericalError("on " + device.id + ", " + error.what());
      }
    }
    progress.finish();
    if (rows.empty()) throw Unsupported("no device offers a sparse solver");
    print_table(rows);
    for (const auto& [name, reason] : skipped)
      std::printf("%s is skipped: %s\n", name.c_str(), reason.c_str());

    // Each solution is within about the condition number times its backward error, which
    // refinement holds to 16 epsilon; the estimate of the condition number may be low by 3 or so.
    constexpr double roundings = 2 * 16 * 3;
    const double condition = rows.front().report.condition;
    const double allowed = roundings * condition * std::numeric_limits<double>::epsilon();
    std::printf("With a condition number of about %.1e, rounding explains a difference of %.1e.\n",
                condition, allowed);
    const Row worst = std::ranges::max(rows, {}, &Row::difference);
    if (worst.difference > allowed) {
      throw NumericalError("the solution on " + worst.report.device +
                           " differs by more than rounding explains");
    }
    std::puts(rows.size() == 1 ? "There is only one device." : "The devices agree.");
    return exit_solved;
  });
}

}  // namespace carya::cli
