// The scalars of a carya_pass: its coefficients, its sums, and its instructions.
#pragma once

#include "common/scalar.hpp"

namespace carya::backend {

using Number = Complex<double>;

/// What sums over entries of T are kept in.
template <class T>
using Wide = WithParts<T, double>;

/// sum + conj(a) b.
template <class T>
CARYA_SHARED Wide<T> add_inner(T a, T b, Wide<T> sum) {
  return multiply_add(conj(converted<Wide<T>>(a)), converted<Wide<T>>(b), sum);
}

CARYA_SHARED inline bool is_shut(const carya_complex* gate) {
  return gate != nullptr && gate->re != 0;
}

CARYA_SHARED inline const carya_complex* gate_of(const carya_pass& pass) {
  return pass.is_gated != 0 ? pass.numbers : nullptr;
}

/// A number as a coefficient of vectors of T.
template <class T>
CARYA_SHARED T coefficient(const carya_pass& pass, int number, int sign = 1) {
  return converted<T>(Number{pass.numbers[number].re, pass.numbers[number].im} * sign);
}

/// A method's scalars, whose registers may be a faster copy.
class Numbers {
 public:
  CARYA_SHARED Numbers(Number* registers, Number* all) : registers_(registers), all_(all) {}

  CARYA_SHARED Number& operator[](int k) const {
    return (k < CARYA_REGISTERS ? registers_ : all_)[k];
  }

  /// Keeps a pass's k-th sum, and returns whether it is finite.
  template <class Sum>
  [[nodiscard]] CARYA_SHARED bool take_sum(const carya_pass& pass, int k, Sum sum) const {
    (*this)[pass.kind == CARYA_PROJECT ? pass.sum[0].to + k : pass.sum[k].to] =
        converted<Number>(sum);
    return magnitude(sum) < HUGE_VAL;
  }

  CARYA_SHARED void run(const carya_instruction* code, int count, bool are_sums_finite) const {
    if (!are_sums_finite) {
      stop(CARYA_STOP_NOT_FINITE);
      return;
    }
    for (int k = 0; k < count; ++k) {
      const carya_instruction instruction = code[k];
      const Number a = (*this)[instruction.a];
      const Number b = (*this)[instruction.b];
      if (instruction.opcode == CARYA_STOP_IF_LESS) {
        if (a.re < b.re) {
          stop(instruction.to);
          return;
        }
      } else if (instruction.opcode == CARYA_APPEND) {
        (*this)[instruction.to + static_cast<int>(b.re) % instruction.count] = a;
      } else {
        (*this)[instruction.to] = result(instruction, a, b);
      }
    }
  }

 private:
  CARYA_SHARED void stop(int reason) const { registers_[0] = {static_cast<double>(reason), 0}; }

  [[nodiscard]] CARYA_SHARED Number result(const carya_instruction& instruction, Number a,
                                           Number b) const {
    switch (instruction.opcode) {
      case CARYA_ADD:
        return a + b;
      case CARYA_SUBTRACT:
        return a - b;
      case CARYA_MULTIPLY:
        return a * b;
      case CARYA_DIVIDE:
        if (b.im != 0) return a * reciprocal(b);
        return b.re == 0 ? Number{} : Number{a.re / b.re, a.im == 0 ? 0 : a.im / b.re};
      case CARYA_REAL_PART:
        return {a.re, 0};
      case CARYA_MODULUS:
        return {a.im == 0 ? std::fabs(a.re) : modulus(a), 0};
      case CARYA_ROOT:
        return {std::sqrt(a.re), 0};
      default:
        return inner(all_ + instruction.a, all_ + instruction.b, instruction.count);
    }
  }

  CARYA_SHARED static Number inner(const Number* a, const Number* b, int count) {
    Number sum{};
    for (int k = 0; k < count; ++k) sum = multiply_add(a[k], b[k], sum);
    return sum;
  }

  Number* registers_;
  Number* all_;
};

}  // namespace carya::backend
