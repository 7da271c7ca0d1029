// What a Krylov method is to the loop around it.
#pragma once

#include <limits>
#include <memory>

#include "krylov/run.hpp"

namespace carya::detail {

/// Each function queues work on its Run. Variables are 0 when `start` is called.
class KrylovMethod {
 public:
  struct Traits {
    int period = 1;  ///< After this many, the steps repeat.
    Index longest_run = std::numeric_limits<Index>::max();
    bool outlives_breakdown = false;  ///< Whether a new run may get further.
  };

  explicit KrylovMethod(const Traits& given) : traits(given) {}
  KrylovMethod(const KrylovMethod&) = delete;
  KrylovMethod& operator=(const KrylovMethod&) = delete;
  virtual ~KrylovMethod() = default;

  virtual void start() = 0;
  /// One iteration, with one `conclude`. The phase is its number, from 0, modulo the period.
  virtual void step(int phase) = 0;
  /// Makes d that of the last step concluded, wherever the run stopped.
  virtual void finish(Index /*steps*/) {}

  const Traits traits;
};

std::unique_ptr<KrylovMethod> make_cg(Run& run);
std::unique_ptr<KrylovMethod> make_bicgstab(Run& run);
std::unique_ptr<KrylovMethod> make_gmres(Run& run, int restart);
std::unique_ptr<KrylovMethod> make_minres(Run& run);

}  // namespace carya::detail
