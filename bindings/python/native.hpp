// What the parts of the native module share. It is private: the package's Python code brings the
// caller's arrays into the forms that it takes.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <carya/carya.hpp>

#include "any_type.hpp"
#include "on_device.hpp"

namespace carya::python {

namespace nb = nanobind;
using bindings::AnyOf;
using bindings::OnDevice;

using Readable = nb::ndarray<nb::ro>;
using Writable = nb::ndarray<>;

struct AnyMatrix {
  AnyOf<SparseMatrix> value;
};

struct AnyFactorization {
  AnyOf<Factorization> value;
};

void add_kernels(nb::module_& module);
void add_direct(nb::module_& module);
void add_iterative(nb::module_& module);

/// Runs the work without the GIL. In the main thread Ctrl-C cancels it and runs Python's handler;
/// if that raises nothing, the work starts again.
void interruptibly(const std::function<void()>& work);

/// Of an array of one or two dimensions. A stride that is never taken gets its usual value.
template <class Array>
detail::Layout layout_of(const Array& array) {
  const auto rows = static_cast<Index>(array.shape(0));
  const Index columns = array.ndim() == 2 ? static_cast<Index>(array.shape(1)) : 1;
  const bool is_empty = rows == 0 || columns == 0;
  // CuPy before 14.3 divides a negative stride's bytes as if they were unsigned.
  const auto stride = [&](int axis) {
    const std::uint64_t bytes = array.stride(axis) * array.itemsize();
    return static_cast<Index>(bytes) / static_cast<Index>(array.itemsize());
  };
  return {rows, columns, rows > 1 && !is_empty ? stride(0) : 1,
          columns > 1 && !is_empty ? stride(1) : rows};
}

template <class T, class Array>
View<T> view_of(const Device& device, const Array& array) {
  if (array.dtype() != nb::dtype<T>() || array.ndim() < 1 || array.ndim() > 2)
    throw InvalidArgument("an array must have one or two dimensions, and the matrix's type");
  return {device, static_cast<T*>(array.data()), layout_of(array)};
}

/// The enumerator up to `last` that has this name on the command line.
template <class Choice>
Choice named(std::string_view name, Choice last, const char* what) {
  std::string names;
  for (int code = 0; code <= static_cast<int>(last); ++code) {
    const std::string_view own = to_string(static_cast<Choice>(code));
    if (name == own) return static_cast<Choice>(code);
    names.append(" ").append(own);
  }
  throw InvalidArgument("'" + std::string(name) + "' is no " + what + "; use one of:" + names);
}

inline Method method_named(std::string_view name) { return named(name, Method::minres, "method"); }
inline Ordering ordering_named(std::string_view name) {
  return named(name, Ordering::metis, "ordering");
}
inline Preconditioning preconditioning_named(std::string_view name) {
  return named(name, Preconditioning::ic0, "preconditioner");
}

}  // namespace carya::python
