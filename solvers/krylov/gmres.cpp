// One cycle of flexible GMRES, preconditioned from the right, with classical Gram-Schmidt. A step
// is four passes, of which two read the basis. The Hessenberg matrix H has a row vector g with g H
// = 0 and g(0) = 1, and the least residual is 1 / |g|. So the device needs no rotations, and the
// host solves for d once a cycle.
#include <cmath>
#include <utility>

#include "krylov/method.hpp"

namespace carya::detail {
namespace {

using Complex = std::complex<double>;

/// The y that minimises |e_0 + H y|, for a Hessenberg H of that many columns, which it overwrites.
/// An unknown whose column depends on those before it is 0.
std::vector<Complex> least_squares(std::vector<Complex>& entries, int leading, int columns,
                                   double negligible) {
  const auto h = [&](int i, int j) -> Complex& { return entries[i + j * leading]; };
  std::vector<Complex> y(columns + 1);
  y[0] = -1;
  for (int j = 0; j < columns; ++j) {
    double size = 0;
    for (int i = 0; i <= j + 1; ++i) size = std::max(size, std::abs(h(i, j)));
    const double length = std::hypot(std::abs(h(j, j)), std::abs(h(j + 1, j)));
    if (!(length > negligible * size)) {
      columns = j;
      break;
    }
    const Complex cosine = h(j, j) / length;
    const Complex sine = h(j + 1, j) / length;
    const auto rotate = [&](Complex& upper, Complex& lower) {
      lower =
          cosine * lower - sine * std::exchange(upper, conj(cosine) * upper + conj(sine) * lower);
    };
    for (int k = j; k < columns; ++k) rotate(h(j, k), h(j + 1, k));
    rotate(y[j], y[j + 1]);
  }
  y.resize(columns);
  for (int j = columns - 1; j >= 0; --j) {
    y[j] /= h(j, j);
    for (int i = 0; i < j; ++i) y[i] -= h(i, j) * y[j];
  }
  return y;
}

class Gmres : public KrylovMethod {
 public:
  Gmres(Run& run, int restart)
      : KrylovMethod({.period = restart, .longest_run = restart}),
        run_(run),
        restart_(restart),
        is_flexible_(!run.preconditioner().is_fixed),
        g_(run.allocate({.vectors = restart + (is_flexible_ ? restart : 1),
                         .numbers = (restart + 1) * (restart + 1)})) {}

  void start() override { scale_ = norm_ = g(0) = run_.one_value; }

  void step(int j) override {
    run_.set(v(j), scale_ * v(j));
    const Column w = v(j + 1);
    run_.multiply(run_.precondition(v(j), z(is_flexible_ ? j : 0)), w);
    const carya_block basis = run_.basis(v(0), j + 1);
    run_.project(basis, w, h(0, j));
    run_.subtract(basis, h(0, j), w);
    const Number square = real(run_.dot(w, w));
    const Number length = sqrt(square);
    h(j + 1, j) = length;
    scale_ = run_.one_value / length;

    const Number rest = run_.compute(CARYA_INNER, g(0), h(0, j), j + 1);
    const Number gained = abs(rest) * norm_;
    const Number whole = sqrt(square + gained * gained);
    run_.break_if_less(whole, run_.tiny);
    g(j + 1) = run_.zero_value - rest * scale_;
    norm_ = norm_ * length / whole;
    run_.conclude(norm_);
  }

  void finish(Index steps) override {
    const auto columns = static_cast<int>(steps);
    std::vector<Complex> entries = run_.fetch(h(0, 0), columns * (restart_ + 1));
    const std::vector<Complex> y = least_squares(entries, restart_ + 1, columns, run_.epsilon());
    if (y.empty()) return;
    run_.give(g(0), y);
    const auto count = static_cast<int>(y.size());
    run_.subtract(run_.basis(is_flexible_ ? z(0) : v(0), count), g(0), run_.d());
    if (is_flexible_ || run_.preconditioner().is_identity()) return;
    run_.set(run_.d(), run_.precondition(run_.d(), z(0)));
  }

 private:
  [[nodiscard]] Column v(int j) const { return run_.column(j - 1); }
  /// M^-1 v(j). A fixed preconditioner can be applied to their combination instead.
  [[nodiscard]] Column z(int j) const { return run_.column(restart_ + j); }
  [[nodiscard]] Variable g(int i) const { return Variable(run_.number(g_.at + i)); }
  [[nodiscard]] Variable h(int i, int j) const { return g(i + (j + 1) * (restart_ + 1)); }

  Run& run_;
  int restart_;
  bool is_flexible_;
  Number g_;  ///< And after it, H.
  Variable scale_ = run_.variable();
  Variable norm_ = run_.variable();
};

}  // namespace

std::unique_ptr<KrylovMethod> make_gmres(Run& run, int restart) {
  return std::make_unique<Gmres>(run, restart);
}

}  // namespace carya::detail
