// Times each contender over types, triangles and sizes, checks its result, and prints JSON lines.
#include <CLI/CLI.hpp>
#include <carya/dense.hpp>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "contender.hpp"
#include "support.hpp"
#include "timing.hpp"

namespace carya::bench {
namespace {

struct Options {
  std::string device = "cpu";
  std::string types = "sdcz";
  std::vector<int> sizes;
  bool is_cached = false;
};

/// Calls rotate through this many bytes of matrices, half of which they read: several times any
/// last-level cache.
constexpr Index rotation_bytes = Index{512} << 20;

/// Device memory filled by repeating a random sequence, so that the host knows each entry.
template <Scalar T>
class Pool {
 public:
  Pool(const Device& device, Index size) : memory_(device, size) {
    for (Index first = 0; first < size; first += period) {
      const Index count = std::min(period, size - first);
      memory_.block(first, 0, count, 1).upload(std::span(sequence_).first(count));
    }
  }

  [[nodiscard]] const T* data() const { return memory_.data(); }
  T operator[](Index at) const { return sequence_[at % period]; }

 private:
  static constexpr Index period = 1000003;
  std::vector<T> sequence_ = conformance::Random(1).values<T>(period);
  Vector<T> memory_;
};

/// Checks 17 rows, spread from the first to the last, of the product with the matrix at `offset`.
template <Scalar T>
void verify(const Pool<T>& pool, Index offset, bool is_lower, const std::vector<T>& x,
            const std::vector<T>& y) {
  const Index n = std::ssize(x);
  for (Index sample = 0; sample <= 16; ++sample) {
    const Index i = sample * (n - 1) / 16;
    std::complex<double> sum;
    double size = 0;
    for (Index j = 0; j < n; ++j) {
      T a = (i > j) == is_lower ? pool[offset + i + j * n] : conjugate(pool[offset + j + i * n]);
      if (i == j) a = std::real(a);
      const auto term = std::complex<double>(a) * std::complex<double>(x[j]);
      sum += term;
      size += std::abs(term);
    }
    conformance::require(
        std::abs(std::complex<double>(y[i]) - sum) <= 16 * conformance::epsilon<T> * size,
        "a wrong result at n = ", n, ", row ", i);
  }
}

template <Scalar T>
double time_call(const Contender& contender, const Device& device, const Pool<T>& pool, int n,
                 bool is_lower, bool is_cached) {
  const Index stride = (Index{n} * n + 63) / 64 * 64;
  const Index matrices = is_cached ? 1 : std::max<Index>(rotation_bytes / sizeof(T) / stride, 1);
  const std::vector<T> host_x = conformance::Random(2).values<T>(n);
  const Vector<T> x(device, host_x);
  const Vector<T> y(device, std::vector<T>(n));
  Index turn = 0;
  const auto run = [&](Index calls) {
    for (Index call = 0; call < calls; ++call) {
      turn = turn + 1 == matrices ? 0 : turn + 1;
      contender.run(Symv<T>{is_lower, n, pool.data() + turn * stride, x.data(), y.data()});
    }
    contender.wait();
  };
  // A sample is enough calls, queued back to back, to last a few milliseconds.
  constexpr double sample_seconds = 3e-3;
  run(1);
  Index calls = 1;
  while (seconds([&] { run(calls); }) < sample_seconds) calls *= 2;
  const double time = median_seconds([&] { run(calls); }, 7, 0) / static_cast<double>(calls);
  if (contender.computes) verify(pool, turn * stride, is_lower, host_x, y.download());
  return time;
}

template <Scalar T>
void sweep(char type, const Options& options, const Device& device,
           const std::vector<Contender>& all) {
  if (options.types.find(type) == std::string::npos) return;
  const Index largest = std::ranges::max(options.sizes);
  const Pool<T> pool(device, std::max<Index>(largest * largest,
                                             options.is_cached ? 0 : rotation_bytes / sizeof(T)));
  for (const int n : options.sizes) {
    for (const bool is_lower : {true, false}) {
      for (const Contender& contender : all) {
        const nlohmann::ordered_json line{
            {"contender", contender.name},
            {"type", std::string(1, type)},
            {"n", n},
            {"triangle", is_lower ? "lower" : "upper"},
            {"us", 1e6 * time_call(contender, device, pool, n, is_lower, options.is_cached)}};
        std::puts(line.dump().c_str());
      }
    }
  }
}

}  // namespace
}  // namespace carya::bench

int main(int argc, char** argv) try {
  using namespace carya::bench;
  Options options;
  CLI::App app("Times SYMV and HEMV. bench/run.py runs it beside its peers.");
  app.add_option("--device", options.device);
  app.add_option("--types", options.types, "Letters out of sdcz");
  app.add_flag("--cached", options.is_cached, "Use one matrix over and over");
  app.add_option("sizes", options.sizes)->required();
  CLI11_PARSE(app, argc, argv);
  const auto device = carya::Device::open(options.device);
  const std::vector<Contender> all = contenders(device);
  sweep<float>('s', options, device, all);
  sweep<double>('d', options, device, all);
  sweep<std::complex<float>>('c', options, device, all);
  sweep<std::complex<double>>('z', options, device, all);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
