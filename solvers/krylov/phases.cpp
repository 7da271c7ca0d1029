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

/// Judges solutions in the terms of a direct solve.
template <Scalar T>
class Judge {
 public:
  explicit Judge(const CsrMatrix<T>& a)
      : a_(a), row_norms_(a.device(), a.rows()), r_(a.device(), a.rows()) {
    Queue& queue = a.device().queue();
    queue.call(queue.sparse().inspect, &a.data().csr(), nullptr, 0, row_norms_.data(), &found_);
  }

  /// Its tolerance is the backward error that a residual of that 2-norm implies.
  [[nodiscard]] Accuracy measure(const View<const T>& b, const View<const T>& x,
                                 double allowed) const {
    copy(b, r_);
    spmv(-1, a_, x, 1, r_);
    carya_residual_norms norms{};
    find_norms<T>(row_norms_, r_, x, b, &norms);
    Accuracy accuracy = accuracy_of(norms, found_.norm);
    const double scale = found_.norm * norms.x + norms.b;
    accuracy.tolerance = allowed_error<T>(0) + (scale > 0 ? allowed / scale : 0);
    return accuracy;
  }

 private:
  CsrMatrix<T> a_;
  Vector<double> row_norms_;
  Vector<T> r_;
  carya_inspection found_{};
};

}  // namespace

template <Scalar T>
void iterate(const SparseMatrix<T>& a, const View<const T>& b, const View<T>& x,
             const SolveOptions& options, Report& report) {
  const CsrMatrix<T> matrix = run_phase(options, "analyze", report.ms.analyze, [&] {
    const CsrMatrix<T> made(b.device(), a);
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
  report.convergence = run_phase(options, "solve", report.ms.solve, [&] {
    IterativeSolver<T> solver(options.method, matrix, preconditioner, options.restart);
    const Judge<T> judge(matrix);
    Convergence longest;
    for (Index c = 0; c < b.columns(); ++c) {
      const double norm = nrm2(b.column(c));
      if (!std::isfinite(norm))
        require_finite_rhs<T>(b.column(c).download(), c, matrix.data().base());
      Convergence convergence = solver.solve(b.column(c), x.column(c), options.iteration);
      const Accuracy accuracy =
          judge.measure(b.column(c), x.column(c), norm * tolerance_of<T>(options.iteration));
      const double tolerance = std::max(report.accuracy.tolerance, accuracy.tolerance);
      keep_worst(report.accuracy, accuracy);
      report.accuracy.tolerance = tolerance;
      if (convergence.iterations >= longest.iterations) longest = std::move(convergence);
    }
    return longest;
  });
}

#define CARYA_INSTANTIATE(T)                                                          \
  template void iterate(const SparseMatrix<T>&, const View<const T>&, const View<T>&, \
                        const SolveOptions&, Report&);
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya::detail
