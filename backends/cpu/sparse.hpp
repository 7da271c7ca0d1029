// The group "sparse" on the CPU.
#pragma once

#include <algorithm>
#include <mutex>

#include "common/sparse_ops.hpp"
#include "cpu/team.hpp"

namespace carya::backend::cpu {

/// Entries below which a pass over them is over before a team has started.
constexpr Index shared_pass_entries = 16384;

/// Runs the entrywise operations of common/sparse_ops.hpp.
class Executor {
 public:
  explicit Executor(carya_queue* queue) : queue_(*queue) {}

  template <class T>
  static Block<T> block(const carya_block& block) {
    return Block<T>(block);
  }

  template <class Work>
  void for_each(Index rows, Index columns, const Work& work) const {
    for_each_run(rows, columns, [&](Index first, Index end, Index j) {
      const Work local = work;
      for (Index i = first; i < end; ++i) local(i, j);
    });
  }

  double* scratch(Index count) {
    scratch_ = queue_.scratch<double>(count);
    std::fill_n(scratch_, count, 0.0);
    return scratch_;
  }

  template <class Measure>
  void maxima(Index rows, Index columns, double* into, const Measure& measure) const {
    using Result = decltype(measure(0, 0));
    const auto raise = [](double* maxima, const Result& terms) {
      for (int k = 0; k < Result::size; ++k) maxima[k] = std::max(maxima[k], terms.value[k]);
    };
    std::mutex mutex;
    for_each_run(rows, columns, [&](Index first, Index end, Index j) {
      Result local{};
      for (Index i = first; i < end; ++i) raise(local.value, measure(i, j));
      const std::scoped_lock lock(mutex);
      raise(into + j * Result::size, local);
    });
  }

  [[nodiscard]] const double* fetch(Index /*count*/) const { return scratch_; }

 private:
  template <class Work>
  void for_each_run(Index rows, Index columns, const Work& work) const {
    constexpr Index run = 4096;
    Team(queue_, rows * columns >= shared_pass_entries)
        .for_each(ceil_div(rows, run) * columns, [&](Index item) {
          const Index first = item / columns * run;
          work(first, std::min(rows, first + run), item % columns);
        });
  }

  carya_queue& queue_;
  double* scratch_ = nullptr;
};

void spmv(carya_queue* queue, const carya_csr* a, const void* alpha, const carya_block* x,
          const void* beta, const carya_block* y);

}  // namespace carya::backend::cpu
