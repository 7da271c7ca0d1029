// One run of a method: from d = 0 it works toward A d = r, for a residual r of norm 1.
#pragma once

#include <carya/dense.hpp>
#include <complex>
#include <vector>

#include "krylov/program.hpp"

namespace carya::detail {

/// The values of the gate.
enum class Stop : std::uint8_t { none, not_finite, reached, breakdown };
static_assert(static_cast<int>(Stop::not_finite) == CARYA_STOP_NOT_FINITE);

struct Needs {
  int vectors;
  int numbers = 0;
};

class Run : public Program {
 public:
  /// The estimates that the device keeps, and so the most steps between two readings.
  static constexpr int kept_estimates = 128;

  Run(const LinearMap& matrix, const LinearMap& preconditioner, Type type, double epsilon);

  // For a method.

  /// Its constructor calls this once. Returns the first of its further numbers.
  Number allocate(const Needs& needs);
  /// Its own vectors, and `count` adjacent ones as a basis. r comes just before them.
  [[nodiscard]] Column column(int k) const;
  [[nodiscard]] carya_block basis(Column first, int count) const;
  [[nodiscard]] Column r() const { return column(-1); }
  [[nodiscard]] Column d() const { return column(-2); }

  /// y = A x.
  void multiply(Column x, Column y) { apply(a_, x, y); }
  /// Returns M^-1 x, which is in `room` unless there is no preconditioner.
  Column precondition(Column x, Column room, bool positive = false) {
    return apply(m_, x, room, positive);
  }
  [[nodiscard]] const LinearMap& preconditioner() const { return m_; }

  [[nodiscard]] double epsilon() const { return epsilon_; }

  void break_if_less(Number a, Number b) {
    emit(CARYA_STOP_IF_LESS, static_cast<int>(Stop::breakdown), a, b);
  }
  void break_if_zero(Number a) { break_if_less(abs(a), tiny); }
  /// Counts a step, whose residual has about this norm, and stops if that is small enough.
  void conclude(Number norm);

  /// These wait for the device.
  [[nodiscard]] std::vector<std::complex<double>> fetch(Number first, int count) const;
  void give(Number first, std::span<const std::complex<double>> values) const;

  // For the loop around the runs.

  /// The iterate, which no method touches.
  [[nodiscard]] Column x() const { return column(-3); }
  /// Opens the gate, divides r by its `norm`, and clears d.
  void begin(double norm, double target);
  /// x gains d, times that norm.
  void add_correction();

  struct State {
    Stop stop = Stop::none;
    Index steps = 0;
    std::array<std::complex<double>, CARYA_REGISTERS + kept_estimates> numbers;

    /// For one of the latest steps, which count from 0.
    [[nodiscard]] double estimate(Index step) const {
      return numbers.at(CARYA_REGISTERS + step % kept_estimates).real();
    }
  };

  /// Waits for the device.
  void read(State& state) const;

  const Number zero_value = number(zero);
  const Number one_value = number(one);
  /// The least positive double, and the square of the vectors' epsilon.
  const Number tiny = variable();
  const Number negligible = variable();

 private:
  const LinearMap& a_;
  const LinearMap& m_;
  Type type_;
  double epsilon_;
  Index leading_;
  const Number norm_ = variable();
  const Number inverse_norm_ = variable();
  const Number target_ = variable();
  Variable steps_ = variable();
  /// The scalars, and then the vectors.
  Vector<std::complex<double>> memory_{a_.device, 0};
  std::byte* vectors_ = nullptr;
};

}  // namespace carya::detail
