// The caller's arrays, which may be on the host or on the device, where a call needs them.
#pragma once

#include "boundary.hpp"
#include "on_device.hpp"

namespace carya::c {

using bindings::OnDevice;

inline bool is_on_accelerator(const carya_device* device, const void* data) {
  return device != nullptr && data != nullptr && !device->value.info().is_host &&
         device->value.holds(data);
}

/// An array in the host's memory, likewise. The device may be null.
template <class T>
class OnHost : public std::span<const T> {
 public:
  OnHost(const carya_device* device, const T* data, Index size) {
    detail::check_vector(data, size, 1);
    if (is_on_accelerator(device, data))
      data = (copy_ = vector_view(device->value, data, size).download()).data();
    std::span<const T>::operator=({data, static_cast<std::size_t>(size)});
  }
  OnHost(const OnHost&) = delete;
  OnHost& operator=(const OnHost&) = delete;
  ~OnHost() = default;

 private:
  std::vector<T> copy_;
};

/// Writes a result from the host to the caller's array.
template <class T>
void store(const carya_device* device, const std::vector<T>& values, T* to) {
  detail::check_vector(to, std::ssize(values), 1);
  if (is_on_accelerator(device, to))
    return vector_view(device->value, to, std::ssize(values)).upload(values);
  std::ranges::copy(values, to);
}

}  // namespace carya::c
