// A problem in a device's memory, for the contenders that work there.
#pragma once

#include <carya/dense.hpp>

#include "contender.hpp"

namespace carya::bench {

class DeviceContender : public Contender {
 public:
  DeviceContender(const Device& device, const Problem& problem)
      : problem_(problem),
        values_(device, problem.values),
        b_(device, problem.b),
        x_(device, problem.n) {}

  std::vector<double> solution() override { return x_.download(); }

 protected:
  /// Carya allocates only scalars, and a float has the size of an index.
  static Vector<float> upload_indices(const Device& device, std::span<const int> indices) {
    return {device, {reinterpret_cast<const float*>(indices.data()), indices.size()}};
  }

  const Problem& problem_;
  Vector<double> values_;
  Vector<double> b_;
  Vector<double> x_;
};

}  // namespace carya::bench
