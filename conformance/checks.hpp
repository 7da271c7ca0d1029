// The conformance checks: what every backend must compute, against plain references in higher
// precision. The test suite runs them in full, and `carya check` quickly.
#pragma once

#include <carya/device.hpp>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace carya::conformance {

/// `brief` has the same kinds of case as `quick`, small enough for a sanitizer that tracks races.
enum class Depth : std::uint8_t { brief, quick, full };

template <class Value>
Value at_depth(Depth depth, const Value& brief, const Value& quick, const Value& full) {
  return depth == Depth::brief ? brief : (depth == Depth::quick ? quick : full);
}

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
void add_level1_checks(std::vector<Check>& checks);
void add_level2_checks(std::vector<Check>& checks);
void add_staircase_checks(std::vector<Check>& checks);
void add_cholesky_checks(std::vector<Check>& checks);
void add_pivoting_checks(std::vector<Check>& checks);
void add_qr_checks(std::vector<Check>& checks);
void add_spmv_checks(std::vector<Check>& checks);
void add_preconditioner_checks(std::vector<Check>& checks);
void add_krylov_checks(std::vector<Check>& checks);

}  // namespace carya::conformance
