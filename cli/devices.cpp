// carya devices
#include <print>

#include "commands.hpp"

namespace carya::cli {

std::vector<Device> chosen_devices(const std::string& id) {
  std::vector<Device> devices;
  if (id.empty()) {
    for (const DeviceInfo& info : list_devices().devices) devices.push_back(Device::open(info.id));
  }
  if (devices.empty()) devices.push_back(Device::open(id.empty() ? "auto" : id));
  return devices;
}

int run_devices() {
  const auto [devices, skipped] = list_devices();
  for (const DeviceInfo& device : devices) {
    std::println("{:8} {}, {:.1f} GiB, {}", device.id, device.name,
                 static_cast<double>(device.memory) * 0x1p-30, device.features);
  }
  for (const auto& [name, reason] : skipped) std::println("{:8} skipped: {}", name, reason);
  if (devices.empty()) Device::open();  // Throws with the folders that were searched.
  return exit_solved;
}

}  // namespace carya::cli
