// Chooses a method by the values, and times the phases.
#include <atomic>
#include <carya/solve.hpp>

#include "device_choice.hpp"
#include "instantiate.hpp"
#include "message.hpp"
#include "parallel.hpp"
#include "pattern.hpp"
#include "phase.hpp"
#include "registry.hpp"

namespace carya {
namespace {

using detail::run_phase;

template <Scalar T>
void check_rhs(Index rows, const HostMatrix<T>& b) {
  detail::check_host_matrix(b.rows, b.columns, std::ssize(b.values));
  if (b.rows == rows) return;
  detail::fail("the matrix has ", rows, " rows, but the right-hand side is ", b.rows, " x ",
               b.columns);
}

/// What the values are, by the test that the factorizations apply.
struct Structure {
  bool is_hermitian = false;
  bool is_symmetric = false;
  bool has_positive_diagonal = false;
};

template <Scalar T>
Structure structure_of(const SparseMatrix<T>& a) {
  if (a.rows() != a.columns()) return {};
  const detail::Pattern& pattern = a.pattern().data();
  if (RealScalar<T> && pattern.mirrors_real_values()) {
    return {true, true, detail::for_all(pattern.rows, [&](detail::Int i) {
              const detail::Int e = pattern.find(i, i);
              return e >= 0 && std::real(detail::entry_value(pattern, a.values(), e)) > 0;
            })};
  }
  const auto values = detail::tabulate(pattern.row_start.back(), [&](detail::Int e) {
    return detail::entry_value(pattern, a.values(), e);
  });
  const auto at = [&](detail::Int i, detail::Int j) {
    const detail::Int e = pattern.find(i, j);
    return e < 0 ? T{} : values[e];
  };
  std::vector<double> allowed(pattern.rows);
  detail::for_each_index(pattern.rows, [&](detail::Int i) {
    for (detail::Int e = pattern.row_start[i]; e < pattern.row_start[i + 1]; ++e) {
      allowed[i] += detail::asymmetry_tolerance<T> / 2 * std::abs(values[e]);
    }
  });
  std::atomic<bool> is_hermitian = true;
  std::atomic<bool> is_symmetric = true;
  std::atomic<bool> has_positive_diagonal = true;
  const auto require = [](std::atomic<bool>& property, bool holds) {
    if (!holds && property) property = false;
  };
  detail::for_each_index(pattern.rows, [&](detail::Int i) {
    if (!is_hermitian && !is_symmetric) return;
    require(has_positive_diagonal, std::real(at(i, i)) > 0);
    for (detail::Int e = pattern.row_start[i]; e < pattern.row_start[i + 1]; ++e) {
      const detail::Int j = pattern.column[e];
      const T opposite = at(j, i);
      const auto is_close = [&](T other) {
        return values[e] == other ||
               std::abs(values[e] - other) <= std::min(allowed[i], allowed[j]);
      };
      require(is_hermitian, is_close(conjugate(opposite)));
      require(is_symmetric, is_close(opposite));
    }
  });
  return {is_hermitian, is_symmetric, has_positive_diagonal};
}

template <Scalar T>
Method first_choice(const SparseMatrix<T>& a, const Structure& structure) {
  if (a.rows() != a.columns()) return Method::qr;
  if (structure.is_hermitian && structure.has_positive_diagonal) return Method::cholesky;
  return structure.is_hermitian || structure.is_symmetric ? Method::ldlt : Method::lu;
}

template <Scalar T>
detail::Job job_of(Index right_hand_sides) {
  return {sizeof(Real<T>) == sizeof(float), ComplexScalar<T>, right_hand_sides};
}

/// Analyses and factors. Without a device, it opens the quickest once the analysis tells the work.
template <Scalar T>
Factorization<T> factor(std::optional<Device>& device, Method method, const SparseMatrix<T>& a,
                        Index right_hand_sides, const SolveOptions& options, Report& report) {
  const Analysis analysis = run_phase(options, "analyze", report.ms.analyze, [&] {
    return Analysis(method, a,
                    {.ordering = options.ordering,
                     .factorizations = 1,
                     .for_accelerator = device && !device->info().is_host});
  });
  if (!device) {
    device = run_phase(options, "start", report.ms.start, [&] {
      return Device::open(detail::quickest_device(analysis, job_of<T>(right_hand_sides)));
    });
  }
  if (options.threads != 0) device->set_threads(options.threads);
  return run_phase(options, "factor", report.ms.factor, [&] {
    Factorization<T> factors(*device, analysis, options.factor);
    try {
      factors.refactor(a);
    } catch (const NotPositiveDefinite&) {
      if (options.method != Method::automatic) throw;
    }
    return factors;
  });
}

}  // namespace

template <Scalar T>
Solution<HostMatrix<T>> solve(const SparseMatrix<T>& a, const HostMatrix<T>& b,
                              const SolveOptions& options) {
  check_rhs(a.rows(), b);
  const detail::ThreadLimit limit(options.threads);
  Report report;
  std::optional<Device> device;
  if (!detail::is_automatic(options.device))
    device =
        run_phase(options, "start", report.ms.start, [&] { return Device::open(options.device); });
  const Structure structure =
      run_phase(options, "analyze", report.ms.analyze, [&] { return structure_of(a); });
  report.symmetry = structure.is_hermitian && ComplexScalar<T>
                        ? Symmetry::hermitian
                        : (structure.is_symmetric ? Symmetry::symmetric : Symmetry::general);
  if (is_iterative(options.method)) {
    if (!device) {
      device = run_phase(options, "start", report.ms.start, [&] {
        return Device::open(detail::quickest_device(a.pattern(), job_of<T>(b.columns)));
      });
    }
    if (options.threads != 0) device->set_threads(options.threads);
    report.device = device->info().id;
    HostMatrix<T> x = detail::iterate(*device, a, b, options, report);
    return {std::move(x), std::move(report)};
  }
  Factorization<T> factors = [&] {
    {
      const Method method =
          options.method == Method::automatic ? first_choice(a, structure) : options.method;
      Factorization<T> first = factor(device, method, a, b.columns, options, report);
      if (first.status().outcome == Outcome::factored) return first;
    }
    return factor(device, Method::ldlt, a, b.columns, options, report);
  }();
  HostMatrix<T> x{a.columns(), b.columns, std::vector<T>(a.columns() * b.columns)};
  report.accuracy = run_phase(options, "solve", report.ms.solve,
                              [&] { return factors.solve(b.values, x.values); });
  if (options.estimate_condition) report.condition = factors.condition();
  report.device = factors.device().info().id;
  const Analysis& analysis = factors.analysis();
  report.method = analysis.method();
  report.status = factors.status();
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
