// carya bench
#include <carya/error.hpp>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <print>

#include "commands.hpp"
#include "dense_support.hpp"
#include "workbench.hpp"

namespace carya::cli {
namespace {

using measure::Case;
using measure::Kernel;
using Json = nlohmann::ordered_json;

constexpr measure::Effort brief_effort{1e-3, 3};

template <DenseScalar T>
double seconds_for(const Device& device, measure::Workbench<T>& bench, const Case& c) {
  const auto run = [&](const measure::Call<T>& call) { measure::run_carya(device, call); };
  bench.verify(c, run);
  return bench.time(c, run, brief_effort);
}

/// Bytes a second, from the fastest of a read, a copy and an update of long vectors.
double bandwidth_limit(const Device& device) {
  const Index entries =
      std::min<Index>(device.info().is_host ? 1 << 25 : 1 << 28, device.info().memory / 64);
  measure::Workbench<double> bench(device, 2 * entries + 256, false);
  double most = 0;
  for (const Kernel kernel : {Kernel::dot, Kernel::copy, Kernel::swap}) {
    const Case c{kernel, entries};
    most = std::max(
        most, static_cast<double>(c.traffic() * sizeof(double)) / seconds_for(device, bench, c));
  }
  return most;
}

std::vector<std::pair<Case, std::string>> cases_for(const DeviceInfo& info,
                                                    const BenchArguments& arguments) {
  std::vector<std::pair<Case, std::string>> cases;
  for (const std::string_view name : measure::kernel_names) {
    if (!arguments.kernels.empty() && std::ranges::count(arguments.kernels, name) == 0) continue;
    const Kernel kernel = measure::kernel_named(name);
    std::vector<std::string> sizes = arguments.sizes;
    if (sizes.empty() && Case{kernel, 0}.has_matrix())
      sizes = {"256", info.is_host ? "2048" : "8192"};
    if (sizes.empty()) sizes = {"10000", info.is_host ? "2000000" : "20000000"};
    for (const std::string& size : sizes) cases.emplace_back(measure::case_of(kernel, size), size);
  }
  return cases;
}

void print(const Json& row, const BenchArguments& arguments) {
  if (arguments.json) return;
  const auto text = [&](const char* key) { return row[key].get_ref<const std::string&>().c_str(); };
  if (arguments.csv) {
    std::string device = "\"";
    for (const char c : row["device"].get<std::string>()) device.append(c == '"' ? 2 : 1, c);
    std::println("{}\",{},{},{},{:.6g},{:.6g},{:.6g},{:.4g}", device, text("kernel"), text("type"),
                 text("size"), row["us"].get<double>(), row["gb_per_s"].get<double>(),
                 row["limit_gb_per_s"].get<double>(), row["share"].get<double>());
  } else {
    std::println("{:8} {:13} {:4} {:>11} {:11.2f} {:8.1f} {:7.0f}%", text("device"), text("kernel"),
                 text("type"), text("size"), row["us"].get<double>(), row["gb_per_s"].get<double>(),
                 100 * row["share"].get<double>());
  }
  std::fflush(stdout);
}

}  // namespace

int run_bench(const BenchArguments& arguments) {
  const std::vector<Device> devices = chosen_devices(arguments.device);
  cases_for(devices.front().info(), arguments);  // Refuses a bad size before any output.
  if (arguments.csv) std::println("device,kernel,type,size,us,gb_per_s,limit_gb_per_s,share");
  Json rows = Json::array();
  for (const Device& device : devices) {
    if (arguments.device.empty() && !device.offers("dense")) continue;
    const auto cases = cases_for(device.info(), arguments);
    const double limit = bandwidth_limit(device);
    if (!arguments.csv && !arguments.json) {
      std::println("{}: {}, measured limit {:.1f} GB/s\n{:8} {:13} {:4} {:>11} {:>11} {:>8} {:>8}",
                   device.info().id, device.info().name, limit / 1e9, "device", "kernel", "type",
                   "size", "us", "GB/s", "of limit");
    }
    Index footprint = 0;
    for (const auto& [c, size] : cases) footprint = std::max(footprint, c.footprint());
    conformance::for_types(arguments.types, [&]<class T>() {
      measure::Workbench<T> bench(device, footprint, false);
      for (const auto& [c, size] : cases) {
        const double seconds = seconds_for(device, bench, c);
        const double rate = static_cast<double>(c.traffic() * sizeof(T)) / seconds;
        rows.push_back({{"device", device.info().id},
                        {"kernel", measure::kernel_names.at(static_cast<int>(c.kernel))},
                        {"type", type_letters<T>()},
                        {"size", size},
                        {"us", 1e6 * seconds},
                        {"gb_per_s", rate / 1e9},
                        {"limit_gb_per_s", limit / 1e9},
                        {"share", rate / limit}});
        print(rows.back(), arguments);
      }
    });
  }
  if (arguments.json) std::println("{}", rows.dump(-1, ' ', false, Json::error_handler_t::replace));
  return exit_solved;
}

}  // namespace carya::cli
