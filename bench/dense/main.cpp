// Times each contender over types, kernels and sizes, checks its result, and prints JSON lines.
#include <CLI/CLI.hpp>
#include <carya/blas.hpp>
#include <iostream>
#include <nlohmann/json.hpp>
#include <print>
#include <thread>

#include "contender.hpp"
#include "dense_support.hpp"

namespace carya::bench {
namespace {

struct Options {
  std::string device = "cpu";
  std::vector<std::string> types{"s", "d", "c", "z"};
  std::vector<std::string> kernels{"symv-lower", "symv-upper"};
  std::vector<std::string> sizes;
  int vectors = 1;
  int stride = 1;
  bool is_cached = false;
  bool measures_latency = false;
};

template <DenseScalar T>
nlohmann::ordered_json figures(const Contender& contender, const Case& c,
                               measure::Workbench<T>& bench, const Options& options) {
  const auto run = [&](const Call<T>& call) { contender.run(&call); };
  if (contender.computes) bench.verify(c, run, contender.first_position);
  if (!options.measures_latency) return {{"us", 1e6 * bench.time(c, run, {2e-3, 5})}};
  constexpr int calls = 20000;
  const std::vector<double> times = bench.latencies(c, run, calls);
  return {{"us", 1e6 * times[calls / 2]}, {"99.9%", 1e6 * times[calls - calls / 1000 - 1]}};
}

template <DenseScalar T>
void sweep(const Options& options, const Device& device, const std::vector<Contender>& all) {
  std::vector<std::pair<Case, std::string>> cases;
  Index footprint = 0;
  for (const std::string& kernel : options.kernels) {
    for (const std::string& size : options.sizes) {
      Case c = measure::case_of(measure::kernel_named(kernel), size);
      if (c.is_symv()) c.vectors = options.vectors;
      if (c.vectors == 1) c.stride = options.stride;
      if (c.kernel == Kernel::dotc && !has_imaginary_part<T>) continue;
      footprint = std::max(footprint, c.footprint());
      cases.emplace_back(c, size);
    }
  }
  measure::Workbench<T> bench(device, footprint, options.is_cached);
  // A GPU is slower for a while after the last type's large pool is freed.
  if (!device.info().is_host) std::this_thread::sleep_for(std::chrono::milliseconds(250));
  for (const auto& [c, size] : cases) {
    if (options.measures_latency) reserve<T>(device, c.has_matrix() ? c.rows : 0, c.vectors);
    for (const Contender& contender : all) {
      if (!contender.takes(c, Scalar<T>)) continue;
      nlohmann::ordered_json line{{"contender", contender.name},
                                  {"kernel", measure::kernel_names.at(static_cast<int>(c.kernel))},
                                  {"type", type_letters<T>()},
                                  {"size", size}};
      line.update(figures(contender, c, bench, options));
      std::println("{}", line.dump());
    }
  }
}

}  // namespace
}  // namespace carya::bench

int main(int argc, char** argv) try {
  using namespace carya::bench;
  Options options;
  CLI::App app("Times the dense kernels. bench/run.py runs it beside its peers.");
  app.add_option("--device", options.device);
  app.add_option("--types", options.types, "Out of s,d,c,z,dd,zz,h")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--kernels", options.kernels)->delimiter(',')->allow_extra_args(false);
  app.add_option("--vectors", options.vectors, "SYMV's columns of x")->check(CLI::PositiveNumber);
  app.add_option("--stride", options.stride, "Of x and y")->check(CLI::PositiveNumber);
  app.add_flag("--cached", options.is_cached, "Use the same operands over and over");
  app.add_flag("--latency", options.measures_latency, "Time single calls on a reserved queue");
  app.add_option("sizes", options.sizes)->required();
  CLI11_PARSE(app, argc, argv);
  const auto device = carya::Device::open(options.device);
  const std::vector<Contender> all = contenders(device);
  carya::conformance::for_types(options.types, [&]<class T>() { sweep<T>(options, device, all); });
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
