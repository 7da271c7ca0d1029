// One line on a terminal that shows the running phase and the time so far.
#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

namespace carya::cli {

/// Silent unless standard error is a terminal and the work takes a while.
class Progress {
 public:
  Progress();

  void show(std::string_view phase);
  /// Adds them to the phase.
  void show_iteration(long iteration, double residual);
  [[nodiscard]] bool is_live() const { return thread_.joinable(); }
  /// Erases the line, for good.
  void finish();

 private:
  void tick(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::string phase_;
  long iteration_ = 0;
  double residual_ = 0;
  std::jthread thread_;
};

}  // namespace carya::cli
