#include "direct/device_choice.hpp"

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

double predicted_seconds(const Job& job, const FoundDevice& device) {
  const Analysis& analysis = job.analysis;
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
  return (info.is_host || *device.is_started ? 0 : accelerator_start) + rates.fixed +
         rates.per_entry * static_cast<double>(analysis.pattern().entries()) +
         parts * (parts * analysis.flops() / rate + moves / moving_rate);
}

}  // namespace

std::string quickest_device(const Job& job) {
  std::string best = "auto";
  double least = HUGE_VAL;
  visit_devices([&] { return least > accelerator_start; },
                [&](const FoundDevice& device) {
                  const double seconds = predicted_seconds(job, device);
                  if (seconds < least) std::tie(best, least) = std::pair(device.info.id, seconds);
                });
  return best;
}

}  // namespace carya::detail
