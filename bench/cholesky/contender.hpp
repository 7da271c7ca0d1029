// What the Cholesky benchmark times. Each library is a program of its own.
#pragma once

#include <carya/device.hpp>
#include <memory>
#include <string>
#include <vector>

namespace carya::bench {

/// The upper triangle as sorted 0-based CSR, which is also the lower one as CSC.
struct Problem {
  int n = 0;
  std::vector<int> start{0};
  std::vector<int> index;
  std::vector<double> values;
  std::vector<double> b;
};

/// The constructor puts the problem where the library wants it. Each phase waits for its end.
class Contender {
 public:
  Contender() = default;
  Contender(const Contender&) = delete;
  Contender& operator=(const Contender&) = delete;
  virtual ~Contender() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  virtual void analyse() = 0;
  virtual void factor() = 0;
  virtual void solve() = 0;
  virtual std::vector<double> solution() = 0;
  /// 0 if the library does not tell.
  virtual Index factor_entries() = 0;
  /// Whether `solve` does everything, so that repeating the phases would tell nothing.
  [[nodiscard]] virtual bool is_one_call() const { return false; }
};

/// Each program defines this. The problem outlives the contender.
std::unique_ptr<Contender> make_contender(const Device& device, const Problem& problem);

}  // namespace carya::bench
