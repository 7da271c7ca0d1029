// An iterative solve in one call, and its report.
#include <carya/blas.hpp>

#include "direct/policy.hpp"
#include "direct/refinement.hpp"
#include "direct/refusals.hpp"
#include "instantiate.hpp"
#include "krylov/approximation.hpp"
#include "krylov/restarts.hpp"
#include "phase.hpp"

namespace carya::detail {
namespace {

/// In the terms of a direct solve. Its tolerance is the backward error that the residual's implies.
template <Scalar T>
Accuracy measure(const CsrMatrix<T>& a, const View<const T>& b, const View<const T>& x,
                 double tolerance) {
  Queue& queue = a.device().queue();
  const Vector<double> row_norms(a.device(), a.rows());
  carya_inspection found{};
  queue.call(queue.sparse().inspect, &a.data().csr(), nullptr, 0, row_norms.data(), &found);
  const Vector<T> r(a.device(), a.rows());
  copy(b, r);
  spmv(-1, a, x, 1, r);
  carya_residual_norms norms{};
  find_norms<T>(row_norms, r, x, b, &norms);
  Accuracy accuracy = accuracy_of(norms, found.norm);
  const double scale = found.norm * norms.x + norms.b;
  accuracy.tolerance = allowed_error<T>(0) + (scale > 0 ? tolerance * nrm2(b) / scale : 0);
  return accuracy;
}

}  // namespace

template <Scalar T>
HostMatrix<T> iterate(const Device& device, const SparseMatrix<T>& a, const HostMatrix<T>& b,
                      const SolveOptions& options, Report& report) {
  const CsrMatrix<T> matrix = run_phase(options, "analyze", report.ms.analyze, [&] {
    const CsrMatrix<T> made(device, a);
    examine(made, to_string(options.method),
            options.method == Method::cg || options.method == Method::minres);
    return made;
  });
  const Preconditioner<T> preconditioner = run_phase(options, "factor", report.ms.factor, [&] {
    return Preconditioner<T>(options.preconditioning, matrix);
  });
  report.method = options.method;
  report.preconditioning = options.preconditioning;
  report.ordering = Ordering::none;
  return run_phase(options, "solve", report.ms.solve, [&] {
    if (options.iteration.has_guess) fail("carya::solve takes no guess; use an IterativeSolver");
    IterativeSolver<T> solver(options.method, matrix, preconditioner, options.restart);
    HostMatrix<T> result{b.rows, b.columns, std::vector<T>(b.values.size())};
    const Vector<T> rhs(device, b.rows);
    const Vector<T> x(device, b.rows);
    report.convergence.emplace();
    for (Index c = 0; c < b.columns; ++c) {
      const auto given = std::span(b.values).subspan(c * b.rows, b.rows);
      require_finite_rhs(given, c, matrix.data().base());
      rhs.upload(given);
      Convergence convergence = solver.solve(rhs, x, options.iteration);
      x.download(std::span(result.values).subspan(c * b.rows, b.rows));
      const Accuracy accuracy = measure<T>(matrix, rhs, x, tolerance_of<T>(options.iteration));
      const double tolerance = std::max(report.accuracy.tolerance, accuracy.tolerance);
      keep_worst(report.accuracy, accuracy);
      report.accuracy.tolerance = tolerance;
      if (convergence.iterations >= report.convergence->iterations)
        report.convergence = std::move(convergence);
    }
    return result;
  });
}

#define CARYA_INSTANTIATE(T)                                                                  \
  template HostMatrix<T> iterate(const Device&, const SparseMatrix<T>&, const HostMatrix<T>&, \
                                 const SolveOptions&, Report&);
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya::detail
