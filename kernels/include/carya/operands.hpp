// What the dense kernels take beside views: triangles, and coefficients on the host or the device.
#pragma once

#include <carya/dense.hpp>
#include <type_traits>

namespace carya {

/// One triangle of a square matrix. The other triangle is neither read nor written.
template <class T>
struct Triangle {
  View<T> matrix;
  bool is_lower = true;
};

template <class T>
Triangle<T> lower(View<T> matrix) {
  return {std::move(matrix), true};
}

template <class T>
Triangle<T> upper(View<T> matrix) {
  return {std::move(matrix), false};
}

/// Whether a view of `Entry` can be read as one of T.
template <class Entry, class T>
concept EntryOf = DenseScalar<std::remove_const_t<T>> && std::same_as<const Entry, const T>;

namespace detail {

/// A view without its type, for the length of a call. Without a device it is a value on the host.
struct Operand {
  template <class T>
  Operand(const View<T>& view) : device(&view.device()), data(view.data()), layout(view.layout()) {}
  Operand(const Device& owner, const void* first, const Layout& shape)
      : device(&owner), data(first), layout(shape) {}
  explicit Operand(const void* host) : data(host), layout{1, 1} {}

  const Device* device = nullptr;
  const void* data;
  Layout layout;
};

/// A number, or a view of one entry that the device reads when it gets to the call.
template <class T>
class Coefficient {
 public:
  template <std::convertible_to<T> Number>
  Coefficient(const Number& value) : value_(static_cast<T>(value)), operand_(&value_) {}
  template <EntryOf<T> Entry>
  Coefficient(const View<Entry>& view) : operand_(view) {}
  Coefficient(const Coefficient&) = delete;
  Coefficient& operator=(const Coefficient&) = delete;
  ~Coefficient() = default;

  operator const Operand&() const { return operand_; }

 private:
  T value_{};
  Operand operand_;
};

}  // namespace detail

/// alpha or beta in a call on entries of T.
template <class T>
using Coefficient = detail::Coefficient<Computed<T>>;

}  // namespace carya
