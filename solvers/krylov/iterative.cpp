// The public face of the iterative solvers, with the errors' texts and the conveniences for the
// host.
#include <array>
#include <carya/iterative.hpp>

#include "call.hpp"
#include "instantiate.hpp"
#include "krylov/restarts.hpp"
#include "message.hpp"

namespace carya {
namespace {

const char* advice(Method method, Termination termination) {
  if (termination == Termination::iteration_limit)
    return "allow more iterations, or use a stronger preconditioner";
  if (termination == Termination::not_finite)
    return "an operand holds NaN or Inf, or the iteration diverged; try gmres, or a direct method";
  if (termination == Termination::stagnation) {
    return "the tolerance may be below what rounding allows for this matrix, or the matrix may be "
           "singular or need a "
           "stronger preconditioner";
  }
  if (method == Method::cg)
    return "the matrix or the preconditioner is not definite; use minres or gmres";
  if (method == Method::minres)
    return "the preconditioner is not positive definite, or the matrix is singular; use jacobi, or "
           "gmres";
  return method == Method::bicgstab ? "use gmres, or another preconditioner"
                                    : "the matrix or the preconditioner is singular";
}

Convergence required(Method method, Convergence result, double tolerance) {
  const Termination termination = result.termination;
  if (termination == Termination::converged || termination == Termination::stopped) return result;
  const std::string text =
      detail::message(to_string(method), " did not converge (", to_string(termination), "): after ",
                      result.iterations, " iterations |b-Ax|/|b| is ", result.residual,
                      ", not within ", tolerance, "; ", advice(method, termination));
  throw NotConverged(text, std::move(result));
}

}  // namespace

const char* to_string(Termination termination) {
  constexpr std::array names{"converged",  "iteration limit", "stopped",
                             "stagnation", "breakdown",       "NaN or Inf"};
  return names.at(static_cast<std::size_t>(termination));
}

template <Scalar T>
IterativeSolver<T>::IterativeSolver(Method method, const Operator<T>& a,
                                    const std::optional<Operator<T>>& preconditioner, int restart) {
  a.data().together(
      {static_cast<double>(method), static_cast<double>(restart), preconditioner ? 1.0 : 0.0}, [&] {
        restarts_ = std::make_unique<detail::Restarts<T>>(method, a, preconditioner, restart);
      });
}

template <Scalar T>
IterativeSolver<T>::IterativeSolver(IterativeSolver&&) noexcept = default;
template <Scalar T>
IterativeSolver<T>& IterativeSolver<T>::operator=(IterativeSolver&&) noexcept = default;
template <Scalar T>
IterativeSolver<T>::~IterativeSolver() = default;

template <Scalar T>
detail::Restarts<T>& IterativeSolver<T>::restarts() const {
  if (!restarts_) detail::fail("this solver has been moved from");
  return *restarts_;
}

template <Scalar T>
Convergence IterativeSolver<T>::try_solve(const Input<T>& b, const Output<T>& x,
                                          const IterationOptions& options) {
  Convergence convergence;
  restarts().matrix().together(
      {detail::tolerance_of<T>(options), static_cast<double>(options.max_iterations),
       options.has_guess ? 1.0 : 0.0},
      [&] { convergence = restarts().solve(b, x, options); });
  return convergence;
}

template <Scalar T>
Convergence IterativeSolver<T>::try_solve(std::span<const T> b, std::span<T> x,
                                          const IterationOptions& options) {
  const Device& device = restarts().device();
  const Input<T> given = vector_view(device, b.data(), std::ssize(b));
  const Output<T> result = vector_view(device, x.data(), std::ssize(x));
  if (device.info().is_host) return try_solve(given, result, options);
  Convergence convergence;
  restarts().matrix().together({}, [&] {
    detail::require_apart(result, "x", given, "b");
    const Vector<T> staged(device, std::ssize(x));
    if (options.has_guess) staged.upload(x);
    convergence = try_solve(Vector<T>(device, b), staged, options);
    staged.download(x);
  });
  return convergence;
}

template <Scalar T>
Convergence IterativeSolver<T>::solve(const Input<T>& b, const Output<T>& x,
                                      const IterationOptions& options) {
  return required(restarts().method(), try_solve(b, x, options), detail::tolerance_of<T>(options));
}

template <Scalar T>
Convergence IterativeSolver<T>::solve(std::span<const T> b, std::span<T> x,
                                      const IterationOptions& options) {
  return required(restarts().method(), try_solve(b, x, options), detail::tolerance_of<T>(options));
}

#define CARYA_INSTANTIATE(T) template class IterativeSolver<T>;
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya
