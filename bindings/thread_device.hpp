// The CPU queue behind calls that name no device.
#pragma once

#include <omp.h>
#include <pthread.h>

#include <carya/device.hpp>

namespace carya::bindings {

/// The calling thread's own, with as many threads as OpenMP would now give it. Unlike a
/// thread_local object, it still serves the destructors that run at the program's exit.
inline const Device& thread_device() {
  static const pthread_key_t owner = [] {
    pthread_key_t key{};
    pthread_key_create(&key, [](void* device) { delete static_cast<Device*>(device); });
    return key;
  }();
  thread_local int threads = 0;
  const auto* device = static_cast<const Device*>(pthread_getspecific(owner));
  if (device == nullptr) {
    device = new Device(Device::open("cpu"));
    pthread_setspecific(owner, device);
    threads = omp_get_max_threads();
  }
  if (threads != omp_get_max_threads()) device->set_threads(threads = omp_get_max_threads());
  return *device;
}

}  // namespace carya::bindings
