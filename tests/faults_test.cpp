// Makes each host allocation, each device allocation and each backend call fail in turn. The step
// that fails is tried again on the same objects, and must then give the usual answer, with no leak.
#include <dlfcn.h>

#include <atomic>
#include <cstdlib>

#include "support.hpp"

namespace {

/// The allocation that brings this to 0 fails.
std::atomic<long> allocations_to_fault = 0;
std::atomic<long> live_objects = 0;

}  // namespace

// NOLINTBEGIN(readability-inconsistent-*,misc-new-delete-overloads)
[[gnu::noinline]] void* operator new(std::size_t size) {
  if (--allocations_to_fault == 0) throw std::bad_alloc();
  ++live_objects;
  return std::malloc(size);
}

[[gnu::noinline]] void operator delete(void* memory) noexcept {
  if (memory != nullptr) --live_objects;
  std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept { operator delete(memory); }

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept try {
  return operator new(size);
} catch (const std::bad_alloc&) {
  return nullptr;
}

extern "C" void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  void* memory = nullptr;
  return --allocations_to_fault == 0 || posix_memalign(&memory, alignment, size) != 0 ? nullptr
                                                                                      : memory;
}
// NOLINTEND(readability-inconsistent-*,misc-new-delete-overloads)

namespace carya::test {
namespace {

using Reals = std::vector<double>;

/// What one run of a job has met.
struct Trial {
  template <class Step>
  auto twice(const Step& step) {
    try {
      return step();
    } catch (const std::bad_alloc&) {
      ++failures;
    } catch (const DeviceError&) {
      ++failures;
    }
    device.cap_memory(0);
    return step();
  }

  Device device;
  int failures = 0;
};

using Job = std::function<void(Trial&, Reals& x)>;

struct Named {
  std::string name;
  Job job;
  Index size;
  /// For a large job, each fault comes this much later than the last.
  double growth = 1;
};

/// `first` is analysed, and `a` solved.
Named direct(const std::string& name, Method method, const SparseMatrix<double>& first,
             const SparseMatrix<double>& a, Ordering ordering = Ordering::automatic) {
  return {name,
          [=, b = Reals(a.rows(), 1), c = Reals(a.columns(), 1), y = Reals(a.rows())](
              Trial& trial, Reals& x) mutable {
            const Analysis analysis =
                trial.twice([&] { return Analysis(method, first, {.ordering = ordering}); });
            auto factors =
                trial.twice([&] { return Factorization<double>(trial.device, analysis); });
            trial.twice([&] { factors.refactor(a); });
            trial.twice([&] { factors.solve(c, y, Transpose::yes); });
            trial.twice([&] { return factors.condition(); });
            trial.twice([&] { factors.solve(b, x); });
          },
          a.columns(), a.rows() > 1000 ? 1.2 : 1};
}

Named iterative(Method method, Preconditioning kind, const SparseMatrix<double>& a) {
  return {to_string(method),
          [=, b = Reals(a.rows(), 1)](Trial& trial, Reals& x) {
            auto matrix = trial.twice([&] { return CsrMatrix(trial.device, a); });
            auto preconditioner = trial.twice([&] { return Preconditioner(kind, matrix); });
            auto solver =
                trial.twice([&] { return IterativeSolver(method, matrix, preconditioner); });
            trial.twice([&] { matrix.set_values(a.values()); });
            trial.twice([&] { preconditioner.refresh(); });
            trial.twice([&] { solver.solve(b, x); });
          },
          a.rows(), a.rows() > 1000 ? 1.2 : 1};
}

Named batch(const SparseMatrix<double>& a) {
  Reals values(a.values().begin(), a.values().end());
  for (const double value : a.values()) values.push_back(2 * value);
  return {
      "batch",
      [=, analysis = Analysis(Method::lu, a), b = Reals(2 * a.rows(), 1)](Trial& trial, Reals& x) {
        auto both = trial.twice([&] { return Batch<double>(trial.device, analysis, 2); });
        trial.twice([&] { both.refactor(values); });
        trial.twice([&] { both.solve(b, x); });
      },
      2 * a.rows()};
}

Named kernels(const SparseMatrix<double>& sparse, Random& random) {
  const Index n = sparse.rows();
  return {"kernels",
          [=, values = random.values<double>(n * n)](Trial& trial, Reals& x) {
            const Device own = trial.twice([&] { return Device::open(trial.device.info().id); });
            const auto a = trial.twice([&] { return Matrix<double>(own, n, n, values); });
            const auto y = trial.twice([&] { return Vector<double>(own, n); });
            const auto csr = trial.twice([&] { return CsrMatrix(own, sparse); });
            trial.twice([&] { symv(1, lower(a), a.column(0), 0, y); });
            trial.twice([&] { gemv(1, a, a.column(1), 1, y); });
            trial.twice([&] { spmv(1, csr, a.column(2), 1, y, Transpose::yes); });
            trial.twice([&] { scal(1 / nrm2(y), y); });
            trial.twice([&] { y.download(x); });
          },
          n};
}

std::vector<Named> jobs() {
  Random random(1);
  const auto definite = dominant<double>(grid(6, 5), random);
  const auto general = unsymmetric<double>(grid(6, 5), random).matrix();
  const auto saddle = saddle_point<double>(grid(6, 5), 8, random).matrix(Symmetry::symmetric);
  const auto large = dominant<double>(grid(100, 100), random);
  const auto deficient = neumann(grid(4, 3), 1);
  Triplets<double> tall{19, 10};
  for (Index i = 0; i < 19; ++i) tall.add(i, i / 2, random.value());
  const SparseMatrix<double> other(general.pattern(),
                                   random.values<double>(general.pattern().given()));
  return {direct("cholesky", Method::cholesky, definite, definite),
          direct("metis", Method::cholesky, definite, definite, Ordering::metis),
          direct("ldlt", Method::ldlt, saddle, saddle, Ordering::rcm),
          direct("lu", Method::lu, general, other),
          direct("least squares", Method::qr, tall.matrix(), tall.matrix()),
          direct("deficient qr", Method::qr, deficient, deficient),
          direct("large cholesky", Method::cholesky, large, large, Ordering::nd),
          direct("large lu", Method::lu, large, large, Ordering::nd),
          batch(general),
          iterative(Method::cg, Preconditioning::ic0, definite),
          iterative(Method::minres, Preconditioning::jacobi, definite),
          iterative(Method::bicgstab, Preconditioning::ilu0, definite),
          iterative(Method::gmres, Preconditioning::ilu0, large),
          kernels(general, random),
          {"one call",
           [=, b = Reals(38, 1)](Trial& trial, Reals& x) {
             trial.twice([&] { x = solve(saddle, b, {.device = trial.device.info().id}).x; });
           },
           38}};
}

/// Calls arm(device, k) before the k-th run of each job, and is_spent(trial) after it, until a run
/// meets no fault.
void spoil_in_turn(const std::string& id, const std::function<void(const Device&, long)>& arm,
                   const std::function<bool(const Trial&)>& is_spent) {
  const Device watcher = Device::open(id);
  for (const auto& [name, job, size, growth] : jobs()) {
    INFO(name, " on ", id);
    const auto run = [&, &job = job](long k, Reals& x) {
      Trial trial{Device::open(id)};
      arm(watcher, k);
      job(trial, x);
      return is_spent(trial);
    };
    Reals expected(size);
    run(0, expected);
    long faults = 0;
    for (long k = 1;; k = std::max(k + 1, std::lround(growth * static_cast<double>(k))), ++faults) {
      Reals x(size);
      const std::pair before(live_objects.load(), watcher.memory_in_use());
      const bool has_met_fault = run(k, x);
      const std::pair after(live_objects.load(), watcher.memory_in_use());
      CAPTURE(k);
      REQUIRE(after.first - before.first <= 0);
      REQUIRE(after.second == before.second);
      REQUIRE(std::ranges::equal(x, expected, [](double a, double b) {
        return std::abs(a - b) <= 1e-8 * (1 + std::abs(b));
      }));
      if (!has_met_fault) break;
    }
    CHECK(faults > 0);
  }
}

void spoil_by(std::atomic<long>& countdown, const std::string& id) {
  spoil_in_turn(
      id, [&](const Device& /*device*/, long k) { countdown = k; },
      [&](const Trial& /*trial*/) { return countdown.exchange(0) <= 0; });
}

TEST_SUITE_BEGIN("device");

TEST_CASE("each allocation on the host fails in turn") {
  on_each_device([](const Device& device) { spoil_by(allocations_to_fault, device.info().id); });
}

TEST_CASE("a cap that rises stops the allocations on the device in turn") {
  on_each_device([](const Device& device) {
    spoil_in_turn(
        device.info().id,
        [](const Device& own, long k) {
          own.cap_memory(k == 0 ? 0
                                : own.memory_in_use() + 100 * k +
                                      std::lround(std::pow(1.1, std::min(k, 400L))));
        },
        [](const Trial& trial) {
          trial.device.cap_memory(0);
          return trial.failures > 0;
        });
  });
}

TEST_SUITE_END();
TEST_SUITE_BEGIN("host");

TEST_CASE("each call of a backend fails in turn") {
  const std::string library = built_library("tests/libfaulty.so");
  register_backend("faulty", library);
  auto* const countdown =
      static_cast<std::atomic<long>*>(dlsym(dlopen(library.c_str(), RTLD_NOW), "calls_to_fault"));
  REQUIRE(countdown != nullptr);
  for (const char* id : {"faulty:0", "faulty:1"}) spoil_by(*countdown, id);
}

TEST_SUITE_END();

}  // namespace
}  // namespace carya::test
