#include "device_choice.hpp"

#include <omp.h>

#include <algorithm>
#include <cmath>

#include "registry.hpp"

namespace carya::detail {
namespace {

/// The seconds to load an accelerator's driver and make its context, as on an H100.
constexpr double accelerator_start = 0.3;

/// What a kind of device makes of its peak rate. They are rough fits to docs/performance.md.
struct Rates {
  double cholesky_share;  ///< Of the peak.
  double pivoting_share;
  double most_cholesky;  ///< Operations a second, where the chain of pivots sets the pace.
  double most_pivoting;
  double fixed;      ///< Seconds to allocate and to launch.
  double per_entry;  ///< Seconds to plan for one entry of the matrix, and to transfer it.
  /// The operations that take as long as storing one entry of the factor, and as reading it for one
  /// right-hand side.
  double store;
  double read;
};

constexpr Rates host_rates{0.9, 0.6, 8e11, 6e11, 0, 0, 500, 120};
constexpr Rates accelerator_rates{0.7, 0.7, HUGE_VAL, 6e12, 1.5e-3, 1e-8, 2000, 100};

double predicted_seconds(const Analysis& analysis, const Job& job, const FoundDevice& device) {
  const DeviceInfo& info = device.info;
  const auto entries = static_cast<double>(analysis.factor_entries());
  const double parts = job.is_complex ? 2 : 1;
  constexpr double room = 2.5;  // Factors, for the factor and its workspace.
  const bool fits =
      room * entries * parts * (job.is_single ? 4 : 8) < static_cast<double>(info.memory);
  if (!device.offers(CARYA_GROUP_FRONTS) || !(fits || info.is_host)) return HUGE_VAL;

  const Rates& rates = info.is_host ? host_rates : accelerator_rates;
  const double peak = job.is_single ? info.single_flops : info.double_flops;
  const double rate = analysis.method() == Method::cholesky
                          ? std::min(peak * rates.cholesky_share, rates.most_cholesky)
                          : std::min(peak * rates.pivoting_share, rates.most_pivoting);
  // Slow double precision does not slow the moving of entries.
  const double moving_rate = info.is_host ? rate : rate * info.single_flops / (2 * peak);
  const double moves =
      entries * (rates.store + rates.read * static_cast<double>(job.right_hand_sides));
  return rates.fixed + rates.per_entry * static_cast<double>(analysis.pattern().entries()) +
         parts * (parts * analysis.flops() / rate + moves / moving_rate);
}

/// An iteration streams the matrix and a dozen vectors. Their number is taken to be a grid's.
double predicted_seconds(const SparsePattern& pattern, const Job& job, const FoundDevice& device) {
  const auto rows = static_cast<double>(pattern.rows());
  const auto entries = static_cast<double>(pattern.entries());
  const double item = (job.is_single ? 4 : 8) * (job.is_complex ? 2 : 1);
  const double bytes = entries * (item + 4) + rows * 12 * item;
  constexpr double room = 4;  // For a preconditioner, or a basis.
  const bool is_host = device.info.is_host;
  if (!device.offers(CARYA_GROUP_KRYLOV) ||
      !(is_host || room * bytes < static_cast<double>(device.info.memory)))
    return HUGE_VAL;
  const double iterations = std::sqrt(rows) * static_cast<double>(job.right_hand_sides);
  if (is_host) return iterations * bytes / (2e10 * std::min(omp_get_num_procs(), 8));
  return accelerator_rates.fixed + bytes / 1e10 + iterations * (1.5e-5 + bytes / 2e12);
}

template <class Problem>
std::string quickest_for(const Problem& problem, const Job& job) {
  std::string best = "auto";
  double least = HUGE_VAL;
  visit_devices([&] { return least > accelerator_start; },
                [&](const FoundDevice& device) {
                  const double seconds =
                      predicted_seconds(problem, job, device) +
                      (device.info.is_host || *device.is_started ? 0 : accelerator_start);
                  if (seconds < least) std::tie(best, least) = std::pair(device.info.id, seconds);
                });
  return best;
}

}  // namespace

std::string quickest_device(const Analysis& analysis, const Job& job) {
  return quickest_for(analysis, job);
}

std::string quickest_device(const SparsePattern& pattern, const Job& job) {
  return quickest_for(pattern, job);
}

}  // namespace carya::detail
