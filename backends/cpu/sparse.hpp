// The group "sparse" on the CPU.
#pragma once

#include <algorithm>
#include <atomic>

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
    for_each_run(rows, columns, entries_a_row(work), [&](Index first, Index end, Index j) {
      const Work local = work;
      for (Index i = first; i < end; ++i) local(i, j);
    });
  }

  /// The commonest gathers have loops of their own, without the tests for each entry.
  template <class T>
  void for_each(Index rows, Index columns, const GatherEntry<T>& g) const {
    const bool is_plain = g.from_scale == nullptr && g.to_scale == nullptr && g.factor == 1 &&
                          !(g.conjugate && is_complex<T>) && !g.accumulate;
    if (!is_plain) return for_each(rows, columns, [g](Index i, Index j) { g(i, j); });
    if (g.index == nullptr)
      return for_each(rows, columns, [g](Index i, Index j) { g.to(i, j) = g.from(i, j); });
    for_each(rows, columns, [g](Index i, Index j) { g.to(i, j) = g.from(g.index[i], j); });
  }

  double* scratch(Index count) {
    scratch_ = queue_.scratch<double>(count);
    std::fill_n(scratch_, count, 0.0);
    return scratch_;
  }

  template <class Measure>
  void maxima(Index rows, Index columns, double* into, const Measure& measure) const {
    using Result = decltype(measure(0, 0));
    for_each_run(rows, columns, entries_a_row(measure), [&](Index first, Index end, Index j) {
      Result local{};
      for (Index i = first; i < end; ++i) {
        const Result terms = measure(i, j);
        for (int k = 0; k < Result::size; ++k)
          local.value[k] = std::max(local.value[k], terms.value[k]);
      }
      for (int k = 0; k < Result::size; ++k) {
        const std::atomic_ref most(into[j * Result::size + k]);
        for (double old = most;
             local.value[k] > old && !most.compare_exchange_weak(old, local.value[k]);) {
        }
      }
    });
  }

  [[nodiscard]] const double* fetch(Index /*count*/) const { return scratch_; }

 private:
  template <class Work>
  static Index entries_a_row(const Work& work) {
    if constexpr (requires { work.a.entries; }) {
      return 1 + work.a.entries / std::max(work.a.rows, 1);
    } else {
      return 1;
    }
  }

  template <class Work>
  void for_each_run(Index rows, Index columns, Index weight, const Work& work) const {
    // An item is part of a long column, or several short ones.
    const auto run = ceil_div<Index>(2048, weight);
    const Index parts = ceil_div(rows, run);
    const Index width = std::max<Index>(run / std::max<Index>(rows, 1), 1);
    Team(queue_, rows * columns * weight >= shared_pass_entries)
        .for_each(parts * ceil_div(columns, width), [&](Index item) {
          const Index first = item % parts * run;
          const Index left = item / parts * width;
          for (Index j = left; j < std::min(columns, left + width); ++j)
            work(first, std::min(rows, first + run), j);
        });
  }

  carya_queue& queue_;
  double* scratch_ = nullptr;
};

void plan_spmv(carya_queue* queue, carya_csr* a);
void destroy_spmv_plan(carya_queue* queue, carya_csr_plan* plan);
void spmv(carya_queue* queue, const carya_spmv* request);
void spmv_once(const carya_queue& queue, const carya_spmv& request);

}  // namespace carya::backend::cpu
