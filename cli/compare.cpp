// carya compare
#include <algorithm>
#include <carya/error.hpp>
#include <functional>
#include <print>

#include "system.hpp"

namespace carya::cli {
namespace {

/// How far two solutions are apart, in the column where that is furthest.
struct Gap {
  double relative = 0;  ///< |x - y| / |x|
  /// |A (x - y)| / (|A| |x| + |b|): the change to the system that would turn one into the other.
  /// For least squares it is that of the normal equations.
  double backward = 0;
};

struct Row {
  Report report;
  Gap gap;  ///< From the first device's solution.
};

template <class Values>
double norm(const Values& values) {
  double most = 0;
  for (const auto& value : values) most = std::max<double>(most, std::abs(value));
  return most;
}

/// Worked out here on the host, so that no backend vouches for itself.
template <Scalar A, Scalar B>
Gap gap_between(const System<A, B>& system, const HostMatrix<B>& x, const HostMatrix<B>& y,
                const Accuracy& accuracy) {
  const std::vector<A> values = system.a.csr_values();
  const auto for_entries = [&, start = system.a.pattern().row_start(),
                            column = system.a.pattern().column()](const auto& visit) {
    for (Index i = 0; i < system.a.rows(); ++i) {
      for (Index e = start[i]; e < start[i + 1]; ++e) visit(i, column[e], values[e]);
    }
  };
  Gap gap;
  for (Index c = 0; c < x.columns; ++c) {
    const auto own = std::span(x.values).subspan(c * x.rows, x.rows);
    std::vector<B> difference(x.rows);
    std::ranges::transform(own, std::span(y.values).subspan(c * x.rows), difference.begin(),
                           std::minus());
    if (norm(difference) == 0) continue;
    const double scale = accuracy.matrix_norm * norm(own) +
                         norm(std::span(system.b.values).subspan(c * system.b.rows, system.b.rows));
    std::vector<B> image(system.a.rows());
    for_entries([&](Index i, Index j, A a) { image[i] += a * difference[j] / scale; });
    std::vector<B> gradient(x.rows);
    std::vector<double> column_sums(x.rows);
    for_entries([&](Index i, Index j, A a) {
      gradient[j] += conjugate(a) * image[i];
      column_sums[j] += std::abs(a);
    });
    gap.relative = std::max(gap.relative, norm(difference) / norm(own));
    gap.backward =
        std::max(gap.backward,
                 accuracy.least_squares_error ? norm(gradient) / norm(column_sums) : norm(image));
  }
  return gap;
}

void print_table(const std::vector<Row>& rows) {
  std::println("{:8} {:>10} {:>10} {:>10} {:>10} {:>9} {:>15} {:>11}{}", "device", "start ms",
               "analyze ms", "factor ms", "solve ms", "speed-up", "backward error", "difference",
               rows.front().report.convergence ? "  iterations" : "");
  const auto numeric_ms = [](const Report& report) { return report.ms.factor + report.ms.solve; };
  for (const auto& [report, gap] : rows) {
    std::print("{:8} {:10.2f} {:10.2f} {:10.2f} {:10.2f} {:8.2f}x {:15.2e} {:11.2e}", report.device,
               report.ms.start, report.ms.analyze, report.ms.factor, report.ms.solve,
               numeric_ms(rows.front().report) / numeric_ms(report),
               report.accuracy.least_squares_error.value_or(report.accuracy.backward_error),
               gap.relative);
    if (report.convergence) std::print(" {:11}", report.convergence->iterations);
    std::println();
  }
  std::println("Speed-up (of factor + solve) and difference are relative to {}.",
               rows.front().report.device);
}

/// The host's come first.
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
      SolveOptions options = shown(arguments.options, progress, device.id + ": ");
      options.device = device.id;
      options.estimate_condition = rows.empty();
      try {
        const auto [x, report] = solve(system.a, system.b, options);
        if (rows.empty()) first = x;
        rows.push_back({report, gap_between(system, first, x, report.accuracy)});
      } catch (const Unsupported& error) {
        skipped.push_back({device.id, error.what()});
      } catch (const NumericalError& error) {
        throw NumericalError("on " + device.id + ", " + error.what());
      }
    }
    progress.finish();
    if (rows.empty()) throw Unsupported("no device offers a sparse solver");
    print_table(rows);
    for (const auto& [name, reason] : skipped) std::println("{} is skipped: {}", name, reason);

    const Row worst = std::ranges::max(rows, {}, [](const Row& row) { return row.gap.backward; });
    const double allowed = rows.front().report.accuracy.tolerance + worst.report.accuracy.tolerance;
    const bool iterates = is_iterative(arguments.options.method);
    const std::string cause = iterates ? "the tolerance" : "rounding";
    if (!iterates)
      std::print("The condition number is about {:.1e}. ", rows.front().report.condition);
    std::println(
        "The difference is that of a relative change of {:.1e} to the system;\n{} explains up to "
        "{:.1e}.",
        worst.gap.backward, cause, allowed);
    if (worst.gap.backward > allowed) {
      throw NumericalError("the solution on " + worst.report.device + " differs by more than " +
                           cause + " explains");
    }
    std::println("{}", rows.size() == 1 ? "There is only one device." : "The devices agree.");
    return exit_solved;
  });
}

}  // namespace carya::cli
