// The plugin's side of the C boundary: exceptions become status codes, and type codes become types.
#pragma once

#include <carya/backend.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <new>
#include <stdexcept>
#include <string>
#include <string_view>

#include "common/scalar.hpp"

namespace carya::backend {

class Failure : public std::runtime_error {
 public:
  Failure(carya_status status, const std::string& reason)
      : std::runtime_error(reason), status_(status) {}
  [[nodiscard]] carya_status status() const { return status_; }

 private:
  carya_status status_;
};

[[noreturn]] inline void out_of_memory(Index bytes) {
  throw Failure(CARYA_OUT_OF_MEMORY,
                "there is no room for " + std::to_string(bytes) + " more bytes");
}

inline thread_local std::array<char, 512> error_text{};

inline const char* last_error() { return error_text.data(); }

/// Out of line: where several handlers use a thread_local, GCC 16.2 may fetch its address before it
/// has saved the exception, and so lose that.
[[gnu::noinline]] inline carya_status report(carya_status status, const char* reason) {
  std::snprintf(error_text.data(), error_text.size(), "%s", reason);
  return status;
}

/// `entry<f>` has the parameters of the function f, and returns a status in place of throwing.
template <auto function, class... Parameters>
carya_status entry(Parameters... arguments) noexcept {
  try {
    function(arguments...);
    return CARYA_OK;
  } catch (const Failure& failure) {
    return report(failure.status(), failure.what());
  } catch (const std::bad_alloc&) {
    return report(CARYA_OUT_OF_MEMORY, "the host is out of memory");
  } catch (const std::exception& failure) {
    return report(CARYA_FAILED, failure.what());
  }
}

/// Calls the generic lambda `work` with the scalar type that `type` names as its template argument.
template <class Work>
void with_scalar(carya_scalar type, const Work& work) {
  switch (type) {
    case CARYA_FLOAT:
      return work.template operator()<float>();
    case CARYA_DOUBLE:
      return work.template operator()<double>();
    case CARYA_COMPLEX_FLOAT:
      return work.template operator()<Complex<float>>();
    case CARYA_COMPLEX_DOUBLE:
      return work.template operator()<Complex<double>>();
    default:
      break;
  }
  throw Failure(CARYA_UNSUPPORTED, "the scalar type is unknown to this backend");
}

/// A scalar that libcarya passed by address, which need not have T's alignment.
template <class T>
T host_scalar(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

struct Group {
  std::string_view name;
  const void* table;
};

/// carya_backend::group for a backend with these.
template <const auto& groups>
const void* find_group(const char* name) {
  // NOLINTNEXTLINE(readability-redundant-parentheses): it sees some in the template argument.
  for (const Group& group : groups) {
    if (group.name == name) return group.table;
  }
  return nullptr;
}

}  // namespace carya::backend
