// Finds the least eigenvalue of a matrix on every device, in double and in double-double.
#include "tridiagonal.hpp"

#include <chrono>
#include <iostream>
#include <print>

namespace {

/// A(i, j) = min(i, j), from 1. Its least eigenvalue is 1 / (4 cos^2(pi / (2n + 1))).
template <class T>
void run(const carya::Device& device, const char* type, carya::Index n) {
  std::vector<T> values;
  for (carya::Index j = 1; j <= n; ++j) {
    for (carya::Index i = 1; i <= n; ++i) values.emplace_back(static_cast<double>(std::min(i, j)));
  }
  const carya::Matrix<T> a(device, n, n, values);
  const auto start = std::chrono::steady_clock::now();
  const Tridiagonal<T> t = tridiagonalize(a);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  const carya::DoubleDouble least(least_eigenvalue(t, T(1)));
  std::println("{:8} {:14} {:8.1f} ms   {:.17g} {:+.12e}", device.info().id, type, time.count(),
               least.hi, least.lo);
}

}  // namespace

int main() try {
  constexpr carya::Index n = 1000;
  for (const carya::DeviceInfo& info : carya::list_devices().devices) {
    const auto device = carya::Device::open(info.id);
    run<double>(device, "double", n);
    run<carya::DoubleDouble>(device, "double-double", n);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
