// Finds backend plugins through .icd files, and loads each when it is first needed.
#pragma once

#include <carya/backend.h>

#include <carya/device.hpp>
#include <cstdint>
#include <string_view>

namespace carya::detail {

struct FoundDevice {
  const carya_backend* backend = nullptr;
  std::int32_t number = 0;
  DeviceInfo info;
};

/// Resolves what Device::open takes, or throws DeviceError with the reason.
FoundDevice find_device(std::string_view id);

}  // namespace carya::detail
