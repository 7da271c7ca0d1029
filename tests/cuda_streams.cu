// Carya inside a CUDA program: its streams, its graphs, and double-double in its kernels.
#define DOCTEST_CONFIG_IMPLEMENT
#include <cudaTypedefs.h>
#include <doctest/doctest.h>

#include <atomic>
#include <carya/carya.hpp>
#include <thread>

#include "dense_support.hpp"
#include "problems.hpp"

namespace carya::conformance {
namespace {

/// Holds a stream up until it is opened, or gives up after some seconds.
__global__ void hold(volatile int* gate) {
  for (const long long start = clock64(); gate[0] == 0 && clock64() - start < 20'000'000'000;) {
  }
  gate[1] = gate[0];
}

class Gate {
 public:
  explicit Gate(const Device& device) : device_(device) {
    REQUIRE(cudaMallocHost(&flags_, 2 * sizeof(int)) == cudaSuccess);
    flags_[0] = flags_[1] = 0;
    hold<<<1, 1, 0, static_cast<cudaStream_t>(device.stream())>>>(flags_);
  }

  /// Whether the stream was still held, so that nothing has waited for it.
  bool open() {
    flags_[0] = 1;
    device_.synchronize();
    const bool was_held = flags_[1] == 1;
    cudaFreeHost(flags_);
    return was_held;
  }

 private:
  Device device_;
  int* flags_ = nullptr;
};

class Graph {
 public:
  template <class Work>
  Graph(const Device& device, const Work& work)
      : stream_(static_cast<cudaStream_t>(device.stream())) {
    cudaGraph_t graph = nullptr;
    REQUIRE(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal) == cudaSuccess);
    work();
    REQUIRE(cudaStreamEndCapture(stream_, &graph) == cudaSuccess);
    REQUIRE(cudaGraphInstantiate(&launchable_, graph, 0) == cudaSuccess);
    cudaGraphDestroy(graph);
  }
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() { cudaGraphExecDestroy(launchable_); }

  void launch() const { REQUIRE(cudaGraphLaunch(launchable_, stream_) == cudaSuccess); }

 private:
  cudaStream_t stream_;
  cudaGraphExec_t launchable_ = nullptr;
};

/// A chain of every kernel, whose coefficients never leave the device.
template <DenseScalar T>
struct Chain {
  Chain(const Device& device, Index order)
      : a(device, order, order),
        v(device, order, 16),
        scalar(device, 1),
        size(device, 2),
        position(device, 1) {
    restart();
  }

  void restart() const {
    v.upload(Random(1).values<T>(v.size()));
    for (Index j = 0; j < a.columns(); ++j) copy(v.column(j % 16), a.column(j));
  }

  void run(Index n, Index vectors = 1) const {
    const auto part = a.block(0, 0, n, n);
    const auto x = v.block(0, 0, n, 1);
    const auto y = v.block(0, 8, n, 1);
    copy(v.block(0, 7, n, 1), x);  // Keeps the chain within range.
    hemv(1.0 / 64, lower(part), v.block(0, 0, n, vectors), 0, v.block(0, 8, n, vectors));
    gemv(0, part, x, 0.5, y);
    gemv(1.0 / 4096, part, y, 0.5, x);
    gemv(1.0 / 4096, a.block(0, 0, n, 2), x, 0.5, v.block(0, 9, 2, 1), Transpose::yes);
    dot(x.block(0, 0, 1, 1), y.block(0, 0, 1, 1), scalar);
    axpy(scalar, x, y);
    her2(1.0 / 4096, x, y, upper(part));
    swap_entries(x, y);
    scal(0.5, x);
    dotc(x, y, scalar);
    nrm2(x, size.block(0, 0, 1, 1));
    asum(x, size.block(1, 0, 1, 1));
    iamax(y, position);
  }

  [[nodiscard]] bool agrees_with(const Chain& other) const {
    REQUIRE(std::isfinite(static_cast<double>(size.download()[0])));
    return same_bits(v.download(), other.v.download()) &&
           same_bits(scalar.download(), other.scalar.download()) &&
           same_bits(size.download(), other.size.download()) &&
           position.download() == other.position.download();
  }

  Matrix<T> a;
  Matrix<T> v;
  Vector<Computed<T>> scalar;
  Vector<Real<T>> size;
  Vector<Index> position;
};

// This comes first, while no kernel is loaded. Loading one, or replacing a workspace, would wait.
TEST_CASE_TEMPLATE("a reserved call does not wait", T, double, Half, ComplexDoubleDouble) {
  const Device device = Device::open("cuda");
  constexpr Index n = 6007;
  const Chain<T> chain(device, n);
  reserve<T>(device, n, 8);
  Gate gate(device);
  for (const Index order : {Index{100}, Index{1500}, Index{3001}, Index{4700}, n}) {
    for (const Index vectors : {1, 2, 3, 8}) chain.run(order, vectors);
  }
  CHECK(gate.open());
}

TEST_CASE("a graph replays what was captured, even after the workspace has grown") {
  const Device device = Device::open("cuda");
  const Chain<double> captured(device, 6000);
  const Graph graph(device, [&] {
    captured.run(1500);
    CHECK_THROWS_WITH_AS((void)nrm2(captured.v.column(0)), doctest::Contains("capture"),
                         Unsupported);
    CHECK_THROWS_AS((void)captured.v.download(), Unsupported);
    captured.run(3000, 4);
  });
  captured.run(6000, 8);
  captured.restart();
  const Chain<double> direct(Device::open("cuda"), 6000);
  for (int round = 0; round < 3; ++round) {
    graph.launch();
    direct.run(1500);
    direct.run(3000, 4);
    CHECK(captured.agrees_with(direct));
  }
}

TEST_CASE("a graph captures a factorization's sweeps") {
  const Device device = Device::open("cuda");
  Random random(1);
  const auto a = dominant<double>(grid(14, 13, 12), random);
  for (const Method method : {Method::cholesky, Method::lu}) {
    Factorization<double> factors(device, Analysis(method, a));
    factors.refactor(a);
    const Matrix<double> b(device, a.rows(), 9, random.values<double>(9 * a.rows()));
    const Matrix<double> x(device, a.rows(), 9);
    factors.apply(b, x);
    const std::vector<double> expected = x.download();
    const Graph graph(device, [&] { factors.apply(b, x); });
    const Index held = device.memory_in_use();
    factors.apply(b.block(0, 0, a.rows(), 7), x.block(0, 0, a.rows(), 7));
    CHECK(device.memory_in_use() == held);
    factors.solve(b, x);
    const Graph empty(device,
                      [&] { CHECK_THROWS_AS((void)factors.log_determinant(), Unsupported); });
    x.upload(std::vector<double>(x.size()));
    graph.launch();
    CHECK(same_bits(x.download(), expected));
  }
}

__global__ void compute(const ComplexDoubleDouble* from, ComplexDoubleDouble* to) {
  const ComplexDoubleDouble z = from[threadIdx.x];
  to[threadIdx.x] = sqrt(z * z + z) / z - sqrt(abs(z.re)) / z.im;
}

TEST_CASE("an adopted stream keeps order with the caller's kernels, which can use double-double") {
  cudaStream_t stream = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  {
    const Device device = Device::adopt(stream);
    CHECK(device.stream() == stream);
    const auto values = Random(1).values<ComplexDoubleDouble>(64);
    const Vector<ComplexDoubleDouble> x(device, values);
    const Vector<ComplexDoubleDouble> y(device, values);
    compute<<<1, 64, 0, stream>>>(x.data(), y.data());  // Loads it.
    reserve<ComplexDoubleDouble>(device, 0);
    Gate gate(device);
    scal(2, x);
    compute<<<1, 64, 0, stream>>>(x.data(), y.data());
    scal(-1, y);
    CHECK(gate.open());
    const auto found = y.download();
    for (std::size_t i = 0; i < values.size(); ++i) {
      const ComplexDoubleDouble z = values[i] * 2;
      CHECK(abs(found[i] + sqrt(z * z + z) / z - sqrt(abs(z.re)) / z.im).hi < 1e-28);
    }
  }
  CHECK(cudaStreamDestroy(stream) == cudaSuccess);
  CHECK_THROWS_AS((void)Device::open("cpu").stream(), Unsupported);
}

TEST_CASE("queues work at once, each with its own workspace") {
  constexpr Index n = 2500;
  const Chain<float> alone(Device::open("cuda"), n);
  const std::array chains{Chain<float>(Device::open("cuda"), n),
                          Chain<float>(Device::open("cuda"), n),
                          Chain<float>(Device::open("cuda"), n)};
  for (const Chain<float>& chain : chains) reserve<float>(chain.a.device(), n);
  Gate gate(chains[0].a.device());
  for (int round = 0; round < 20; ++round) {
    for (const Chain<float>& chain : chains) chain.run(n);
  }
  chains[1].a.device().synchronize();
  CHECK(gate.open());
  for (int round = 0; round < 20; ++round) alone.run(n);
  for (const Chain<float>& chain : chains) CHECK(chain.agrees_with(alone));
}

__global__ void second_difference(int n, const double* x, double* y) {
  const auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) y[i] = 2 * x[i] - (i > 0 ? x[i - 1] : 0) - (i + 1 < n ? x[i + 1] : 0);
}

TEST_CASE("a solver replays the caller's kernel, unless the stream cannot be captured") {
  constexpr int n = 512;
  for (const Device& device : {Device::open("cuda"), Device::adopt(nullptr)}) {
    auto* const stream = static_cast<cudaStream_t>(device.stream());
    Index calls = 0;
    const auto multiply = [&](const View<const double>& x, const View<double>& y) {
      ++calls;
      second_difference<<<2, n / 2, 0, stream>>>(n, x.data(), y.data());
    };
    std::vector<double> x(n);
    const Index iterations =
        IterativeSolver(Method::cg, Operator<double>(device, n, multiply, Replay::allowed))
            .solve(std::vector(n, 1.0), x, {.tolerance = 1e-9})
            .iterations;
    CHECK(iterations == n / 2);
    CHECK((calls < iterations / 4) == (stream != nullptr));
    CHECK(x[0] == doctest::Approx(0.5 * n));
  }
}

TEST_CASE("another thread may wait for the device while a solver records") {
  const Device device = Device::open("cuda");
  const CsrMatrix a(device, laplacian<double>(grid(60, 60), 4));
  std::atomic<int> refusals = 0;
  const std::jthread other([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) refusals += cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
  });
  std::vector<double> x(a.rows());
  for (int round = 0; round < 10; ++round)
    IterativeSolver(Method::cg, a, Preconditioner(Preconditioning::ic0, a))
        .solve(std::vector(a.rows(), 1.0), x);
  CHECK(refusals == 0);
}

template <class Function>
Function from_driver(const char* name) {
  void* function = nullptr;
  REQUIRE(cudaGetDriverEntryPointByVersion(name, &function, 4000, cudaEnableDefault) ==
          cudaSuccess);
  return reinterpret_cast<Function>(function);
}

TEST_CASE("a context of the caller's own stays current") {
  CUcontext own = nullptr;
  REQUIRE(from_driver<CUresult (*)(CUcontext*, unsigned, CUdevice)>("cuCtxCreate")(&own, 0, 0) ==
          CUDA_SUCCESS);
  const auto a = laplacian<double>(grid(2, 1), 3);
  CHECK(solve(a, std::vector(2, 1.0), {.device = "cuda"}).x[0] == doctest::Approx(0.5));
  CUcontext current = nullptr;
  from_driver<PFN_cuCtxGetCurrent_v4000>("cuCtxGetCurrent")(&current);
  CHECK(current == own);
  from_driver<PFN_cuCtxDestroy_v4000>("cuCtxDestroy")(own);
}

TEST_CASE("a graph captures SpMV and a preconditioner") {
  const Device device = Device::open("cuda");
  const CsrMatrix a(device, laplacian<double>(grid(400, 1).with_dense_rows(1), 500));
  const Preconditioner exact(Preconditioning::ilu0, a);
  const Vector<double> x(device, a.rows());
  const Vector<double> y(device, a.rows());
  const Graph graph(device, [&] {
    spmv(2, a, x, 0, y);
    exact.apply(y, x);
  });
  x.upload(std::vector(a.rows(), 1.0));
  for (int round = 0; round < 3; ++round) graph.launch();
  for (const double value : x.download()) CHECK(value == doctest::Approx(8));
}

}  // namespace
}  // namespace carya::conformance

int main(int argc, char** argv) {
  try {
    carya::Device::open("cuda");
  } catch (const carya::DeviceError& error) {
    constexpr int exit_skipped = 77;
    const char* const required = std::getenv("CARYA_REQUIRE_DEVICE");
    std::puts(error.what());
    return required != nullptr && std::string_view(required).starts_with("cuda") ? 1 : exit_skipped;
  }
  return doctest::Context(argc, argv).run();
}
