// BiCGStab, preconditioned from the right, so that r is A's own residual. With Jacobi a step is
// five passes, which beside A twice read or write 25 vectors.
#include "krylov/method.hpp"

namespace carya::detail {
namespace {

class Bicgstab : public KrylovMethod {
 public:
  explicit Bicgstab(Run& run) : KrylovMethod({.outlives_breakdown = true}), run_(run) {
    run.allocate({.vectors = run.preconditioner().is_identity() ? 4 : 6});
  }

  void start() override {
    run_.set(shadow(), run_.r());
    run_.set(p(), {});
    run_.set(v(), {});
    rho_ = run_.dot(shadow(), run_.r());
  }

  void step(int /*phase*/) override {
    const Column r = run_.r();
    run_.set(p(), r + beta_ * p() - beta_omega_ * v());
    const Column y = run_.precondition(p(), run_.column(4));

    run_.multiply(y, v());
    const Number sigma = run_.dot(shadow(), v());
    const Number v_square = run_.dot(v(), v());
    run_.break_if_less(abs(sigma) / sqrt(v_square), run_.negligible);
    const Number alpha = rho_ / sigma;

    run_.set(r, r - alpha * v());
    const Column z = run_.precondition(r, run_.column(5));

    run_.multiply(z, t());
    const Number along = run_.dot(t(), r);
    const Number omega = along / run_.dot(t(), t());  // 0 if half the step was enough.

    run_.set(run_.d(), run_.d() + alpha * y + omega * z);
    run_.set(r, r - omega * t());
    const Number rho = run_.dot(shadow(), r);
    const Number norm = sqrt(run_.dot(r, r));
    run_.conclude(norm);
    run_.break_if_zero(omega);
    run_.break_if_less(abs(rho) / norm, run_.negligible);
    beta_omega_ = rho / rho_ * alpha;
    beta_ = beta_omega_ / omega;
    rho_ = rho;
  }

 private:
  [[nodiscard]] Column shadow() const { return run_.column(0); }
  [[nodiscard]] Column p() const { return run_.column(1); }
  [[nodiscard]] Column v() const { return run_.column(2); }
  [[nodiscard]] Column t() const { return run_.column(3); }

  Run& run_;
  Variable rho_ = run_.variable();
  Variable beta_ = run_.variable();
  Variable beta_omega_ = run_.variable();
};

}  // namespace

std::unique_ptr<KrylovMethod> make_bicgstab(Run& run) { return std::make_unique<Bicgstab>(run); }

}  // namespace carya::detail
