// Conjugate gradients, for an A and an M that are Hermitian and definite. With Jacobi a step is
// three passes, which beside A read or write 12 vectors.
#include "krylov/method.hpp"

namespace carya::detail {
namespace {

class Cg : public KrylovMethod {
 public:
  explicit Cg(Run& run) : KrylovMethod({}), run_(run) { run.allocate({.vectors = 2}); }

  void start() override {
    run_.set(p(), {});
    z_ = run_.precondition(run_.r(), q());
    rho_ = real(run_.dot(run_.r(), z_));
    run_.break_if_zero(rho_);
  }

  void step(int /*phase*/) override {
    const Column r = run_.r();
    finish(0);  // The last step's change to d waits for this reading of p.
    run_.set(p(), z_ + beta_ * p());

    run_.multiply(p(), q());
    const Number curvature = real(run_.dot(p(), q()));
    alpha_ = run_.zero_value;
    require_same_sign(curvature, curvature_);
    alpha_ = rho_ / curvature;

    run_.set(r, r - alpha_ * q());
    run_.precondition(r, q());
    const Number square = run_.dot(r, r);
    const Number rho = real(z_ == r ? square : run_.dot(r, z_));
    run_.conclude(sqrt(square));
    beta_ = rho / rho_;
    require_same_sign(rho, rho_);
  }

  void finish(Index /*steps*/) override { run_.set(run_.d(), run_.d() + alpha_ * p()); }

 private:
  [[nodiscard]] Column p() const { return run_.column(0); }
  /// A p, and then z.
  [[nodiscard]] Column q() const { return run_.column(1); }

  void require_same_sign(Number value, Variable& last) {
    run_.break_if_zero(value);
    run_.break_if_less(last / value, run_.zero_value);
    last = value;
  }

  Run& run_;
  Column z_{};  ///< M^-1 r.
  Variable alpha_ = run_.variable();
  Variable beta_ = run_.variable();
  Variable rho_ = run_.variable();
  Variable curvature_ = run_.variable();
};

}  // namespace

std::unique_ptr<KrylovMethod> make_cg(Run& run) { return std::make_unique<Cg>(run); }

}  // namespace carya::detail
