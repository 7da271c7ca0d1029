// Checks the status of a peer's call. Every peer reports success as 0.
#pragma once

#include <source_location>

#include "support.hpp"

namespace carya::bench {

template <class Status>
void check(Status status, std::source_location where = std::source_location::current()) {
  conformance::require(static_cast<int>(status) == 0, where.file_name(), ':', where.line(),
                       ": status ", static_cast<int>(status));
}

}  // namespace carya::bench
