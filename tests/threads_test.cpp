// Carya among the application's own threads.
#include <omp.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "support.hpp"

namespace carya::test {
namespace {

/// Work that is large enough to be shared among threads.
std::vector<double> work_on(const Device& device) {
  constexpr Index n = 700;
  Random random(1);
  const auto a = dominant<double>(grid(20, 20, 14), random);
  Cholesky cholesky(device, a, {Ordering::metis});
  cholesky = Cholesky(device, a, {Ordering::nd});
  const Vector<double> x(device, solution(cholesky, random.values<double>(a.rows())));
  const Vector<double> y(device, n);
  symv(1, lower(Matrix<double>(device, n, n, random.values<double>(n * n))), x.block(0, 0, n, 1), 0,
       y);
  return y.download();
}

TEST_SUITE_BEGIN("device");

TEST_CASE("any host thread gets the same bits, with its own queue or a shared one") {
  on_each_device([](const Device& device) {
    const std::vector<double> expected = work_on(device);
    std::atomic<int> same = 0;
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int t = 0; t < 4; ++t) {
      threads.emplace_back([&, t] {
        same +=
            same_bits(work_on(t < 2 ? device : Device::open(device.info().id)), expected) ? 1 : 0;
      });
    }
    threads.clear();
    CHECK(same == 4);
  });
}

TEST_CASE("more threads than cores, each with a queue and its solvers, get the bits of one alone") {
  Random random(1);
  const auto a = dominant<double>(grid(16, 15, 14), random);
  const std::vector<double> b = random.values<double>(a.rows());
  const Analysis shared(Method::lu, a);
  constexpr int kinds = 8;
  const auto work = [&](const std::string& id, int kind) {
    const Device own = Device::open(id);
    const auto method = static_cast<Method>(static_cast<int>(Method::cholesky) + kind);
    std::vector<double> x(b.size());
    if (is_iterative(method)) {
      const CsrMatrix matrix(own, a);
      IterativeSolver(method, matrix, Preconditioner(Preconditioning::ic0, matrix)).solve(b, x);
      return x;
    }
    Factorization<double> factors(own, method == Method::lu ? shared : Analysis(method, a));
    for (int round = 0; round < 3; ++round) factors.refactor(a);
    return solution(factors, b);
  };
  on_each_device([&](const Device& device) {
    std::array<std::vector<double>, kinds> alone;
    for (int kind = 0; kind < kinds; ++kind) alone.at(kind) = work(device.info().id, kind);
    std::atomic<int> same = 0;
    std::array<std::jthread, 24> threads;
    for (int t = 0; std::jthread& thread : threads) {
      thread = std::jthread([&, kind = t++ % kinds] {
        same += same_bits(work(device.info().id, kind), alone.at(kind)) ? 1 : 0;
      });
    }
    threads = {};
    CHECK(same == threads.size());
  });
}

TEST_CASE("inside the caller's OpenMP region") {
  on_each_device([](const Device& device) {
    const std::vector<double> expected = work_on(device);
    int same = 0;
#pragma omp parallel for num_threads(3) reduction(+ : same)
    for (int t = 0; t < 3; ++t)
      same += same_bits(work_on(Device::open(device.info().id)), expected) ? 1 : 0;
    CHECK(same == 3);
  });
}

TEST_CASE("the application keeps its OpenMP settings, random numbers and signal handlers") {
  on_each_device([](const Device& device) {
    const Device own = Device::open(device.info().id);
    own.set_threads(5);
    CHECK(own.threads() == (own.info().is_host ? 5 : 1));
    const int threads = omp_get_max_threads();
    struct sigaction handler{};
    struct sigaction before{};
    handler.sa_sigaction = [](int, siginfo_t*, void*) {};
    handler.sa_flags = SA_SIGINFO;
    sigaction(SIGTERM, &handler, &before);
    srandom(1);
    const long expected = ::random();
    srandom(1);
    omp_set_dynamic(1);

    CHECK(same_bits(work_on(own), work_on(device)));

    CHECK(omp_get_dynamic() == 1);
    omp_set_dynamic(0);
    const std::vector<double> usual = work_on(own);
    const int levels = omp_get_max_active_levels();
    omp_set_max_active_levels(0);
    CHECK(same_bits(work_on(own), usual));
    omp_set_max_active_levels(levels);
    CHECK(omp_get_max_threads() == threads);
    CHECK(::random() == expected);
    sigaction(SIGTERM, &before, &handler);
    CHECK((handler.sa_flags & SA_SIGINFO) != 0);
  });
}

TEST_SUITE_END;

}  // namespace
}  // namespace carya::test
