// SYMV and HEMV on arrays as they lie.
#include "native.hpp"
#include "thread_device.hpp"

namespace carya::python {
namespace {

using detail::Layout;
using detail::Type;

std::optional<Type> scalar_of(nb::dlpack::dtype dtype) {
  if (dtype == nb::dtype<double>()) return Type::d;
  if (dtype == nb::dtype<float>()) return Type::s;
  if (dtype == nb::dtype<std::complex<double>>()) return Type::z;
  if (dtype == nb::dtype<std::complex<float>>()) return Type::c;
  if (dtype == nb::dlpack::dtype{nb::dtype<float>().code, 16, 1}) return Type::h;
  return {};
}

/// An array's entries, and the addresses that they lie between.
struct Extent {
  template <class Array>
  explicit Extent(const Array& array)
      : data(array.data()),
        layout(layout_of(array)),
        low(reinterpret_cast<std::intptr_t>(data)),
        high(low) {
    const auto item = static_cast<Index>(array.itemsize());
    is_aligned =
        low % (array.device_type() == nb::device::cpu::value ? std::min<Index>(item, 8) : item) ==
        0;
    for (const Index reach :
         {(layout.rows - 1) * layout.row_stride, (layout.columns - 1) * layout.column_stride})
      (reach < 0 ? low : high) += reach * item;
    high += item;
  }

  /// Whether it is a vector with a stride, or a matrix by columns or by rows.
  [[nodiscard]] bool is_regular() const {
    const auto [rows, columns, down, across] = layout;
    return is_aligned &&
           (columns <= 1 ? down != 0
                         : (down == 1 && across >= rows) || (across == 1 && down >= columns));
  }

  [[nodiscard]] bool may_overlap(const Extent& other) const {
    return layout.rows > 0 && layout.columns > 0 && low < other.high && other.low < high;
  }

  const void* data;
  Layout layout;
  std::intptr_t low, high;
  bool is_aligned = false;
};

template <class Array>
bool fits(const Array& array, const Writable& y) {
  return array.dtype() == y.dtype() && array.device_type() == y.device_type() &&
         array.device_id() == y.device_id();
}

/// False, with nothing done, unless the arrays can be used as they are. Without a device they are
/// the host's.
bool try_symv(const Device* given, nb::handle matrix, nb::handle input, nb::handle output,
              std::complex<double> alpha, std::complex<double> beta, bool is_lower,
              bool is_hermitian) {
  Readable a;
  Readable x;
  Writable y;
  if (!nb::try_cast(matrix, a, false) || !nb::try_cast(input, x, false) ||
      !nb::try_cast(output, y, false))
    return false;
  const std::optional<Type> type = scalar_of(y.dtype());
  const bool is_complex = type == Type::c || type == Type::z;
  if (!type || !fits(a, y) || !fits(x, y) ||
      (!is_complex && (alpha.imag() != 0 || beta.imag() != 0)))
    return false;
  if (a.ndim() != 2 || x.ndim() < 1 || x.ndim() > 2 || y.ndim() != x.ndim())
    throw InvalidArgument("a must have two dimensions, and x and out both one or both two");
  const Extent stored(a);
  const Extent from(x);
  const Extent to(y);
  if (!stored.is_regular() || !from.is_regular() || !to.is_regular() || to.may_overlap(stored) ||
      to.may_overlap(from))
    return false;

  // A complex number starts with its real part.
  const std::array wide{alpha, beta};
  const std::array narrow{std::complex<float>(alpha), std::complex<float>(beta)};
  const auto number = [&](int k) {
    return type == Type::d || type == Type::z ? detail::Operand(&wide.at(k))
                                              : detail::Operand(&narrow.at(k));
  };
  const Device& device = given != nullptr ? *given : bindings::thread_device();
  const auto operand = [&](const Extent& of) {
    return detail::Operand(device, of.data, of.layout);
  };
  // Winning the GIL back from a busy thread takes longer than a small product.
  constexpr std::size_t small = 1 << 14;
  std::optional<nb::gil_scoped_release> released;
  if (a.size() * to.layout.columns > small) released.emplace();
  detail::symv(*type, number(0), {operand(stored), is_lower, is_hermitian && is_complex},
               operand(from), number(1), operand(to));
  return true;
}

}  // namespace

void add_kernels(nb::module_& module) {
  module.def("try_symv", try_symv, nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg(), nb::arg());
}

}  // namespace carya::python
