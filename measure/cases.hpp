// The dense calls that can be timed.
#pragma once

#include <array>
#include <carya/scalar.hpp>
#include <string>
#include <string_view>

namespace carya::measure {

/// SYMV and SYR2 stand for HEMV and HER2 if the type is complex. `gemv_t` is also conjugated.
enum class Kernel : std::uint8_t {
  symv_l,
  symv_u,
  syr2,
  gemv_n,
  gemv_t,
  axpy,
  scal,
  copy,
  swap,
  dot,
  dotc,
  nrm2,
  asum,
  iamax
};

constexpr std::array<std::string_view, 14> kernel_names{
    "symv-lower", "symv-upper", "syr2", "gemv", "gemv-adjoint", "axpy", "scal",
    "copy",       "swap",       "dot",  "dotc", "nrm2",         "asum", "iamax"};

/// Throws if there is none of that name.
Kernel kernel_named(std::string_view name);

struct Case {
  Kernel kernel;
  Index rows;
  Index columns = rows;
  /// Rows and columns of a larger matrix that lie before this one, as in a tridiagonal reduction.
  Index skipped = 0;
  Index vectors = 1;  ///< For SYMV.
  Index stride = 1;   ///< Of x and y, if they are single vectors.

  [[nodiscard]] bool is_symv() const { return kernel <= Kernel::symv_u; }
  [[nodiscard]] bool has_matrix() const { return kernel <= Kernel::gemv_t; }
  [[nodiscard]] bool is_reduction() const { return kernel >= Kernel::dot; }
  [[nodiscard]] Index leading() const { return rows + skipped; }
  [[nodiscard]] Index x_size() const { return kernel == Kernel::gemv_n ? columns : rows; }
  [[nodiscard]] Index y_size() const { return kernel == Kernel::gemv_t ? columns : rows; }
  /// The entries that its large operands take up, with their padding.
  [[nodiscard]] Index footprint() const;
  /// The entries of those that it must read or write.
  [[nodiscard]] Index traffic() const;
};

/// A size is N, ROWSxCOLUMNS, or N/WHOLE for the last N rows and columns of a larger matrix.
Case case_of(Kernel kernel, const std::string& size);

/// One call, with alpha = -1 and beta = 0. The addresses are the device's.
template <DenseScalar T>
struct Call : Case {
  T* a;
  T* x;
  T* y;
  void* result;
};

}  // namespace carya::measure
