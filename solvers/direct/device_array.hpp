// A device array of indices or other plain items.
#pragma once

#include <carya/memory.hpp>
#include <span>

namespace carya::detail {

template <class Item>
class DeviceArray {
 public:
  DeviceArray(const Device& device, Index size)
      : memory_(allocate(device, size, 1, sizeof(Item))) {}

  DeviceArray(const Device& device, std::span<const Item> host)
      : DeviceArray(device, std::ssize(host)) {
    upload(device, data(), {std::ssize(host), 1}, sizeof(Item), host.data(), std::ssize(host));
  }

  /// Null if the array is empty.
  [[nodiscard]] Item* data() const { return static_cast<Item*>(memory_.get()); }

 private:
  Memory memory_;
};

}  // namespace carya::detail
