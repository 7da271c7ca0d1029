// What the dense benchmarks time. Each library is a program of its own, so that their symbols and
// thread pools never meet.
#pragma once

#include <variant>

#include "workbench.hpp"

namespace carya::bench {

using measure::Call;
using measure::Case;
using measure::Kernel;

using AnyCall =
    std::variant<const Call<float>*, const Call<double>*, const Call<std::complex<float>>*,
                 const Call<std::complex<double>>*, const Call<DoubleDouble>*,
                 const Call<ComplexDoubleDouble>*, const Call<Half>*>;

struct Contender {
  std::string name;
  std::function<void(AnyCall)> run;
  /// `is_standard` is whether BLAS has the type.
  bool (*takes)(const Case&, bool is_standard);
  bool computes = true;    ///< False for the bare read, whose result is not checked.
  int first_position = 0;  ///< What its IAMAX counts from.
};

/// Each program defines this.
std::vector<Contender> contenders(const Device& device);

inline bool in_blas(const Case& c, bool is_standard) { return is_standard && c.vectors == 1; }
inline bool only_reads(const Case& c, bool /*is_standard*/) {
  return (c.is_reduction() && c.stride == 1) || (c.has_matrix() && c.kernel != Kernel::syr2);
}

/// A contender's `run` from a generic lambda, for the types that this takes.
template <class Run>
auto for_any_type(const Run& run) {
  return [run](AnyCall any) {
    std::visit(
        [&](const auto* call) {
          if constexpr (requires { run(*call); }) run(*call);
        },
        any);
  };
}

/// The one of four routines, in BLAS's order s, d, c, z, that takes T.
template <Scalar T, class... Routines>
auto routine_for(Routines... routines) {
  return std::get<static_cast<int>(detail::type_of<T>)>(std::tuple(routines...));
}

/// The adjacent bytes, aligned to a line, that a bare read takes in place of a call.
template <class T>
std::span<const std::byte> bytes_read(const Call<T>& call) {
  const auto* const first = reinterpret_cast<const std::byte*>(
      call.has_matrix() ? call.a - call.skipped * (call.leading() + 1) : call.x - call.skipped);
  return {first, call.traffic() * sizeof(T)};
}

}  // namespace carya::bench
