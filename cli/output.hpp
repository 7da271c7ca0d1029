// Writes a matrix, and leaves no draft behind if a signal ends the program meanwhile.
#pragma once

#include <array>
#include <carya/cancel.hpp>
#include <carya/matrix_market.hpp>
#include <csignal>

namespace carya::cli {

/// While it lives, these signals cancel. Then they do what they would have done.
class PostponedSignals {
 public:
  PostponedSignals() {
    struct sigaction note{};
    note.sa_handler = [](int number) { caught = number; };
    for (auto& [number, before] : signals_) {
      sigaction(number, nullptr, &before);
      if (before.sa_handler != SIG_IGN) sigaction(number, &note, nullptr);
    }
  }
  PostponedSignals(const PostponedSignals&) = delete;
  PostponedSignals& operator=(const PostponedSignals&) = delete;
  ~PostponedSignals() {
    for (const auto& [number, before] : signals_) sigaction(number, &before, nullptr);
    if (caught != 0) std::raise(caught);
  }

 private:
  struct Signal {
    int number;
    struct sigaction before{};
  };

  static inline std::atomic<int> caught = 0;
  std::array<Signal, 4> signals_{{{SIGINT}, {SIGTERM}, {SIGHUP}, {SIGXFSZ}}};
  CancelScope scope_{caught};
};

template <class Matrix>
void write_output(const std::string& path, const Matrix& matrix) {
  const PostponedSignals postponed;
  write_matrix_market(path, matrix);
}

}  // namespace carya::cli
