// Stopping long calls from another thread, or from a signal handler.
#pragma once

#include <atomic>
#include <carya/error.hpp>

namespace carya {

namespace detail {
/// Sets the calling thread's flag, which may be null, and returns the one before.
CARYA_API const volatile int* watch(const volatile int* flag);
}  // namespace detail

/// While it lives, this thread's analyses, factorizations and solves throw Cancelled soon after the
/// flag is set. A factorization that was under way then allows only another `refactor`.
class CancelScope {
 public:
  explicit CancelScope(const std::atomic<int>& flag)
      : outer_(detail::watch(reinterpret_cast<const volatile int*>(&flag))) {}
  CancelScope(const CancelScope&) = delete;
  CancelScope& operator=(const CancelScope&) = delete;
  ~CancelScope() { detail::watch(outer_); }

 private:
  const volatile int* outer_;
};

}  // namespace carya
