// A device for one of the processes that share a machine.
#pragma once

#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <carya/device.hpp>
#include <cstdlib>

namespace carya::mpi::detail {

/// Unless OMP_NUM_THREADS is set, the processes share the cores.
inline int share_of_threads(int processes) {
  if (std::getenv("OMP_NUM_THREADS") != nullptr) return omp_get_max_threads();
  return std::clamp(static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN)) / processes, 1,
                    omp_get_max_threads());
}

/// An id without a number gives the processes a backend's devices in turn.
inline Device device_in_turn(std::string id, int turn, int processes) {
  const char* const setting = secure_getenv("CARYA_DEVICE");
  if (id == "auto" && setting != nullptr && *setting != '\0') id = setting;
  if (id != "cpu" && id.find(':') == std::string::npos) {
    std::vector<DeviceInfo> devices = list_devices().devices;
    std::erase_if(devices, [&](const DeviceInfo& info) {
      return id == "auto" ? info.is_host : !info.id.starts_with(id + ':');
    });
    if (!devices.empty()) id = devices[turn % devices.size()].id;
  }
  const Device device = Device::open(id);
  device.set_threads(share_of_threads(processes));
  return device;
}

}  // namespace carya::mpi::detail
