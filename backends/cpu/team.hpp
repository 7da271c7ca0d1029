// The threads of one call: an instance of Kokkos's OpenMP execution space, led by the caller.
#pragma once

#include <atomic>
#include <exception>
#include <functional>

#include "cpu/queue.hpp"

namespace carya::backend::cpu {

/// Starts the plugin's Kokkos, once and silently, from any thread.
void start_kokkos();

/// What OpenMP would give a parallel region here.
int default_threads();

/// Work whose results are added in order is cut into at most this many parts.
constexpr Index most_parts = 256;

class Team {
 public:
  /// The caller works alone unless the work is worth sharing, and inside an OpenMP region.
  Team(const carya_queue& queue, bool worth_sharing);

  [[nodiscard]] int size() const { return size_; }

  /// Calls work(rank) once for each rank. It must not throw, nor wait for a rank to start.
  template <class Work>
  void run(const Work& work) const {
    if (size_ == 1) return work(0);
    run_shared(std::cref(work));
  }

  /// Calls work(item) once for each item. A rank starts at its own number, which keeps repeated
  /// calls in the same caches, and then takes what is left.
  template <class Work>
  void for_each(Index count, const Work& work) const {
    if (size_ == 1) {
      for (Index item = 0; item < count; ++item) work(item);
      return;
    }
    std::atomic<Index> next = size_;
    run([&](int rank) {
      for (Index item = rank; item < count; item = next++) work(item);
    });
  }

  /// The same for work that may throw.
  template <class Work>
  void try_each(Index count, const Work& work) const {
    std::exception_ptr failure;
    std::atomic_flag has_failed;
    for_each(count, [&](Index item) {
      try {
        work(item);
      } catch (...) {
        if (!has_failed.test_and_set()) failure = std::current_exception();
      }
    });
    if (failure) std::rethrow_exception(failure);
  }

  /// As for_each, where each rank has one run of the items, whose memory is then adjacent.
  template <class Work>
  void for_runs(Index count, const Work& work, bool backwards = false) const {
    if (size_ == 1 && !backwards) return for_each(count, work);
    run([&](int rank) {
      const Index first = count * rank / size_;
      const Index end = count * (rank + 1) / size_;
      for (Index item = first; item < end; ++item) work(backwards ? first + end - 1 - item : item);
    });
  }

 private:
  void run_shared(const std::function<void(int)>& work) const;

  int size_;
};

}  // namespace carya::backend::cpu
