// A problem in a device's memory, for the contenders that work there.
#pragma once

#include <carya/dense.hpp>

#include "contender.hpp"

namespace carya::bench {

class DeviceContender : public Contender {
 public:
  DeviceContender(const Device& device, const Problem& problem)
      : problem_(problem),
        values_(upload(device, problem.values)),
        b_(upload(device, problem.b)),
        x_(upload(device, Bytes(problem.solution_bytes()))) {}

  Bytes solution() override { return bytes_of(x_.download()); }

 protected:
  /// Carya allocates only scalars, and every index or scalar is a whole number of floats long.
  using Words = Vector<float>;

  static Words upload(const Device& device, const Bytes& bytes) {
    return {device, items_of<float>(bytes)};
  }

  template <class Item>
  static Item* as(const Words& words) {
    return reinterpret_cast<Item*>(words.data());
  }

  const Problem& problem_;
  Words values_;
  Words b_;
  Words x_;
};

}  // namespace carya::bench
