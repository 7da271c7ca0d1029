// The arithmetic of one dimension of a block-cyclic layout.
#pragma once

#include <algorithm>
#include <carya/mpi.hpp>

namespace carya::mpi::detail {

/// A range of a matrix's rows or columns. Positions count from the range's start, and so do each
/// process's local ones.
class Axis {
 public:
  Axis(const Dealing& whole, int processes, Index first, Index size)
      : block_(whole.block),
        source_(whole.source),
        processes_(processes),
        first_(first),
        size_(size) {}

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] int owner(Index i) const {
    return static_cast<int>((source_ + (first_ + i) / block_) % processes_);
  }
  /// How many from i on have the same owner for sure.
  [[nodiscard]] Index run(Index i) const {
    return std::min(size_ - i, block_ - (first_ + i) % block_);
  }

  /// How many a process has before the range, before position i of it, and in it.
  [[nodiscard]] Index skipped(int process) const { return below(process, first_); }
  [[nodiscard]] Index before(int process, Index i) const {
    return below(process, first_ + i) - skipped(process);
  }
  [[nodiscard]] Index count(int process) const { return before(process, size_); }

  [[nodiscard]] Index position(int process, Index local) const {
    const Index own = local + skipped(process);
    return (own / block_ * processes_ + turn(process)) * block_ + own % block_ - first_;
  }

 private:
  [[nodiscard]] Index turn(int process) const {
    return (process - source_ + processes_) % processes_;
  }

  [[nodiscard]] Index below(int process, Index end) const {
    const Index round = block_ * processes_;
    return end / round * block_ +
           std::clamp<Index>(end % round - turn(process) * block_, 0, block_);
  }

  Index block_;
  int source_, processes_;
  Index first_, size_;
};

}  // namespace carya::mpi::detail
