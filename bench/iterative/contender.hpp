// What the benchmark of iterative solvers and SpMV times. Each library is a program of its own.
#pragma once

#include <carya/iterative.hpp>
#include <memory>
#include <string>
#include <vector>

namespace carya::bench {

/// A system in sorted 0-based CSR.
struct System {
  SparsePattern pattern;
  std::vector<double> values;
  std::vector<double> b;

  [[nodiscard]] int rows() const { return static_cast<int>(pattern.rows()); }
  [[nodiscard]] int entries() const { return static_cast<int>(pattern.entries()); }
};

/// Every method starts from 0, is preconditioned from the right, and stops on |b - Ax| / |b|.
struct Task {
  Method method;
  Preconditioning preconditioning;
  double tolerance;
  int max_iterations;
  /// Whether to stop on that norm even where the library must be slowed down to know it.
  bool is_for_count;
};

/// The constructor puts the system's arrays in the library's memory. Each call waits for its end.
class Contender {
 public:
  Contender() = default;
  Contender(const Contender&) = delete;
  Contender& operator=(const Contender&) = delete;
  virtual ~Contender() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  /// Of several processes, the one that prints.
  [[nodiscard]] virtual bool is_leader() const { return true; }

  /// Frees what the last `set_up` made.
  virtual void clear_set_up() = 0;
  /// Makes the library's matrix from the arrays, and makes the preconditioner.
  virtual void set_up(const Task& task) = 0;
  /// Returns the iterations.
  virtual int solve(const Task& task) = 0;
  /// x = A b or A^T b, that many times, after a `set_up`.
  virtual void multiply(bool transposed, int times) = 0;
  virtual std::vector<double> x() = 0;
};

std::unique_ptr<Contender> make_contender(const Device& device, const System& system);

/// For the contenders that work in a device's memory.
class DeviceContender : public Contender {
 public:
  DeviceContender(const Device& device, const System& system)
      : row_start_(device, system.pattern.row_start()),
        column_(device, system.pattern.column()),
        values_(device, system.values),
        b_(device, system.b),
        x_(device, system.b) {}

  std::vector<double> x() override { return x_.download(); }

 protected:
  Vector<int> row_start_, column_;
  Vector<double> values_, b_, x_;
};

}  // namespace carya::bench
