// Loops on the host's OpenMP threads. No result depends on the number of threads.
#pragma once

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <carya/scalar.hpp>
#include <exception>
#include <mutex>
#include <optional>
#include <utility>

#include "array.hpp"
#include "cancel_flag.hpp"
#include "forks.hpp"

namespace carya::detail {

/// As many as Kokkos's OpenMP space takes.
constexpr int most_threads = 512;

/// Sets the calling thread's OpenMP thread count while it lives; 0 leaves it.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads) {
    omp_set_num_threads(threads > 0 ? std::min(threads, most_threads) : before_);
  }
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;
  ~ThreadLimit() { omp_set_num_threads(before_); }

 private:
  int before_ = omp_get_max_threads();
};

/// The limit for a chain of passes over that many entries. Few stay in one core's cache, and moving
/// them to others would cost more than sharing gains.
inline int threads_for(Index entries, int threads = 0) {
  constexpr Index few_entries = 60000;
  return entries < few_entries ? 1 : threads;
}

/// Calls work(scratch, first, end) for runs of `step` out of [0, count), where `scratch` is the
/// thread's own result of make(). Of the exceptions, the earliest run's is thrown. The caller's
/// flag cancels it between runs.
template <class Make, class Work>
void for_runs_with(Index count, Index step, const Make& make, const Work& work) {
  if (count <= step) {
    auto scratch = make();
    return count > 0 ? work(scratch, 0, count) : void();
  }
  const volatile int* const cancel = cancel_flag;
  std::mutex mutex;
  std::exception_ptr failure;
  Index failed_at = count;
  std::atomic<bool> is_cancelled = false;
  notice_forks();
#pragma omp parallel if (!is_forked)
  {
    std::optional<decltype(make())> scratch;
#pragma omp for schedule(dynamic) nowait
    for (Index first = 0; first < count; first += step) {
      if (is_set(cancel)) {
        is_cancelled = true;
        continue;
      }
      try {
        if (!scratch) scratch.emplace(make());
        work(*scratch, first, std::min(count, first + step));
      } catch (...) {
        scratch.reset();  // The work may have left it half used.
        const std::scoped_lock lock(mutex);
        if (first < failed_at)
          std::tie(failure, failed_at) = std::pair(std::current_exception(), first);
      }
    }
  }
  if (is_cancelled) throw Cancelled();
  if (failure) std::rethrow_exception(failure);
}

/// Calls work(first, end) for the same runs.
template <class Work>
void for_runs(Index count, Index step, const Work& work) {
  for_runs_with(
      count, step, [] { return 0; },
      [&](int /*scratch*/, Index first, Index end) { work(first, end); });
}

/// A run of this many cheap items repays handing it to a thread.
constexpr Index light_step = 4096;

/// Calls work(i) for each i below `count`.
template <class Integer, class Work>
void for_each_index(Integer count, const Work& work, Index step = light_step) {
  for_runs(count, step, [&](Index first, Index end) {
    for (auto i = static_cast<Integer>(first); i < end; ++i) work(i);
  });
}

/// Calls work(scratch, i), where `scratch` is the thread's own.
template <class Scratch, class Integer, class Work>
void for_each_with(Integer count, const Work& work, Index step = light_step) {
  for_runs_with(
      count, step, [] { return Scratch(); },
      [&](Scratch& scratch, Index first, Index end) {
        for (auto i = static_cast<Integer>(first); i < end; ++i) work(scratch, i);
      });
}

/// The array of value(i) for each i below `count`.
template <class Integer, class Value>
auto tabulate(Integer count, const Value& value, Index step = 8 * light_step) {
  Array<decltype(value(count))> result(count);
  for_each_index(count, [&](Integer i) { result[i] = value(i); }, step);
  return result;
}

template <class Item>
Array<Item> filled(Index count, Item value) {
  return tabulate(count, [value](Index) { return value; });
}

/// Whether holds(i) for each i below `count`.
template <class Integer, class Test>
bool for_all(Integer count, const Test& holds, Index step = light_step) {
  std::atomic<bool> result = true;
  for_runs(count, step, [&](Index first, Index end) {
    bool all = result.load(std::memory_order_relaxed);
    for (auto i = static_cast<Integer>(first); all && i < end; ++i) all = holds(i);
    if (!all) result.store(false, std::memory_order_relaxed);
  });
  return result;
}

}  // namespace carya::detail
