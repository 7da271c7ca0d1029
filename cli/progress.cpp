#include "progress.hpp"

#include <unistd.h>

#include <chrono>
#include <format>
#include <iostream>

namespace carya::cli {

Progress::Progress() {
  if (isatty(STDERR_FILENO) != 0)
    thread_ = std::jthread([this](const std::stop_token& stop) { tick(stop); });
}

void Progress::show(std::string_view phase) {
  const std::scoped_lock lock(mutex_);
  phase_ = phase;
  iteration_ = 0;
}

void Progress::show_iteration(long iteration, double residual) {
  const std::scoped_lock lock(mutex_);
  iteration_ = iteration;
  residual_ = residual;
}

void Progress::finish() { thread_ = {}; }

void Progress::tick(const std::stop_token& stop) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  bool is_shown = false;
  while (!wake_.wait_for(lock, stop, is_shown ? 100ms : 500ms,
                         [&] { return stop.stop_requested(); })) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::cerr << std::format("\r{:6.1f} s  {}\033[K", elapsed.count(), phase_);
    if (iteration_ > 0)
      std::cerr << std::format(", iteration {}, |b-Ax|/|b| = {:.2e}", iteration_, residual_);
    is_shown = true;
  }
  if (is_shown) std::cerr << "\r\033[K";
}

}  // namespace carya::cli
