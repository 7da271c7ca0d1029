// What may come between a program and its calls: a cancellation, and a fork.
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "support.hpp"

namespace carya::test {

TEST_SUITE_BEGIN("device");

TEST_CASE("a cancelled call leaves its objects usable") {
  on_each_device([](const Device& device) {
    Random random(1);
    const Index side = is_sanitized() ? 12 : 22;
    const SparseMatrix<double> a = dominant<double>(grid(side, side, side), random);
    const std::vector<double> b(a.rows(), 1);
    std::atomic<int> flag = 0;
    const CancelScope scope(flag);
    for (const Method method : {Method::cholesky, Method::lu, Method::qr}) {
      Factorization<double> factors(device, Analysis(method, a));
      factors.refactor(a);
      const std::vector<double> expected = solution(factors, b);
      // Whenever the flag is set, some round sees it.
      std::jthread canceller([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        flag = 1;
      });
      CHECK_THROWS_AS(for (;;) factors.refactor(a), Cancelled);
      CHECK_THROWS_AS(Analysis(method, a), Cancelled);
      flag = 0;
      CHECK_THROWS_AS(solution(factors, b), InvalidArgument);
      factors.refactor(a);
      CHECK(solution(factors, b) == expected);
    }

    IterativeSolver cg(Method::cg, CsrMatrix(device, a));
    std::vector<double> x(a.rows());
    CHECK_THROWS_AS(
        cg.solve(b, x, {.on_iteration = [&](Index, double) { return (flag = 1) == 1; }}),
        Cancelled);
    flag = 0;
    CHECK(cg.solve(b, x).termination == Termination::converged);
  });
}

TEST_SUITE_END();
TEST_SUITE_BEGIN("host");

TEST_CASE("a forked child solves, though its parent had threads") {
  Random random(2);
  const SparseMatrix<double> a = dominant<double>(grid(25, 25, 25), random);
  const std::vector<double> b(a.rows(), 1);
  const auto run = [&] { return solve(a, b, {.device = "cpu", .threads = 3}).x; };
  const std::vector<double> expected = run();
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);
    _exit(run() == expected ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

TEST_SUITE_END();

}  // namespace carya::test
