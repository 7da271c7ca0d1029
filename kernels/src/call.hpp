// Checks the operands of a kernel, and turns them into the backend's structs.
#pragma once

#include <array>
#include <carya/operands.hpp>

#include "message.hpp"
#include "queue.hpp"

namespace carya::detail {

struct Size {
  const Operand& of;

  friend std::ostream& operator<<(std::ostream& out, const Size& size) {
    return out << size.of.layout.rows << " x " << size.of.layout.columns;
  }
};

inline Index item_size(Type type) {
  constexpr std::array<Index, type_count> sizes{4, 8, 8, 16, 16, 32, 2};
  return sizes.at(static_cast<int>(type));
}

inline bool has_size(const Operand& operand, Index rows, Index columns = 1) {
  return operand.layout.rows == rows && operand.layout.columns == columns;
}

/// The operands of one call, all on one device.
class Call {
 public:
  explicit Call(const Device& device) : device_(device) {}

  [[nodiscard]] carya_block block(const Operand& operand, const char* name) const {
    if (*operand.device != device_) require_device(device_, *operand.device, name);
    return block_of(operand.data, operand.layout);
  }

  [[nodiscard]] carya_block matrix(const Operand& a) const {
    if (a.layout.row_stride != 1 && a.layout.rows > 1)
      fail("the entries of A's columns or of its rows must be adjacent; wrap it with matrix_view");
    if (a.layout.rows > most_rows || a.layout.columns > most_rows)
      fail("A is ", Size{a}, ", but a dense matrix has at most ", most_rows, " rows and columns");
    return block(a, "A");
  }

  [[nodiscard]] carya_number number(const Operand& operand, const char* name) const {
    if (operand.device == nullptr) return {const_cast<void*>(operand.data), 0};
    if (!has_size(operand, 1)) fail(name, " must be one entry, but is ", Size{operand});
    return {block(operand, name).data, 1};
  }

  template <class Request>
  void run(carya_status (*carya_dense_ops::*operation)(carya_queue*, const Request*),
           const Request& request) const {
    device_.queue().call(device_.queue().dense().*operation, &request);
  }

 private:
  static constexpr Index most_rows = 2'000'000'000;

  const Device& device_;
};

inline void require_apart(const Operand& written, const char* name, const Operand& read,
                          const char* other) {
  if (written.data == read.data && written.layout.rows > 0 && read.layout.rows > 0)
    fail(name, " is the same memory as ", other, "; give the result memory of its own");
}

/// A coefficient on the device must not change under the call that reads it.
inline void require_outside(Type type, const Operand& written, const char* name,
                            const Operand& number, const char* other) {
  if (number.device == nullptr) return;
  const Layout& given = written.layout;
  const bool by_rows =
      given.row_stride == 0 || (given.columns > 1 && given.column_stride == 1 && given.rows > 1);
  const auto [rows, columns, row_stride, column_stride] = by_rows ? given.transposed() : given;
  const auto bytes = static_cast<Index>(reinterpret_cast<std::uintptr_t>(number.data) -
                                        reinterpret_cast<std::uintptr_t>(written.data));
  const Index offset = bytes / item_size(type);
  const Index column = columns > 1 && column_stride > 0 ? offset / column_stride : 0;
  const Index rest = offset - column * column_stride;
  if (column >= 0 && column < columns && row_stride != 0 && rest % row_stride == 0 &&
      rest / row_stride >= 0 && rest / row_stride < rows)
    fail("an entry of ", name, " is the same memory as ", other,
         "; copy it to a vector of its own");
}

inline void require_vectors(const Device& device, Index rows, const Operand& x, const char* x_name,
                            const Operand& y, const char* y_name) {
  require_device(device, *x.device, x_name);
  require_device(device, *y.device, y_name);
  if (has_size(x, rows) && has_size(y, rows)) return;
  fail(x_name, " and ", y_name, " must be vectors of ", rows, " rows, but ", x_name, " is ",
       Size{x}, " and ", y_name, " is ", Size{y});
}

/// For y = alpha A x + beta y.
inline void require_separate_output(Type type, const Operand& alpha, const Operand& x,
                                    const Operand& beta, const Operand& y) {
  require_apart(y, "y", x, "x");
  require_outside(type, y, "y", alpha, "alpha");
  require_outside(type, y, "y", beta, "beta");
}

}  // namespace carya::detail
