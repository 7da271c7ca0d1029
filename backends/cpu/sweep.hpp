// One triangle of ILU(0) on the CPU. A row's sum has one order, so threads change no bit.
#pragma once

#include "cpu/pipeline.hpp"

namespace carya::backend::cpu {

template <class T>
class Sweep {
 public:
  Sweep() = default;
  Sweep(const Sweep&) = delete;
  Sweep& operator=(const Sweep&) = delete;
  virtual ~Sweep() = default;

  [[nodiscard]] virtual Pipeline& pipeline() = 0;
  /// Calls work(first, end) for runs of the lower triangle's rows, in order.
  virtual void for_rows(const Pipeline::Stage& stage,
                        const std::function<void(int, int)>& work) const = 0;
  virtual void take_values(const Pipeline::Stage& stage, const IncompleteLu<T>& lu) = 0;
  /// x may be b.
  virtual void solve(const Pipeline::Stage& stage, const T* b, T* x) const = 0;
};

}  // namespace carya::backend::cpu
