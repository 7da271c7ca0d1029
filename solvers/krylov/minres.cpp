// MINRES, for a Hermitian A and a positive definite M. It minimises the residual in the norm of
// M^-1, so r is carried along for its 2-norm. With Jacobi a step is three passes, which beside A
// read or write 20 vectors.
#include "krylov/method.hpp"

namespace carya::detail {
namespace {

class Minres : public KrylovMethod {
 public:
  explicit Minres(Run& run) : KrylovMethod({.period = 2}), run_(run) {
    run.allocate({.vectors = 6});
  }

  void start() override {
    for (const Column x : {v(1), w(0), w(1)}) run_.set(x, {});
    run_.set(v(0), run_.r());
    const Column image = run_.precondition(v(0), z(0), true);
    const Number square = run_.dot(v(0), image);
    run_.break_if_less(square, run_.tiny);
    phi_bar_ = beta_ = sqrt(square);
    cosine_ = run_.zero_value - run_.one_value;
    run_.set(z(0), run_.one_value / beta_ * image);
  }

  void step(int now) override {
    const int next = 1 - now;

    // Lanczos, where v has the norm beta and z = M^-1 v / beta.
    run_.multiply(z(now), z(next));
    const Number alpha = real(run_.dot(z(now), z(next)));
    const Number of_now = alpha / beta_;
    // The last rotation, on the tridiagonal matrix's new column.
    const Number delta = cosine_ * delta_bar_ + sine_ * alpha;
    const Number gamma_bar = sine_ * delta_bar_ - cosine_ * alpha;

    run_.set(v(next), z(next) - of_now * v(now) - of_last_ * v(next));
    const Column image = run_.precondition(v(next), z(next), true);
    const Number square = real(run_.dot(v(next), image));
    run_.break_if_less(square, run_.zero_value);
    const Number beta = sqrt(square);
    const Number gamma = sqrt(gamma_bar * gamma_bar + square);
    run_.break_if_less(gamma, run_.tiny);
    const Number over_beta = run_.one_value / beta;
    const Number over_gamma = run_.one_value / gamma;
    const Number of_old = epsilon_ * over_gamma;
    const Number of_recent = delta * over_gamma;
    epsilon_ = sine_ * beta;
    delta_bar_ = run_.zero_value - cosine_ * beta;
    cosine_ = gamma_bar * over_gamma;
    sine_ = beta * over_gamma;
    const Number phi = cosine_ * phi_bar_;
    const Number of_v = phi * over_gamma;
    const Number of_r = sine_ * sine_;

    run_.set(w(now), over_gamma * z(now) - of_old * w(now) - of_recent * w(next));
    run_.set(run_.d(), run_.d() + phi * w(now));
    run_.set(z(next), over_beta * image);
    run_.set(run_.r(), of_r * run_.r() - of_v * v(next));
    run_.conclude(sqrt(run_.dot(run_.r(), run_.r())));
    phi_bar_ = sine_ * phi_bar_;
    of_last_ = beta / beta_;
    beta_ = beta;
  }

 private:
  [[nodiscard]] Column v(int k) const { return run_.column(k); }
  [[nodiscard]] Column z(int k) const { return run_.column(2 + k); }
  /// The directions in which d changes.
  [[nodiscard]] Column w(int k) const { return run_.column(4 + k); }

  Run& run_;
  Variable beta_ = run_.variable();
  Variable of_last_ = run_.variable();
  Variable cosine_ = run_.variable();
  Variable sine_ = run_.variable();
  Variable delta_bar_ = run_.variable();
  Variable epsilon_ = run_.variable();
  Variable phi_bar_ = run_.variable();
};

}  // namespace

std::unique_ptr<KrylovMethod> make_minres(Run& run) { return std::make_unique<Minres>(run); }

}  // namespace carya::detail
