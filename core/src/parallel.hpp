// Loops on the host's OpenMP threads. How they are cut never depends on the number of threads.
#pragma once

#include <omp.h>

#include <algorithm>
#include <carya/scalar.hpp>
#include <exception>
#include <mutex>
#include <optional>
#include <vector>

namespace carya::detail {

/// Sets the calling thread's OpenMP thread count while it lives; 0 leaves it.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads) { omp_set_num_threads(threads > 0 ? threads : before_); }
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;
  ~ThreadLimit() { omp_set_num_threads(before_); }

 private:
  int before_ = omp_get_max_threads();
};

/// Calls work(scratch, first, end) for runs of `step` out of [0, count), where `scratch` is the
/// thread's own result of make(). Of the exceptions, the earliest run's is thrown.
template <class Make, class Work>
void for_runs_with(Index count, Index step, const Make& make, const Work& work) {
  std::mutex mutex;
  std::exception_ptr failure;
  Index failed_at = count;
#pragma omp parallel if (count > step)
  {
    std::optional<decltype(make())> scratch;
#pragma omp for schedule(dynamic) nowait
    for (Index first = 0; first < count; first += step) {
      try {
        if (!scratch) scratch.emplace(make());
        work(*scratch, first, std::min(count, first + step));
      } catch (...) {
        const std::scoped_lock lock(mutex);
        if (first < failed_at)
          std::tie(failure, failed_at) = std::pair(std::current_exception(), first);
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

/// A run of this many cheap items repays handing it to a thread.
constexpr Index light_step = 4096;

/// Calls work(i) for each i below `count`.
template <class Integer, class Work>
void for_each_index(Integer count, const Work& work, Index step = light_step) {
  for_runs_with(
      count, step, [] { return 0; },
      [&](int /*scratch*/, Index first, Index end) {
        for (auto i = static_cast<Integer>(first); i < end; ++i) work(i);
      });
}

/// The start of each of `count` lists of the given sizes, and the end of the last.
template <class Integer, class Size>
std::vector<Integer> starts_of(Integer count, const Size& size) {
  std::vector<Integer> start(count + 1);
  for_each_index(count, [&](Integer i) { start[i + 1] = static_cast<Integer>(size(i)); });
  for (Integer i = 0; i < count; ++i) start[i + 1] += start[i];
  return start;
}

}  // namespace carya::detail
