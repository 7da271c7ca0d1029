// What a user is told whose driver or card cannot run this build.
#pragma once

#include <string>

namespace carya::backend::cuda {

/// Versions are CUDA's, such as 12040 for 12.4, and 0 without a driver.
inline std::string old_driver_message(int driver, int needed) {
  const auto name = [](int version) {
    return "CUDA " + std::to_string(version / 1000) + '.' + std::to_string(version % 1000 / 10);
  };
  if (driver == 0)
    return "there is no NVIDIA driver; this build needs one for " + name(needed) + " or later";
  return "the NVIDIA driver serves " + name(driver) + ", but this build needs " + name(needed) +
         " or later; update the driver, or build Carya with " + name(driver);
}

/// A capability is such as 75 for 7.5.
inline std::string capability_name(int capability) {
  return std::to_string(capability / 10) + '.' + std::to_string(capability % 10);
}

inline std::string missing_code_message(int capability) {
  constexpr int volta = 70;
  constexpr int least_of_cuda_13 = 75;
  const std::string start =
      "this build has no code for compute capability " + capability_name(capability);
  if (capability < volta) return start + ", and no build of Carya serves less than 7.0";
  return start + "; build Carya with " + (capability < least_of_cuda_13 ? "CUDA 12 and " : "") +
         "-DCMAKE_CUDA_ARCHITECTURES=" + std::to_string(capability);
}

/// Empty if the card is new enough.
inline std::string old_card_message(int capability, int least) {
  if (capability >= least) return "";
  return "a card of compute capability " + capability_name(least) +
         " or later is needed: " + missing_code_message(capability);
}

}  // namespace carya::backend::cuda
