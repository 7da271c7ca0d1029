#include "checks.hpp"

#include <algorithm>

namespace carya::conformance {

bool Check::applies_to(const Device& device) const {
  return std::ranges::all_of(groups,
                             [&](const std::string& group) { return device.offers(group); });
}

std::vector<Check> all_checks() {
  std::vector<Check> checks;
  add_memory_checks(checks);
  add_symv_checks(checks);
  add_level1_checks(checks);
  add_level2_checks(checks);
  add_staircase_checks(checks);
  add_cholesky_checks(checks);
  add_pivoting_checks(checks);
  add_qr_checks(checks);
  add_spmv_checks(checks);
  add_preconditioner_checks(checks);
  add_krylov_checks(checks);
  return checks;
}

}  // namespace carya::conformance
