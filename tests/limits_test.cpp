// What is very large, very deep, very long, or does not fit.
#include <unistd.h>

#include <fstream>

#include "support.hpp"

namespace carya::test {
namespace {

Index resident_bytes() {
  Index mapped = 0;
  Index resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

/// Solves for x_i = 1 + i mod 3, and returns the largest error.
template <Scalar T>
double error_of_solve(const Device& device, const Analysis& analysis, const SparseMatrix<T>& a) {
  const auto wanted = [](Index i) { return static_cast<T>(1 + i % 3); };
  std::vector<T> b(a.rows());
  for_entries(a, [&](Index i, Index j, T value) { b[i] += value * wanted(j); });
  Factorization<T> factors(device, analysis);
  factors.refactor(a);
  double error = 0;
  for (Index i = 0; const T value : solution(factors, b))
    error = std::max<double>(std::abs(value - wanted(i++)), error);
  return error;
}

void check_path(const Device& device, Index n) {
  const auto a = laplacian<double>(grid(n, 1), 2.5);
  for (const auto& [method, ordering] : {std::pair(Method::cholesky, Ordering::automatic),
                                         {Method::cholesky, Ordering::none},
                                         {Method::ldlt, Ordering::rcm},
                                         {Method::lu, Ordering::amd},
                                         {Method::qr, Ordering::none}}) {
    INFO(std::string(to_string(method)), " by ", std::string(to_string(ordering)));
    CHECK(
        error_of_solve(
            device,
            Analysis(method, a, {.ordering = ordering, .for_accelerator = !device.info().is_host}),
            a) < 1e-12);
  }
}

TEST_SUITE_BEGIN("device");

TEST_CASE("a factorization that cannot fit says what it needs, and the device stays usable") {
  on_each_device([](const Device& device) {
    Random random(1);
    const auto a = dominant<double>(grid(20, 20, 20), random);
    for (const Method method : {Method::cholesky, Method::ldlt, Method::lu, Method::qr}) {
      const Analysis analysis(method, a);
      const Index need = analysis.memory<double>(device);
      const Device own = Device::open(device.info().id);
      const Index before = device.memory_in_use();
      device.cap_memory(before + need / 2);
      const std::string refusal =
          failure<OutOfMemory>([&] { Factorization<double>(own, analysis); });
      CHECK(device.memory_in_use() == before);
      // Beside the vectors, and large arrays' rounding up to huge pages.
      device.cap_memory(before + need + need / 10 + 8000000);
      CHECK(error_of_solve(own, analysis, a) < 1e-10);
      device.cap_memory(0);
      check_contains(refusal, text("needs about ", need / 1000000 + 1, " MB"));
      check_contains(refusal, "cap");
    }
    // In its own order, an arrow's factor is full: a terabyte.
    Edges arrow{500000};
    for (Index v = 1; v < arrow.vertices; ++v) arrow.add(0, v);
    const auto full = dominant<double>(arrow, random);
    check_contains(failure<OutOfMemory>([&] { Cholesky(device, full, {Ordering::none}); }),
                   "needs about");
    CHECK(error_of_solve(device, Analysis(Method::cholesky, full), full) < 1e-9);
    check_contains(failure<InvalidArgument>([&] { device.cap_memory(-1); }), "negative");
  });
}

TEST_CASE("a deep tree") {
  on_each_device([](const Device& device) { check_path(device, 100000); });
}

TEST_CASE("the matching of a long chain with unequal entries") {
  constexpr Index n = 400000;
  Triplets<double> chain{n, n};
  for (Index i = 0; i < n; ++i) {
    chain.add(i, i, 1);
    if (i > 0) chain.add(i, i - 1, i % 3 == 0 ? 0.5 : 2);
  }
  CHECK(Analysis(Method::lu, chain.matrix()).factor_entries() < 20 * n);
}

TEST_CASE("memory stays flat over 10,000 rounds") {
  on_each_device([](const Device& device) {
    Random random(1);
    const auto a = dominant<double>(grid(7, 6), random);
    const std::vector<double> b(a.rows(), 1);
    std::vector<double> x(a.rows());
    std::vector<double> values(a.values().size());
    std::vector<Factorization<double>> all;
    for (const Method method : {Method::cholesky, Method::ldlt, Method::lu, Method::qr})
      all.emplace_back(device, Analysis(method, a));
    const auto rounds = [&](int count) {
      for (int round = 0; round < count; ++round) {
        std::ranges::transform(a.values(), values.begin(),
                               [&](double value) { return value * (1 + random.value() / 200); });
        for (Factorization<double>& factors : all) {
          factors.refactor(values);
          factors.solve(b, x);
        }
      }
    };
    rounds(100);
    const Index held = device.memory_in_use();
    const Index resident = resident_bytes();
    rounds(10000);
    MESSAGE("the device holds ", held, " bytes, then ", device.memory_in_use(), "; the process ",
            resident, ", then ", resident_bytes());
    CHECK(device.memory_in_use() == held);
    // AddressSanitizer keeps what is freed.
    if (!is_sanitized()) CHECK(resident_bytes() - resident < 200000);
  });
}

TEST_SUITE_END();

// These need up to 60 GB, and run only when asked for.
TEST_SUITE("large" * doctest::skip()) {
  TEST_CASE("a path of ten million vertices") {
    on_each_device([](const Device& device) { check_path(device, 10000000); });
  }

  TEST_CASE_TEMPLATE("dense kernels of order 50,000", T, float, double, std::complex<float>) {
    on_each_device([](const Device& device) {
      // A = u v^T + v u^T, in small integers, so that every sum is exact.
      constexpr Index n = 50000;
      std::array<std::vector<T>, 3> host;
      Random random(1);
      for (std::vector<T>& vector : host) {
        for (Index i = 0; i < n; ++i)
          vector.push_back(make_scalar<T>(static_cast<double>(random.below(5) - 2),
                                          static_cast<double>(random.below(2))));
      }
      const auto dot_x = [&](int k) {
        return std::inner_product(host[k].begin(), host[k].end(), host[2].begin(), T{});
      };
      const T u_x = dot_x(0);
      const T v_x = dot_x(1);
      std::vector<T> expected(n);
      for (Index i = 0; i < n; ++i) expected[i] = host[0][i] * v_x + host[1][i] * u_x;

      const Vector<T> u(device, host[0]);
      const Vector<T> v(device, host[1]);
      const Vector<T> x(device, host[2]);
      const Vector<T> y(device, n);
      const Matrix<T> a(device, n, n);
      const Vector<T> zeros(device, std::vector<T>(n));
      for (Index j = 0; j < n; ++j) copy(zeros, a.column(j));
      for (const auto& triangle : {lower(a), upper(a)}) {
        copy(zeros, vector_view(device, a.data(), n, n + 1));
        syr2(1, u, v, triangle);
        symv(1, triangle, x, 0, y);
        CHECK((y.download() == expected));
      }
      for (const Transpose transpose : {Transpose::no, Transpose::yes}) {
        gemv(1, a, x, 0, y, transpose);
        CHECK((y.download() == expected));
      }
      const View<T> whole = vector_view(device, a.data(), n * n);
      whole.block(n * n - 7, 0, 1, 1).upload(std::vector<T>{100});
      scal(2, whole);
      CHECK(iamax(whole) == n * n - 7);
      CHECK(whole.block(n * n - 7, 0, 1, 1).download() == std::vector<T>{200});
    });
  }

  TEST_CASE("factors of more than 2^31 entries") {
    for (const auto& [method, side] : {std::pair(Method::cholesky, 150), {Method::lu, 126}}) {
      const auto a = laplacian<double>(grid(side, side, side), 6);
      const Analysis analysis(method, a);
      MESSAGE(std::string(to_string(method)), " has ", analysis.factor_entries(), " entries");
      REQUIRE(analysis.factor_entries() > Index{1} << 31);
      on_each_device(
          [&](const Device& device) { CHECK(error_of_solve(device, analysis, a) < 1e-10); });
    }
  }
}

}  // namespace
}  // namespace carya::test
