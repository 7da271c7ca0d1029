// The conformance checks: what every backend must compute, against plain references in higher
// precision. The test suite runs them in full, and `carya check` quickly.
#pragma once

#include <carya/device.hpp>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace carya::conformance {

enum class Depth : std::uint8_t { quick, full };

struct Check {
  std::string name;
  std::vector<std::string> groups;  ///< The groups of operations that the device needs for it.
  /// Throws with the case and the difference if the device is wrong.
  std::function<void(const Device&, Depth)> run;

  [[nodiscard]] bool applies_to(const Device& device) const;
};

std::vector<Check> all_checks();

void add_memory_checks(std::vector<Check>& checks);
void add_symv_checks(std::vector<Check>& checks);
void add_cholesky_checks(std::vector<Check>& checks);
void add_pivoting_checks(std::vector<Check>& checks);
void add_qr_checks(std::vector<Check>& checks);

}  // namespace carya::conformance
