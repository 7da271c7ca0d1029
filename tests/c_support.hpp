// What the tests of the C interface share.
#pragma once

#include <carya.h>

#include "support.hpp"

#define CHECK_OK(call) REQUIRE_MESSAGE((call) == CARYA_OK, std::string(carya_message()))

namespace carya::test {

/// Frees a handle.
template <class Handle, void (*free)(Handle*)>
struct Owned {
  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { free(handle); }

  operator Handle*() const { return handle; }

  Handle* handle = nullptr;
};

/// Where a test keeps its arrays.
class Place {
 public:
  Place(const std::string& id, bool is_on_device) : is_on_device_(is_on_device) {
    CHECK_OK(carya_open(id.c_str(), &device_.handle));
  }
  Place(const Place&) = delete;
  Place& operator=(const Place&) = delete;
  ~Place() {
    for (void* memory : memory_) carya_release(device_, memory);
  }

  operator const carya_device*() const { return device_; }

  /// A copy that lasts as long as this object.
  template <class T>
  T* put(const std::vector<T>& values) {
    const Index bytes = std::ssize(values) * sizeof(T);
    if (!is_on_device_)
      return std::static_pointer_cast<std::vector<T>>(
                 hosts_.emplace_back(std::make_shared<std::vector<T>>(values)))
          ->data();
    CHECK_OK(carya_allocate(device_, bytes, &memory_.emplace_back()));
    CHECK_OK(carya_upload(device_, memory_.back(), values.data(), bytes));
    return static_cast<T*>(memory_.back());
  }

  template <class T>
  std::vector<T> get(const T* from, Index size) const {
    if (!is_on_device_) return {from, from + size};
    std::vector<T> values(size);
    CHECK_OK(carya_download(device_, values.data(), from, size * sizeof(T)));
    return values;
  }

 private:
  Owned<carya_device, carya_close> device_;
  bool is_on_device_;
  std::vector<void*> memory_;
  std::vector<std::shared_ptr<void>> hosts_;
};

/// On each device, with the arrays on the host and then on the device.
inline void in_each_place(const std::function<void(Place&)>& test) {
  on_each_device([&](const Device& device) {
    for (const bool is_on_device : {false, true}) {
      CAPTURE(is_on_device);
      Place place(device.info().id, is_on_device);
      test(place);
    }
  });
}

inline void check_status(carya_status status, carya_status expected, const std::string& cause) {
  CHECK(status == expected);
  check_contains(carya_message(), cause);
}

}  // namespace carya::test
