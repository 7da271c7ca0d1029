// Lets a Krylov method be written as mathematics, on vectors and scalars that stay on the device.
// Statements gather in a carya_pass, which is queued when the next cannot join it: within a pass
// the vectors change first, then their sums are taken, and then the scalars change.
#pragma once

#include <array>
#include <exception>
#include <span>

#include "krylov/linear_map.hpp"
#include "queue.hpp"

namespace carya::detail {

class Program;

/// A scalar on the device. The result of an expression lasts until Program::end_step.
struct Number {
  Program* program;
  int at;
};

/// A scalar that keeps its value from step to step.
class Variable : public Number {
 public:
  explicit Variable(Number place) : Number(place) {}
  Variable(const Variable&) = default;
  ~Variable() = default;

  /// These copy the value.
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  Variable& operator=(const Number& value);
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
  Variable& operator=(const Variable& value) { return *this = static_cast<const Number&>(value); }
};

Number operator+(Number a, Number b);
Number operator-(Number a, Number b);
Number operator*(Number a, Number b);
/// 0 if b is 0.
Number operator/(Number a, Number b);
Number real(Number a);
Number abs(Number a);
Number sqrt(Number a);

/// A vector of the workspace.
struct Column {
  void* data;

  friend bool operator==(Column, Column) = default;
};

/// A sum of multiples of vectors.
class Combination {
 public:
  struct Term {
    Column column;
    int number, sign;
  };

  /// Zero.
  Combination() = default;
  Combination(Column x);
  Combination(Number factor, Column x) : terms_{Term{x, factor.at, 1}}, size_(1) {}

  [[nodiscard]] std::span<const Term> terms() const { return std::span(terms_).first(size_); }
  [[nodiscard]] Combination plus(const Combination& other, int sign) const;

 private:
  std::array<Term, CARYA_STATEMENT_TERMS> terms_{};
  int size_ = 0;
};

inline Combination operator*(Number factor, Column x) { return {factor, x}; }
inline Combination operator+(const Combination& a, const Combination& b) { return a.plus(b, 1); }
inline Combination operator-(const Combination& a, const Combination& b) { return a.plus(b, -1); }

class Program {
 public:
  /// The first registers. The host sets them, and the gate is 0.
  static constexpr int gate = 0;
  static constexpr int zero = 1;
  static constexpr int one = 2;

  Program(const LinearMap& a, carya_scalar type) : map_(a), queue_(a.device.queue()), type_(type) {}

  void use_numbers(carya_complex* numbers) { numbers_ = numbers; }
  /// Whether the passes that follow do nothing once the gate is shut.
  void set_gated(bool is_gated);

  [[nodiscard]] Number number(int at) { return {this, at}; }
  /// A register of its own, for good. All come before the first step.
  Variable variable();
  /// Queues what is left, and frees the expressions' registers.
  void end_step();
  /// Forgets what has not been queued.
  void abandon();

  void set(Column x, const Combination& value);
  /// Returns `to`, or for the identity `from`. A diagonal can be made positive.
  Column apply(const LinearMap& map, Column from, Column to, bool positive = false);
  /// a^H b.
  Number dot(Column a, Column b);
  /// The numbers from `first` become basis^H x.
  void project(const carya_block& basis, Column x, Number first);
  /// x loses the basis times the numbers from `first`.
  void subtract(const carya_block& basis, Number first, Column x);

  Number compute(carya_opcode opcode, Number a, Number b, int count = 0);
  void emit(carya_opcode opcode, int to, Number a, Number b, int count = 0);

  /// Whether the queue is keeping the work for a replay.
  bool is_recording = false;

 private:
  void flush();
  void queue_among(Collective& processes);
  int temporary();
  /// Makes room in the pass for a statement, which may bring this many new vectors.
  carya_statement& statement(carya_statement_kind kind, std::span<const Column> columns);
  [[nodiscard]] bool fits(std::span<const Column> columns) const;
  [[nodiscard]] int find(Column x) const;
  std::int16_t read(Column x);
  std::int16_t write(Column x);
  void call(const LinearMap& map, Column from, Column to);

  const LinearMap& map_;
  Queue& queue_;
  carya_scalar type_;
  carya_complex* numbers_ = nullptr;
  bool is_gated_ = false;
  int variables_ = one + 1;
  int temporaries_ = 0;
  carya_pass pass_{};
};

/// Runs a backend's operation whose body is `work`, and throws what that threw.
template <class Work, class Call>
void with_body(const Work& work, const Call& call) {
  struct Context {
    const Work& work;
    std::exception_ptr failure;
  } context{work, {}};
  call(
      [](void* address) {
        auto& own = *static_cast<Context*>(address);
        try {
          own.work();
        } catch (...) {
          own.failure = std::current_exception();
        }
      },
      &context);
  if (context.failure) std::rethrow_exception(context.failure);
}

}  // namespace carya::detail
