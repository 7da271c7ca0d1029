// A device for one of the processes that share a machine.
#pragma once

#include <mpi.h>
#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <carya/device.hpp>
#include <cstdlib>

namespace carya::mpi::detail {

struct Turn {
  int number = 0;
  int processes = 1;
};

/// All the ranks call it.
inline Turn turn_on_node(MPI_Comm ranks) {
  MPI_Comm node = MPI_COMM_NULL;
  Turn turn;
  MPI_Comm_split_type(ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &turn.number);
  MPI_Comm_size(node, &turn.processes);
  MPI_Comm_free(&node);
  return turn;
}

/// Unless OMP_NUM_THREADS is set, the processes share the cores.
inline int share_of_threads(Turn turn) {
  if (std::getenv("OMP_NUM_THREADS") != nullptr) return omp_get_max_threads();
  return std::clamp(static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN)) / turn.processes, 1,
                    omp_get_max_threads());
}

/// An id without a number gives the processes a backend's devices in turn.
inline Device device_in_turn(std::string id, Turn turn) {
  const char* const setting = secure_getenv("CARYA_DEVICE");
  if (id == "auto" && setting != nullptr && *setting != '\0') id = setting;
  if (id != "cpu" && !id.contains(':')) {
    std::vector<DeviceInfo> devices = list_devices().devices;
    std::erase_if(devices, [&](const DeviceInfo& info) {
      return id == "auto" ? info.is_host : !info.id.starts_with(id + ':');
    });
    if (!devices.empty()) id = devices[turn.number % devices.size()].id;
  }
  const Device device = Device::open(id);
  device.set_threads(share_of_threads(turn));
  return device;
}

}  // namespace carya::mpi::detail
