// A constant device array of indices or other plain items.
#pragma once

#include <carya/memory.hpp>
#include <span>

namespace carya::detail {

template <class Item>
class DeviceArray {
 public:
  explicit DeviceArray(Memory memory)
      : memory_(std::move(memory)), data_(static_cast<const Item*>(memory_.get())) {}

  DeviceArray(const Device& device, std::span<const Item> host)
      : DeviceArray(allocate(device, std::ssize(host), 1, sizeof(Item))) {
    upload(device, memory_.get(), {std::ssize(host), 1}, sizeof(Item), host.data(),
           std::ssize(host));
  }

  /// For an array that outlives the result, and that a device on the host can read where it is.
  static DeviceArray lent(const Device& device, std::span<const Item> host) {
    if (!device.info().is_host || host.empty()) return {device, host};
    DeviceArray result(device, {});
    result.data_ = host.data();
    return result;
  }

  /// Null if the array is empty.
  [[nodiscard]] const Item* data() const { return data_; }

 private:
  Memory memory_;
  const Item* data_;
};

}  // namespace carya::detail
