// Builds the text of an error, the same in every locale.
#pragma once

#include <carya/error.hpp>
#include <locale>
#include <sstream>
#include <string>

namespace carya::detail {

template <class... Parts>
std::string message(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

/// Out of line, so that a check costs its caller one branch.
template <class Failure = InvalidArgument, class... Parts>
[[noreturn, gnu::noinline, gnu::cold]] void fail(const Parts&... parts) {
  throw Failure(message(parts...));
}

}  // namespace carya::detail
