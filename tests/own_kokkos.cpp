// An application with a Kokkos of its own, which it starts after Carya's and ends before it.
#include <doctest/doctest.h>

#include <Kokkos_Core.hpp>
#include <carya/solve.hpp>

#include "problems.hpp"

namespace {

std::vector<double> solve_cube() {
  using namespace carya::conformance;
  return carya::solve(laplacian<double>(grid(20, 20, 20), 6), std::vector(8000, 1.0),
                      {.device = "cpu"})
      .x;
}

TEST_CASE("beside the application's own Kokkos") {
  // The first use is inside an OpenMP region, where Kokkos itself would refuse to start.
  std::vector<double> before;
#pragma omp parallel num_threads(2)
#pragma omp single
  before = solve_cube();
  CHECK(before[0] == doctest::Approx(0.666997357463));
  CHECK(solve_cube() == before);

  REQUIRE(!Kokkos::is_initialized());
  Kokkos::initialize();
  CHECK(solve_cube() == before);
  int same = 0;
  Kokkos::parallel_reduce(
      Kokkos::RangePolicy<Kokkos::OpenMP>(0, 3),
      [&](int, int& sum) { sum += solve_cube() == before ? 1 : 0; }, same);
  CHECK(same == 3);
  Kokkos::finalize();

  CHECK(solve_cube() == before);
}

}  // namespace

int main(int argc, char** argv) { return doctest::Context(argc, argv).run(); }
