// Wall times, and their median.
#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace carya::measure {

template <class Work>
double seconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The median of at least `least` runs, and of more while they take less than `budget` seconds.
template <class Work>
double median_seconds(const Work& work, int least, double budget) {
  std::vector<double> times;
  double total = 0;
  while (std::ssize(times) < least || total < budget) {
    total += times.emplace_back(seconds(work));
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace carya::measure
