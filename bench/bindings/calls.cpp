// The same two calls through C++ and C, for bench/interfaces.py to time in turn with Python's.
#include <carya.h>

#include <carya/carya.hpp>

#include "status.hpp"
#include "workloads.hpp"

using namespace carya;

namespace {

const Device& queue(const char* id = "") {
  static const Device device = Device::open(id);
  return device;
}

}  // namespace

extern "C" {

/// Before all else.
CARYA_API void bench_open(const char* id) { queue(id); }

CARYA_API void bench_write(const char* workload, const char* path) {
  write_matrix_market(path, bench::make_matrix(workload));
}

CARYA_API void symv_cpp(carya_device* /*device*/, int n, const double* a, const double* x,
                        double* y) {
  symv(1, lower(matrix_view(queue(), a, n, n, n)), vector_view(queue(), x, n), 0,
       vector_view(queue(), y, n));
}

CARYA_API void symv_c(carya_device* device, int n, const double* a, const double* x, double* y) {
  bench::check(carya_dsymv(device, 'L', n, 1, a, n, x, 1, 0, y, 1));
}

/// From 1-based CSR arrays on the host to x.
CARYA_API void solve_cpp(carya_device* /*device*/, int n, int entries, const int* start,
                         const int* column, const double* values, const double* b, double* x) {
  const SparseMatrix<double> a(
      SparsePattern::csr(n, n, std::span(start, n + 1), std::span(column, entries), {.base = 1}),
      {values, values + entries});
  std::ranges::copy(solve(a, std::span(b, n), {.device = queue().info().id}).x, x);
}

CARYA_API void solve_c(carya_device* device, int n, int entries, const int* start,
                       const int* column, const double* values, const double* b, double* x) {
  const carya_pattern pattern{n, n, entries, start, column, CARYA_CSR, CARYA_GENERAL, 1, 0};
  carya_matrix* a = nullptr;
  bench::check(carya_dcreate_matrix(nullptr, &pattern, values, &a));
  bench::check(carya_dsolve(device, a, 1, b, n, x, n, nullptr, nullptr));
  carya_free_matrix(a);
}
}
