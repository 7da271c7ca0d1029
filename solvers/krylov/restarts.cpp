#include "krylov/restarts.hpp"

#include <bit>
#include <carya/blas.hpp>
#include <cmath>

#include "call.hpp"
#include "cancel_flag.hpp"
#include "instantiate.hpp"
#include "pattern.hpp"

namespace carya::detail {
namespace {

constexpr int longest_restart = 1000;

std::unique_ptr<KrylovMethod> make_method(Method method, Run& run, int restart, Index size) {
  if (!is_iterative(method))
    fail(to_string(method), " is no iterative method; use cg, bicgstab, gmres or minres");
  if (restart < 1 || restart > longest_restart)
    fail("the restart length is ", restart, "; it must be from 1 to ", longest_restart);
  if (method == Method::gmres)
    return make_gmres(run, static_cast<int>(std::clamp<Index>(size, 1, restart)));
  if (method == Method::cg) return make_cg(run);
  return method == Method::bicgstab ? make_bicgstab(run) : make_minres(run);
}

LinearMap matching(const LinearMap& a, const LinearMap* m) {
  if (a.is_identity() && a.size > 0) fail("A is the preconditioner 'none', which is no matrix");
  if (m == nullptr) return {a.device, a.size};
  require_device(a.device, m->device, "the preconditioner");
  if (m->processes && m->processes != a.processes)
    fail("the preconditioner is shared by other processes than A");
  if (m->size != a.size) fail("A has ", a.size, " rows, but the preconditioner has ", m->size);
  return *m;
}

/// Judges whether the runs still get anywhere.
class Headway {
 public:
  explicit Headway(double first) : mark_(first) {}

  /// A run that thought it was done has to halve the true residual. One that was cut off, as a
  /// cycle of GMRES is, only has to lessen it noticeably.
  bool is_over_after(double residual, Stop stop) {
    constexpr int patience = 3;
    constexpr double noticeable = 1e-6;
    const bool has_gained = residual < mark_ * (stop == Stop::reached ? 0.5 : 1 - noticeable);
    if (has_gained) mark_ = residual;
    idle_runs_ = has_gained ? 0 : idle_runs_ + 1;
    return idle_runs_ == patience;
  }

 private:
  double mark_;
  int idle_runs_ = 0;
};

}  // namespace

template <Scalar T>
Restarts<T>::Restarts(Method method, const Operator<T>& a, const std::optional<Operator<T>>& m,
                      int restart)
    : name_(method),
      a_(a.data()),
      m_(matching(a_, m ? &m->data() : nullptr)),
      queueing_(std::max(a_.queueing, m_.queueing)),
      run_(a_, m_, type_of<T>, epsilon<T>),
      method_(make_method(method, run_, restart, a_.size + a_.others_size)),
      steps_(a_.device, run_, *method_, queueing_ != LinearMap::Queueing::direct) {}

template <Scalar T>
View<T> Restarts<T>::view(Column column) const {
  return vector_view(device(), static_cast<T*>(column.data), a_.size);
}

template <Scalar T>
double Restarts<T>::norm_of(const View<const T>& v) const {
  const double own = nrm2(v);
  if (!a_.processes) return own;
  double most = std::isfinite(own) ? own : 0;
  a_.processes->maximize({&most, 1});
  const double scale = most > 0 ? most : 1;
  double squares = own / scale * (own / scale);
  a_.processes->add({&squares, 1});
  return scale * std::sqrt(squares);
}

template <Scalar T>
bool Restarts<T>::in_any_process(bool holds) const {
  double any = holds ? 1 : 0;
  if (a_.processes) a_.processes->maximize({&any, 1});
  return any > 0;
}

template <Scalar T>
double Restarts<T>::true_residual(const View<const T>& b) {
  run_.multiply(run_.x(), run_.d());
  run_.end_step();
  copy(b, view(run_.r()));
  axpy(-1, view(run_.d()), view(run_.r()));
  return norm_of(view(run_.r()));
}

/// Steps after the last cost little if they are gated, and a reading of the device costs several.
template <Scalar T>
Index Restarts<T>::steps_ahead(Index iterations, const IterationOptions& options) const {
  if (device().info().is_host || queueing_ == LinearMap::Queueing::direct) return 1;
  const Index share =
      queueing_ == LinearMap::Queueing::gated ? iterations / 2 + Steps::batch : iterations / 4;
  const Index most = options.on_iteration ? std::min(options.lag, Run::kept_estimates - 1) + 1
                                          : Run::kept_estimates;
  const Index ahead = std::min(share, most);
  return ahead < Steps::batch ? std::bit_floor(std::max(static_cast<unsigned>(ahead), 1U))
                              : ahead / Steps::batch * Steps::batch;
}

template <Scalar T>
auto Restarts<T>::iterate(double scale, const IterationOptions& options, Convergence& result)
    -> Ending {
  method_->start();
  run_.end_step();
  const Index most =
      std::min(options.max_iterations - result.iterations, method_->traits.longest_run);
  Run::State state;
  bool is_stopped = false;
  while (state.steps < most && state.stop == Stop::none && !is_stopped) {
    stop_if_cancelled();
    const Index first = state.steps;
    steps_.queue(first, std::min(steps_ahead(result.iterations, options), most - first));
    run_.read(state);
    for (Index step = first; step < state.steps; ++step) {
      result.history.push_back(scale * state.estimate(step));
      ++result.iterations;
      is_stopped = is_stopped || (options.on_iteration &&
                                  !options.on_iteration(result.iterations, result.history.back()));
    }
    is_stopped = in_any_process(is_stopped);
  }
  run_.set_gated(false);
  method_->finish(state.steps);
  run_.add_correction();
  return {state.stop, is_stopped};
}

template <Scalar T>
Termination Restarts<T>::run_until_done(const View<const T>& b, const View<T>& x,
                                        const IterationOptions& options, Norms start,
                                        Convergence& result) {
  auto [norm, b_norm] = start;
  if (!std::isfinite(norm) || !std::isfinite(b_norm)) return Termination::not_finite;
  if (options.max_iterations == 0) return Termination::iteration_limit;
  const double tolerance = tolerance_of<T>(options);
  Headway headway(result.residual);
  for (bool has_missed = false; result.residual > tolerance;) {
    // An estimate far below rounding says nothing. After a near miss, a run aims lower than it
    // must.
    const double wanted = tolerance * b_norm / norm;
    run_.begin(norm, std::clamp(wanted, epsilon<T> / 16, has_missed ? 0.25 : 1.0));
    const Index before = result.iterations;
    const auto [stop, is_stopped] = iterate(norm / b_norm, options, result);
    norm = true_residual(b);
    const double residual = result.history.back() = norm / b_norm;
    has_missed = stop == Stop::reached;
    const bool is_stuck = headway.is_over_after(residual, stop);
    const auto keep_x = [&] {
      copy(view(run_.x()), x);
      result.residual = residual;
    };
    if (residual < result.residual) keep_x();
    if (stop == Stop::not_finite || !std::isfinite(residual)) return Termination::not_finite;
    if (!is_stopped && stop == Stop::breakdown &&
        (is_stuck || result.iterations == before || !method_->traits.outlives_breakdown))
      return Termination::breakdown;
    if (is_stopped || result.iterations == options.max_iterations) {
      keep_x();
      return is_stopped ? Termination::stopped : Termination::iteration_limit;
    }
    if (is_stuck) return Termination::stagnation;
  }
  return Termination::converged;
}

template <Scalar T>
Convergence Restarts<T>::solve(const View<const T>& b, const View<T>& x,
                               const IterationOptions& options) {
  const double tolerance = tolerance_of<T>(options);
  if (!(tolerance >= 0) || options.max_iterations < 0 || options.lag < 0) {
    fail("the tolerance is ", tolerance, ", the iteration limit ", options.max_iterations,
         " and the lag ", options.lag, "; each must be at least 0");
  }
  require_vectors(device(), a_.size, b, "b", x, "x");
  require_apart(x, "x", b, "b");
  a_.require_ready();
  m_.require_ready();
  if (a_.size + a_.others_size == 0) return {.history = {0}};
  if (!a_.is_fixed || !m_.is_fixed) steps_.forget();
  run_.abandon();  // The caller's function may have thrown.
  run_.set_gated(false);

  const double b_norm = norm_of(b);
  double norm = b_norm;
  if (options.has_guess && b_norm != 0) {
    copy(x, view(run_.x()));
    norm = true_residual(b);
  } else {
    run_.set(run_.x(), {});
    run_.end_step();
    copy(view(run_.x()), x);
    copy(b, view(run_.r()));
  }
  Convergence result{.residual = b_norm == 0 ? 0 : norm / b_norm};
  result.history.push_back(result.residual);
  const Termination ending = run_until_done(b, x, options, {norm, b_norm}, result);
  device().synchronize();
  result.termination = result.residual <= tolerance ? Termination::converged : ending;
  return result;
}

#define CARYA_INSTANTIATE(T) template class Restarts<T>;
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya::detail
