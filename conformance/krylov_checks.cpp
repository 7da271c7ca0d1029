// The Krylov methods, with each preconditioner.
#include <carya/iterative.hpp>

#include "checks.hpp"
#include "errors.hpp"
#include "guarded.hpp"

namespace carya::conformance {
namespace {

/// Hermitian, with every third row's diagonal negative.
template <Scalar T>
SparseMatrix<T> indefinite(const Edges& edges, Random& random) {
  SparseMatrix<T> a = dominant<T>(edges, random, 0.5);
  for (Index v = 0; v < edges.vertices; v += 3) a.values()[v] *= -1;
  return a;
}

template <Scalar T>
SparseMatrix<T> matrix_for(Method method, Preconditioning kind, const Edges& edges,
                           Random& random) {
  if (method == Method::cg || kind == Preconditioning::ic0) return dominant<T>(edges, random, 0.1);
  if (method == Method::minres)
    return kind == Preconditioning::ilu0 ? dominant<T>(edges, random)
                                         : indefinite<T>(edges, random);
  SparseMatrix<T> a = unsymmetric<T>(edges, random, false).matrix();
  for (T& value : a.values().last(edges.vertices)) value += std::abs(value) - std::real(value);
  return a;
}

/// The last estimate has to be the true residual, and the first run has to be enough: a restart
/// would hide a wrong recurrence.
template <Scalar T>
void try_method(const Device& device, Method method, Preconditioning kind, const Edges& edges,
                Random& random) {
  const SparseMatrix<T> a = matrix_for<T>(method, kind, edges, random);
  const std::vector<T> b = random.values<T>(a.rows());
  const double tolerance = std::same_as<Real<T>, float> ? 1e-4 : 1e-10;
  const std::string what =
      text(to_string(method), " with ", to_string(kind), ", ", a.rows(), " rows");
  std::vector<T> x(b.size());
  std::vector<double> estimates;
  Convergence result;
  const auto keep = [&](Index /*iteration*/, double residual) {
    estimates.push_back(residual);
    return true;
  };
  run_repeatably(device, a.rows() > 2000, what, [&](const Device& queue) {
    const CsrMatrix<T> matrix(queue, a);
    IterativeSolver solver(method, matrix, Preconditioner<T>(kind, matrix), 19);
    estimates.clear();
    result = solver.solve(b, x, {.tolerance = tolerance, .on_iteration = keep, .lag = 1000});
    // Later solves replay what the earlier ones recorded.
    for (int round = 0; round < (queue.offers("replay") ? 3 : 0); ++round) {
      std::vector<T> again(b.size());
      require(solver.solve(b, again, {.tolerance = tolerance}).history == result.history &&
                  same_bits(again, x),
              what, ": a second solve differs");
    }
    return x;
  });
  const double residual = relative_residual(a, x, b);
  require(residual <= tolerance + 8 * epsilon<T>, what, ": the residual is ", residual);
  require(std::abs(estimates.back() - residual) <= 0.01 * residual + 100 * epsilon<T>, what,
          ": the estimate is ", estimates.back(), ", but the residual is ", residual);
  require(std::ranges::count_if(estimates, [&](double e) { return e < 0.9 * tolerance; }) <= 1,
          what, ": it had to start again");
  require(result.iterations <= 400, what, ": it took ", result.iterations, " iterations");
}

template <Scalar T, Method method>
void check_method(const Device& device, Depth depth) {
  Random random(1);
  for (const auto kind : {Preconditioning::none, Preconditioning::jacobi, Preconditioning::ilu0,
                          Preconditioning::ic0}) {
    for (const Edges& edges : {Edges{1}, grid(3, 1), grid(11, 7, depth == Depth::brief ? 1 : 9)})
      try_method<T>(device, method, kind, edges, random);
    if (depth == Depth::full) try_method<T>(device, method, kind, grid(31, 29, 23), random);
  }
  try_method<T>(device, method, Preconditioning::jacobi,
                grid(at_depth(depth, 20, 70, 70), 67).with_dense_rows(1), random);
}

}  // namespace

void add_krylov_checks(std::vector<Check>& checks) {
  for_each_scalar([&]<Scalar T>(const std::string& type) {
    const std::vector<std::string> groups{"dense", "sparse", "krylov"};
    checks.push_back({"krylov: cg, " + type, groups, check_method<T, Method::cg>});
    checks.push_back({"krylov: bicgstab, " + type, groups, check_method<T, Method::bicgstab>});
    checks.push_back({"krylov: gmres, " + type, groups, check_method<T, Method::gmres>});
    checks.push_back({"krylov: minres, " + type, groups, check_method<T, Method::minres>});
  });
}

}  // namespace carya::conformance
