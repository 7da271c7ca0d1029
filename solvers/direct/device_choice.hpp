// Where a solve is predicted to end first.
#pragma once

#include <carya/analysis.hpp>
#include <string>

namespace carya::detail {

struct Job {
  const Analysis& analysis;
  bool is_single;
  bool is_complex;
  Index right_hand_sides;
};

/// The id of the device. No accelerator's backend is loaded if the host would be done before one
/// could start.
std::string quickest_device(const Job& job);

}  // namespace carya::detail
