// The C boundary: exceptions become statuses, and pointers, letters and codes are checked.
#pragma once

#include <carya.h>

#include <carya/carya.hpp>
#include <cstdio>

#include "any_type.hpp"
#include "message.hpp"

struct carya_device {  // NOLINT(readability-identifier-naming): the C interface names it.
  carya::Device value;
};

namespace carya::c {

using bindings::AnyOf;
using detail::fail;

/// Records the exception that is being handled.
CARYA_API carya_status report_failure() noexcept;

template <class Work>
carya_status guarded(const Work& work) noexcept {
  try {
    work();
    return CARYA_OK;
  } catch (...) {
    return report_failure();
  }
}

template <class Item>
Item& required(Item* pointer, const char* name) {
  if (pointer == nullptr) fail(name, " is null");
  return *pointer;
}

inline const char* text(const char* pointer, const char* name) { return &required(pointer, name); }

inline const Device& device_of(const carya_device* device) {
  return required(device, "the device").value;
}

/// Sets *handle to a new one that holds make(), or to null on failure.
template <class Handle, class Make>
carya_status create(Handle** handle, const Make& make) noexcept {
  return guarded([&] {
    required(handle, "the pointer to the new handle") = nullptr;
    *handle = new Handle{make()};  // NOLINT(bugprone-unhandled-exception-at-new)
  });
}

/// What a handle holds, for a call on T.
template <Scalar T, class Handle>
auto& typed(Handle* handle, const char* name) {
  constexpr auto type = static_cast<std::size_t>(detail::type_of<T>);
  auto& value = required(handle, name).value;
  if (value.index() != type)
    fail(name, " has the scalar type '", "sdcz"[value.index()], "', but the call has '",
         "sdcz"[type], "'");
  return std::get<type>(value);
}

/// The C++ enumerator with the number of a C one, up to `last`.
template <class Choice>
Choice chosen(int code, Choice last, const char* name) {
  if (code < 0 || code > static_cast<int>(last)) fail(code, " is no ", name);
  return static_cast<Choice>(code);
}

inline bool is_lower(char uplo) {
  if (uplo != 'L' && uplo != 'l' && uplo != 'U' && uplo != 'u') fail("uplo must be 'L' or 'U'");
  return uplo == 'L' || uplo == 'l';
}

inline Transpose transpose_of(char trans) {
  const std::size_t found = std::string_view("NnTtCc").find(trans);
  if (found == std::string_view::npos) fail("trans must be 'N', 'T' or 'C'");
  return static_cast<Transpose>(found / 2);
}

template <class Text>
void copy_text(const std::string& from, Text& to) {
  std::snprintf(to, sizeof to, "%s", from.c_str());
}

}  // namespace carya::c
