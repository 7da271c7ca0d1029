// The C interface to failures, devices and memory.
#include "boundary.hpp"

namespace carya::c {
namespace {

thread_local std::array<char, 2048> failure_text{};
thread_local Index failure_row = -1;

template <class Kind>
bool is(const std::exception& error) {
  return dynamic_cast<const Kind*>(&error) != nullptr;
}

carya_status status_of(const std::exception& error) {
  if (is<InvalidArgument>(error)) return CARYA_INVALID_ARGUMENT;
  if (is<FileError>(error)) return CARYA_FILE_ERROR;
  if (is<Cancelled>(error)) return CARYA_CANCELLED;
  if (is<Unsupported>(error)) return CARYA_UNSUPPORTED;
  if (is<OutOfMemory>(error) || is<std::bad_alloc>(error) || is<std::length_error>(error))
    return CARYA_OUT_OF_MEMORY;
  if (is<NotPositiveDefinite>(error)) return CARYA_NOT_POSITIVE_DEFINITE;
  if (is<SingularMatrix>(error)) return CARYA_SINGULAR;
  if (is<NotConverged>(error)) return CARYA_NOT_CONVERGED;
  return is<NumericalError>(error) ? CARYA_NUMERICAL_ERROR : CARYA_FAILED;
}

/// Out of line, for the reason given at the backends' `report`.
[[gnu::noinline]] carya_status record(carya_status status, const char* cause, Index row = -1) {
  std::snprintf(failure_text.data(), failure_text.size(), "%s", cause);
  failure_row = row;
  return status;
}

carya_description described(const DeviceInfo& device) {
  carya_description result{
      "",
      {"", "", device.memory, device.single_flops, device.double_flops, device.is_host ? 1 : 0}};
  copy_text(device.id, result.id);
  copy_text(device.name, result.info.name);
  copy_text(device.features, result.info.features);
  return result;
}

detail::Layout run_of(Index bytes, const void* one, const void* other) {
  detail::check_vector(one, bytes, 1);
  detail::check_vector(other, bytes, 1);
  return {bytes, 1};
}

}  // namespace

carya_status report_failure() noexcept {
  try {
    throw;
  } catch (const PivotError& error) {
    return record(status_of(error), error.what(), error.row());
  } catch (const std::exception& error) {
    const carya_status status = status_of(error);
    return record(status, status == CARYA_OUT_OF_MEMORY && !is<Error>(error)
                              ? "the host is out of memory"
                              : error.what());
  } catch (...) {
    return record(CARYA_FAILED, "a function of the caller's threw an exception");
  }
}

}  // namespace carya::c

using namespace carya;
using namespace carya::c;

const char* carya_message() { return failure_text.data(); }
int64_t carya_failed_row() { return failure_row; }
void carya_watch(const volatile int* flag) { detail::watch(flag); }

carya_status carya_list_devices(int room, carya_description* devices, int* count) {
  return guarded([&] {
    detail::check_vector(devices, room, 1);
    const std::vector<DeviceInfo> found = list_devices().devices;
    required(count, "count") = static_cast<int>(found.size());
    for (int k = 0; k < std::min(room, *count); ++k) devices[k] = described(found[k]);
  });
}

carya_status carya_register_backend(const char* name, const char* library) {
  return guarded([&] { register_backend(text(name, "the name"), text(library, "the library")); });
}

carya_status carya_open(const char* id, carya_device** device) {
  return create(device, [&] { return Device::open(text(id, "the id")); });
}

carya_status carya_adopt(void* stream, const char* id, carya_device** device) {
  return create(device, [&] { return Device::adopt(stream, text(id, "the id")); });
}

void carya_close(carya_device* device) { delete device; }

carya_status carya_describe(const carya_device* device, carya_description* description) {
  return guarded(
      [&] { required(description, "the description") = described(device_of(device).info()); });
}

carya_status carya_get_stream(const carya_device* device, void** stream) {
  return guarded(
      [&] { required(stream, "the pointer to the stream") = device_of(device).stream(); });
}

carya_status carya_set_threads(const carya_device* device, int threads) {
  return guarded([&] { device_of(device).set_threads(threads); });
}

carya_status carya_synchronize(const carya_device* device) {
  return guarded([&] { device_of(device).synchronize(); });
}

carya_status carya_memory_in_use(const carya_device* device, int64_t* bytes) {
  return guarded(
      [&] { required(bytes, "the pointer to the bytes") = device_of(device).memory_in_use(); });
}

carya_status carya_cap_memory(const carya_device* device, int64_t bytes) {
  return guarded([&] { device_of(device).cap_memory(bytes); });
}

carya_status carya_allocate(const carya_device* device, int64_t bytes, void** memory) {
  return guarded([&] {
    required(memory, "the pointer to the memory") = nullptr;
    *memory = detail::allocate(device_of(device), bytes, 1, 1).release();
  });
}

carya_status carya_release(const carya_device* device, void* memory) {
  return guarded([&] { const detail::Memory owner(memory, {device_of(device)}); });
}

carya_status carya_upload(const carya_device* device, void* to, const void* host, int64_t bytes) {
  return guarded(
      [&] { detail::upload(device_of(device), to, run_of(bytes, to, host), 1, host, bytes); });
}

carya_status carya_download(const carya_device* device, void* host, const void* from,
                            int64_t bytes) {
  return guarded([&] {
    detail::download(device_of(device), from, run_of(bytes, from, host), 1, host, bytes);
  });
}
