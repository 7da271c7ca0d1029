// Counts the memory that a backend holds on one device, and keeps it within the caller's cap.
#pragma once

#include <atomic>

#include "common/boundary.hpp"

namespace carya::backend {

class Budget {
 public:
  /// `most` holds while the caller has set no cap.
  explicit Budget(Index most = std::numeric_limits<Index>::max()) : most_(most) {}

  void take(Index bytes) {
    const Index cap = cap_;
    const Index limit = cap > 0 ? cap : most_;
    const Index before = used_.fetch_add(bytes);
    if (bytes <= limit - before) return;
    used_ -= bytes;
    throw Failure(CARYA_OUT_OF_MEMORY, std::to_string(bytes) + " more bytes, beside the " +
                                           std::to_string(before) + " in use, would pass the " +
                                           (cap > 0 ? "cap" : "machine's memory") + " of " +
                                           std::to_string(limit));
  }

  void give_back(Index bytes) { used_ -= bytes; }

  /// carya_backend::budget.
  void exchange(carya_budget& budget) {
    if (budget.cap >= 0) cap_ = budget.cap;
    budget = {.cap = cap_, .used = used_};
  }

 private:
  Index most_;
  std::atomic<Index> cap_ = 0;
  std::atomic<Index> used_ = 0;
};

}  // namespace carya::backend
