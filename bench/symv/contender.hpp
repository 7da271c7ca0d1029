// What the SYMV benchmark times. Each library is a program of its own, so that their symbols and
// thread pools never meet.
#pragma once

#include <carya/device.hpp>
#include <complex>
#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace carya::bench {

/// y = A x on the device, with lda = n; Hermitian if complex.
template <class T>
struct Symv {
  bool is_lower;
  int n;
  const T* a;
  const T* x;
  T* y;
};

using AnySymv =
    std::variant<Symv<float>, Symv<double>, Symv<std::complex<float>>, Symv<std::complex<double>>>;

struct Contender {
  std::string name;
  std::function<void(const AnySymv&)> run;
  std::function<void()> wait = [] {};
  bool computes = true;  ///< False for the bare read, whose result is not checked.
};

/// Each program defines this.
std::vector<Contender> contenders(const Device& device);

/// A contender's `run` from a generic lambda.
template <class Run>
auto for_any_type(const Run& run) {
  return [run](const AnySymv& call) { std::visit(run, call); };
}

/// The one of four routines, in BLAS's order s, d, c, z, that takes T.
template <class T, class... Routines>
auto routine_for(Routines... routines) {
  return std::get<(ComplexScalar<T> ? 2 : 0) + (sizeof(Real<T>) == 8 ? 1 : 0)>(
      std::tuple(routines...));
}

}  // namespace carya::bench
