// The Krylov methods as an application would write them on a library's separate calls.
#pragma once

#include <array>
#include <cmath>
#include <utility>

#include "contender.hpp"

namespace carya::bench {

template <class Library>
class Composed {
 public:
  static int vectors(const Task& task) {
    return task.method == Method::gmres ? usual_restart + 3 : (task.method == Method::cg ? 3 : 7);
  }

  /// `room` has that many vectors, and then one number for each of GMRES's.
  Composed(Library& library, const Task& task, int n, double* room, const double* b, double* x)
      : on_(library), task_(task), n_(n), room_(room), b_(b), x_(x) {}

  /// Returns the iterations.
  int solve() {
    on_.clear(x_);
    on_.copy(b_, column(0));
    target_ = task_.tolerance * norm(b_);
    if (task_.method == Method::cg) cg();
    if (task_.method == Method::bicgstab) bicgstab();
    if (task_.method == Method::minres) minres();
    while (task_.method == Method::gmres && gmres_cycle()) {
      on_.copy(b_, column(0));
      on_.product(-1, x_, 1, column(0));
    }
    return iterations_;
  }

 private:
  [[nodiscard]] double* column(int k) const { return room_ + Index{k} * n_; }
  /// A dot product is quicker than a norm that cannot overflow.
  [[nodiscard]] double norm(const double* x) const { return std::sqrt(on_.dot(x, x)); }
  bool goes_on(double residual) {
    return ++iterations_ < task_.max_iterations && residual > target_;
  }

  void cg() {
    const auto [r, p, q] = std::array{column(0), column(1), column(2)};
    on_.precondition(r, p);
    for (double rho = on_.dot(r, p);;) {
      on_.product(1, p, 0, q);
      const double alpha = rho / on_.dot(p, q);
      on_.update(alpha, p, 1, x_);
      on_.update(-alpha, q, 1, r);
      if (!goes_on(norm(r))) return;
      on_.precondition(r, q);
      const double last = std::exchange(rho, on_.dot(r, q));
      on_.update(1, q, rho / last, p);
    }
  }

  void bicgstab() {
    const auto [r, shadow, p, v, t, z] =
        std::array{column(0), column(1), column(2), column(3), column(4), column(5)};
    on_.copy(r, shadow);
    on_.copy(r, p);
    for (double rho = on_.dot(r, r);;) {
      on_.precondition(p, z);
      on_.product(1, z, 0, v);
      const double alpha = rho / on_.dot(shadow, v);
      on_.update(alpha, z, 1, x_);
      on_.update(-alpha, v, 1, r);
      on_.precondition(r, z);
      on_.product(1, z, 0, t);
      const double omega = on_.dot(t, r) / on_.dot(t, t);
      on_.update(omega, z, 1, x_);
      on_.update(-omega, t, 1, r);
      if (!goes_on(norm(r))) return;
      const double last = std::exchange(rho, on_.dot(shadow, r));
      on_.update(-omega, v, 1, p);
      on_.update(1, r, rho / last * alpha / omega, p);
    }
  }

  void minres() {
    auto [r, v, last_v, z, q, w, last_w] =
        std::array{column(0), column(1), column(2), column(3), column(4), column(5), column(6)};
    for (double* const x : {last_v, w, last_w}) on_.clear(x);
    on_.copy(r, v);
    on_.precondition(v, z);
    double beta = std::sqrt(on_.dot(v, z));
    auto [ratio, cosine, sine, delta_bar, epsilon, phi_bar] =
        std::array{0.0, -1.0, 0.0, 0.0, 0.0, beta};
    do {
      on_.product(1 / beta, z, -ratio, last_v);
      const double alpha = on_.dot(z, last_v) / beta;
      on_.update(-alpha / beta, v, 1, last_v);
      std::swap(v, last_v);
      on_.precondition(v, q);
      const double next = std::sqrt(on_.dot(v, q));
      const double delta = cosine * delta_bar + sine * alpha;
      const double gamma_bar = sine * delta_bar - cosine * alpha;
      const double gamma = std::hypot(gamma_bar, next);
      on_.update(1 / (beta * gamma), z, -epsilon / gamma, last_w);
      on_.update(-delta / gamma, w, 1, last_w);
      std::swap(w, last_w);
      std::swap(z, q);
      epsilon = sine * next;
      delta_bar = -cosine * next;
      cosine = gamma_bar / gamma;
      sine = next / gamma;
      on_.update(cosine * phi_bar, w, 1, x_);
      on_.update(-cosine * phi_bar / gamma, v, sine * sine, r);
      phi_bar *= sine;
      ratio = next / std::exchange(beta, next);
    } while (goes_on(norm(r)));
  }

  /// Returns whether another is needed.
  bool gmres_cycle() {
    constexpr int m = usual_restart;
    const auto [z, sum, numbers] = std::array{column(m + 1), column(m + 2), column(m + 3)};
    std::array<std::array<double, m + 1>, m> h{};
    std::array<std::pair<double, double>, m> rotations{};
    std::array<double, m + 1> y{norm(column(0))};
    const auto rotate = [&](int i, auto& x) {
      const auto [cosine, sine] = rotations.at(i);
      x.at(i + 1) = cosine * x.at(i + 1) -
                    sine * std::exchange(x.at(i), cosine * x.at(i) + sine * x.at(i + 1));
    };
    bool is_unfinished = true;
    int j = 0;
    for (double length = y[0]; j < m && is_unfinished; ++j) {
      on_.scale(1 / length, column(j));
      on_.precondition(column(j), z);
      on_.product(1, z, 0, column(j + 1));
      on_.gemv(true, j + 1, 1, column(0), column(j + 1), 0, numbers);
      on_.gemv(false, j + 1, -1, column(0), numbers, 1, column(j + 1));
      length = h.at(j).at(j + 1) = norm(column(j + 1));
      on_.transfer(numbers, h.at(j).data(), j + 1);
      for (int i = 0; i < j; ++i) rotate(i, h.at(j));
      const double whole = std::hypot(h.at(j).at(j), length);
      rotations.at(j) = {h.at(j).at(j) / whole, length / whole};
      rotate(j, h.at(j));
      rotate(j, y);
      is_unfinished = goes_on(std::abs(y.at(j + 1)));
    }
    for (int k = j - 1; k >= 0; --k) {
      y.at(k) /= h.at(k).at(k);
      for (int i = 0; i < k; ++i) y.at(i) -= h.at(k).at(i) * y.at(k);
    }
    on_.transfer(y.data(), numbers, j);
    on_.gemv(false, j, 1, column(0), numbers, 0, sum);
    on_.precondition(sum, z);
    on_.update(1, z, 1, x_);
    return is_unfinished;
  }

  Library& on_;
  const Task& task_;
  int n_;
  double* room_;
  const double* b_;
  double* x_;
  double target_ = 0;
  int iterations_ = 0;
};

}  // namespace carya::bench
