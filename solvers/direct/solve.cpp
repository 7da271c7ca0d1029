#include <carya/solve.hpp>
#include <chrono>

#include "instantiate.hpp"
#include "message.hpp"

namespace carya {
namespace {

/// Announces a phase, runs it, and records how long it took.
template <class Work>
auto run_phase(const SolveOptions& options, std::string_view name, double& ms, const Work& work) {
  if (options.on_phase) options.on_phase(name);
  const auto start = std::chrono::steady_clock::now();
  auto result = work();
  ms = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  return result;
}

template <Scalar T>
void check_rhs(Index rows, const HostMatrix<T>& b) {
  detail::check_host_matrix(b.rows, b.columns, std::ssize(b.values));
  if (b.rows == rows) return;
  detail::fail("the matrix has ", rows, " rows, but the right-hand side is ", b.rows, " x ",
               b.columns);
}

}  // namespace

template <Scalar T>
Solution<HostMatrix<T>> solve(const SparseMatrix<T>& a, const HostMatrix<T>& b,
                              const SolveOptions& options) {
  check_rhs(a.rows(), b);
  Report report;
  const Device device =
      run_phase(options, "start", report.ms.start, [&] { return Device::open(options.device); });
  if (options.threads != 0) device.set_threads(options.threads);
  const Analysis analysis = run_phase(options, "analyze", report.ms.analyze, [&] {
    return Analysis(a.pattern(), {.ordering = options.ordering, .factorizations = 1});
  });
  Cholesky<T> factors =
      run_phase(options, "factor", report.ms.factor, [&] { return Cholesky(device, analysis, a); });
  HostMatrix<T> x{a.columns(), b.columns, std::vector<T>(a.columns() * b.columns)};
  report.accuracy = run_phase(options, "solve", report.ms.solve,
                              [&] { return factors.solve(b.values, x.values); });
  if (options.estimate_condition) report.condition = factors.condition();
  report.device = device.info().id;
  report.method = Method::cholesky;
  report.ordering = analysis.ordering();
  report.factor_entries = analysis.factor_entries();
  report.flops = analysis.flops();
  return {std::move(x), std::move(report)};
}

template <RealScalar R>
Solution<HostMatrix<std::complex<R>>> solve(const SparseMatrix<R>& a,
                                            const HostMatrix<std::complex<R>>& b,
                                            const SolveOptions& options) {
  check_rhs(a.rows(), b);
  HostMatrix<R> parts{b.rows, 2 * b.columns, {}};
  for (const std::complex<R>& value : b.values) parts.values.push_back(value.real());
  for (const std::complex<R>& value : b.values) parts.values.push_back(value.imag());
  const auto [x, report] = solve(a, parts, options);
  const std::size_t half = x.values.size() / 2;
  std::vector<std::complex<R>> values(half);
  for (std::size_t e = 0; e < half; ++e) values[e] = {x.values[e], x.values[half + e]};
  return {{x.rows, b.columns, std::move(values)}, report};
}

#define CARYA_INSTANTIATE(T)                                                           \
  template Solution<HostMatrix<T>> solve(const SparseMatrix<T>&, const HostMatrix<T>&, \
                                         const SolveOptions&);
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

template Solution<HostMatrix<std::complex<float>>> solve(const SparseMatrix<float>&,
                                                         const HostMatrix<std::complex<float>>&,
                                                         const SolveOptions&);
template Solution<HostMatrix<std::complex<double>>> solve(const SparseMatrix<double>&,
                                                          const HostMatrix<std::complex<double>>&,
                                                          const SolveOptions&);

}  // namespace carya
