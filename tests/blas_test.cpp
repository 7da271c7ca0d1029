// What libcarya_blas does beyond the reference BLAS's own tests.
#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <complex>
#include <vector>

extern "C" {
void cblas_dsymv(int, int, int, double, const double*, int, const double*, int, double, double*,
                 int);
void cblas_zgemv(int, int, int, int, const void*, const void*, int, const void*, int, const void*,
                 void*, int);
}

namespace {

constexpr int row_major = 101;
constexpr int column_major = 102;
constexpr int conjugate_only = 114;
constexpr int lower = 122;

/// It is large enough for threads.
bool product_is_right() {
  constexpr int n = 1500;
  const std::vector<double> ones(n * n, 1);
  std::vector<double> y(n);
  cblas_dsymv(column_major, lower, n, 1, ones.data(), n, ones.data(), 1, 0, y.data(), 1);
  return y == std::vector<double>(n, n);
}

bool is_right_in_child() {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(product_is_right() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

// This comes first, so that OpenMP's threads exist before libcarya is loaded.
TEST_CASE("a forked child of a threaded program gets its products") {
  int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
  ++threads;
  REQUIRE(threads == 2);
  CHECK(is_right_in_child());
  CHECK(product_is_right());
  CHECK(is_right_in_child());
}

TEST_CASE("with alpha = 0 and beta = 1, y is not touched") {
  double y = -0.0;
  cblas_dsymv(column_major, lower, 1, 0, nullptr, 1, nullptr, 1, 1, &y, 1);
  CHECK(std::signbit(y));
}

TEST_CASE("GEMV takes OpenBLAS's conjugation without a transpose") {
  using Complex = std::complex<double>;
  constexpr Complex i(0, 1);
  constexpr Complex one = 1;
  constexpr Complex zero = 0;
  const std::array<Complex, 6> a{i, 2, 3, 4. * i, 5, 6};
  const std::array<Complex, 3> x{1, i, 2};
  std::array<Complex, 2> y;
  cblas_zgemv(row_major, conjugate_only, 2, 3, &one, a.data(), 3, x.data(), 1, &zero, y.data(), 1);
  CHECK(y == std::array{6. + i, 12. + i});
  cblas_zgemv(column_major, conjugate_only, 2, 3, &one, a.data(), 2, x.data(), 1, &zero, y.data(),
              1);
  CHECK(y == std::array<Complex, 2>{10. + 2. * i, 18});
}

}  // namespace

int main(int argc, char** argv) { return doctest::Context(argc, argv).run(); }
