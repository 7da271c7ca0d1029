#include "cases.hpp"

#include <algorithm>
#include <regex>

#include "support.hpp"

namespace carya::measure {

Kernel kernel_named(std::string_view name) {
  const auto found = std::ranges::find(kernel_names, name) - kernel_names.begin();
  conformance::require(found < std::ssize(kernel_names), "there is no kernel '", name, "'");
  return static_cast<Kernel>(found);
}

Index Case::footprint() const {
  const auto aligned = [](Index size) { return (size + 127) / 128 * 128; };
  return has_matrix() ? aligned(leading() * (columns + skipped)) : 2 * aligned(leading() * stride);
}

Index Case::traffic() const {
  if (is_symv()) return rows * (rows + 1) / 2;
  if (kernel == Kernel::syr2) return rows * (rows + 1);
  if (has_matrix()) return rows * columns;
  return rows * (kernel == Kernel::axpy   ? 3
                 : kernel == Kernel::swap ? 4
                 : kernel >= Kernel::nrm2 ? 1
                                          : 2);
}

Case case_of(Kernel kernel, const std::string& size) {
  std::smatch parts;
  conformance::require(
      std::regex_match(size, parts, std::regex("([1-9][0-9]{0,8})(?:([x/])([1-9][0-9]{0,8}))?")),
      "'", size,
      "' is no size; write N, ROWSxCOLUMNS or N/WHOLE, with numbers from 1 to 999999999");
  Case c{kernel, std::stoll(parts[1])};
  if (parts[2] == 'x') c.columns = std::stoll(parts[3]);
  if (parts[2] == '/') c.skipped = std::stoll(parts[3]) - c.rows;
  conformance::require(c.skipped >= 0, "in '", size, "' the part is larger than the whole");
  conformance::require(c.rows == c.columns || kernel == Kernel::gemv_n || kernel == Kernel::gemv_t,
                       "only gemv and gemv-adjoint take a size like '", size, "'");
  return c;
}

}  // namespace carya::measure
