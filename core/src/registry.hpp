// Finds backend plugins through .icd files, and loads each when it is first needed.
#pragma once

#include <carya/backend.h>

#include <atomic>
#include <carya/device.hpp>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

namespace carya::detail {

struct FoundDevice {
  const carya_backend* backend = nullptr;
  std::int32_t number = 0;
  DeviceInfo info;
  /// Whether this process has opened it.
  std::shared_ptr<std::atomic<bool>> is_started = std::make_shared<std::atomic<bool>>();

  [[nodiscard]] bool offers(const char* group) const { return backend->group(group) != nullptr; }
};

/// Whether the choice is left to Carya: the id is "auto", and $CARYA_DEVICE does not settle it.
bool is_automatic(std::string_view id);

/// Visits the backends' devices in order. A backend that is not loaded yet is passed over unless
/// is_worth_loading().
void visit_devices(const std::function<bool()>& is_worth_loading,
                   const std::function<void(const FoundDevice&)>& visit);

/// Resolves what Device::open takes, or throws DeviceError with the reason.
FoundDevice find_device(std::string_view id);

}  // namespace carya::detail
