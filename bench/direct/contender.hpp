// What the benchmark of direct solvers times. Each library is a program of its own.
#pragma once

#include <carya/analysis.hpp>
#include <memory>
#include <string>
#include <vector>

namespace carya::bench {

/// A square system in sorted 0-based CSR, with its diagonal.
struct Problem {
  Method method = Method::automatic;
  bool is_upper = false;  ///< Whether it holds only the upper triangle, as for Cholesky and LDLT.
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
  /// What else there is to tell.
  virtual std::string remark() { return ""; }
  /// Whether `solve` does everything, so that repeating the phases would tell nothing.
  [[nodiscard]] virtual bool is_one_call() const { return false; }
};

/// Each program defines this. A library with several orderings worth trying has a variant for each.
/// Null means no more variants, or none for this method. The problem outlives the contender.
std::unique_ptr<Contender> make_contender(const Device& device, const Problem& problem,
                                          int variant);

inline SparsePattern pattern_of(const Problem& problem) {
  return SparsePattern::csr(problem.n, problem.n, problem.start, problem.index,
                            {problem.is_upper ? Symmetry::symmetric : Symmetry::general});
}

}  // namespace carya::bench
