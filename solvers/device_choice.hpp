// Where a solve is predicted to end first.
#pragma once

#include <carya/analysis.hpp>
#include <string>

namespace carya::detail {

struct Job {
  bool is_single;
  bool is_complex;
  Index right_hand_sides;
};

/// The id of the device, for a factorization or for an iterative method. No accelerator's backend
/// is loaded if the host would be done before one could start.
std::string quickest_device(const Analysis& analysis, const Job& job);
std::string quickest_device(const SparsePattern& pattern, const Job& job);

}  // namespace carya::detail
