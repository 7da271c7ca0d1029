// Counts the calls of glibc's allocator, which this program stands in for.
#include <doctest/doctest.h>

#include <atomic>
#include <carya/carya.hpp>
#include <numbers>

#include "problems.hpp"

namespace {

std::atomic<long> allocations = 0;

/// Kokkos Kernels names each of its calls with a short string, which version 5 then extends.
constexpr bool is_name(std::size_t size) { return size < 48 || size == 65; }

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-*)
extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);

void* malloc(std::size_t size) noexcept {
  if (!is_name(size)) ++allocations;
  return __libc_malloc(size);
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  ++allocations;
  return __libc_memalign(alignment, size);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-*)

namespace carya::conformance {
namespace {

/// In a round after the first.
template <class Round>
long allocations_of(const Round& round) {
  round();
  const long before = allocations;
  round();
  return allocations - before;
}

TEST_CASE("refactor and solve allocate nothing") {
  const Device device = Device::open("cpu");
  CHECK(allocations_of([&] { const Vector<double> v(device, 1); }) == 1);
  Random random(1);
  for (const Edges& edges : {grid(6, 5), grid(22, 20, 18)}) {
    for (const Method method : {Method::cholesky, Method::ldlt, Method::lu, Method::qr}) {
      INFO(std::string(to_string(method)), " of ", edges.vertices, " rows");
      const SparseMatrix<double> a =
          method == Method::cholesky ? dominant<double>(edges, random)
          : method == Method::ldlt
              ? saddle_point<double>(edges, edges.vertices / 3, random).matrix(Symmetry::symmetric)
              : unsymmetric<double>(edges, random).matrix();
      const Analysis analysis(method, a);
      Factorization<double> factors(device, analysis);
      const Vector<double> values(device, a.values());
      const Matrix<double> b(device, a.rows(), 3, random.values<double>(3 * a.rows()));
      const Matrix<double> x(device, a.rows(), 3);
      CHECK(allocations_of([&] { factors.refactor(values); }) == 0);
      CHECK(allocations_of([&] { factors.solve(b, x); }) == 0);
      CHECK(allocations_of([&] { factors.solve(b, x, Transpose::yes); }) == 0);
      Batch<double> batch(device, analysis, 1);
      CHECK(allocations_of([&] {
              batch.refactor(values);
              batch.solve(b, x);
            }) == 0);
    }
  }
}

TEST_CASE("nor do a condition estimate, a regularization or least squares") {
  const Device device = Device::open("cpu");
  const Edges edges = grid(100, 1);
  const auto nearly_singular =
      laplacian<double>(edges, 2 * std::cos(std::numbers::pi / 101) + 1e-10);
  Triplets<double> tall{199, 100};
  for (Index i = 0; i < 199; ++i) tall.add(i, i / 2, 1);
  const auto count = [&](Method method, const SparseMatrix<double>& a,
                         const FactorOptions& options) {
    Factorization<double> factors(device, Analysis(method, a), options);
    const std::vector<double> b(a.rows(), 1);
    std::vector<double> x(a.columns());
    return allocations_of([&] {
      factors.refactor(a);
      factors.solve(b, x);
    });
  };
  CHECK(count(Method::cholesky, nearly_singular, {}) == 0);
  CHECK(count(Method::lu, nearly_singular, {}) == 0);
  CHECK(count(Method::ldlt, laplacian<double>(edges, 3),
              {.regularization = std::vector(100, 1e-9)}) == 0);
  CHECK(count(Method::qr, tall.matrix(), {}) == 0);
}

TEST_CASE("nor do the dense kernels after reserve") {
  const Device device = Device::open("cpu");
  constexpr Index n = 1500;
  const Matrix<double> a(device, n, n, std::vector(n * n, 0.0));
  const Matrix<double> v(device, n, 16, std::vector(n * 16, 0.0));
  use_tuning(device, {{"d", true, n, symv_shapes(device, "d", n).back()}});
  reserve<double>(device, n, 8);
  const long before = allocations;
  for (const Index order : {Index{10}, Index{700}, n}) {
    const auto x = v.block(0, 0, order, 1);
    const auto y = v.block(0, 8, order, 1);
    symv(1, lower(a.block(0, 0, order, order)), v.block(0, 0, order, 8), 0,
         v.block(0, 8, order, 8));
    gemv(1, a.block(0, 0, order, n), v.column(0), 0, y);
    gemv(1, a.block(0, 0, order, n), x, 0, v.column(8), Transpose::yes);
    syr2(1, x, y, upper(a.block(0, 0, order, order)));
    axpy(dot(x, y) + nrm2(vector_view(device, a.data(), n * n)), x, y);
  }
  CHECK(allocations == before);
}

}  // namespace
}  // namespace carya::conformance

int main(int argc, char** argv) { return doctest::Context(argc, argv).run(); }
