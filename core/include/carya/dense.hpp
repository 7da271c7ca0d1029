// Dense vectors and matrices on a device: views of any memory, and owners.
#pragma once

#include <algorithm>
#include <carya/device.hpp>
#include <carya/memory.hpp>
#include <carya/scalar.hpp>
#include <span>
#include <type_traits>
#include <vector>

namespace carya {

/// What a device can hold: scalars, the positions that `iamax` leaves there, and CSR indices.
template <class T>
concept Storable = DenseScalar<T> || std::same_as<T, Index> || std::same_as<T, std::int32_t>;

/// A column-major matrix in host memory.
template <Storable T>
struct HostMatrix {
  Index rows = 0;
  Index columns = 0;
  std::vector<T> values;
};

/// Strided entries in a device's memory, which the view does not own. A vector is one column.
template <class T>
  requires Storable<std::remove_const_t<T>>
class View {
 public:
  using Value = std::remove_const_t<T>;

  View(const Device& device, T* origin, const detail::Layout& layout)
      : device_(device), origin_(origin), layout_(layout) {}

  /// A view of mutable entries is also a view of constant ones.
  template <class Other>
    requires std::same_as<const Other, T>
  View(const View<Other>& other) : View(other.device(), other.data(), other.layout()) {}

  [[nodiscard]] const Device& device() const { return device_; }
  /// The device address of the first entry.
  [[nodiscard]] T* data() const { return origin_; }
  [[nodiscard]] const detail::Layout& layout() const { return layout_; }
  [[nodiscard]] Index rows() const { return layout_.rows; }
  [[nodiscard]] Index columns() const { return layout_.columns; }
  [[nodiscard]] Index size() const { return rows() * columns(); }

  /// The `rows` x `columns` entries that start at (row, column).
  [[nodiscard]] View block(Index row, Index column, Index rows, Index columns) const {
    detail::check_range(row, rows, layout_.rows);
    detail::check_range(column, columns, layout_.columns);
    const Index offset = row * layout_.row_stride + column * layout_.column_stride;
    return {device_,
            rows > 0 && columns > 0 ? origin_ + offset : nullptr,
            {rows, columns, layout_.row_stride, layout_.column_stride}};
  }

  [[nodiscard]] View column(Index column) const { return block(0, column, rows(), 1); }

  /// The same entries with rows and columns exchanged, which is how a row-major matrix is wrapped.
  [[nodiscard]] View transposed() const { return {device_, origin_, layout_.transposed()}; }

  /// Overwrites the entries with the host's, given column by column.
  void upload(std::span<const Value> host) const
    requires(!std::is_const_v<T>)
  {
    detail::upload(device_, origin_, layout_, sizeof(T), host.data(), std::ssize(host));
  }

  /// Waits for the device and copies the entries out, column by column.
  void download(std::span<Value> host) const {
    detail::download(device_, origin_, layout_, sizeof(T), host.data(), std::ssize(host));
  }

  [[nodiscard]] std::vector<Value> download() const {
    std::vector<Value> host(size());
    download(host);
    return host;
  }

 private:
  Device device_;
  T* origin_;
  detail::Layout layout_;
};

/// Wraps a vector in the device's memory. As in BLAS, `data` is the lowest address, so with a
/// negative stride the vector runs backwards to it.
template <class T>
View<T> vector_view(const Device& device, T* data, Index size, Index stride = 1) {
  return {device, data + detail::first_entry(data, size, stride), {size, 1, stride, 0}};
}

/// Wraps a column-major matrix in the device's memory, whose columns start `leading` apart.
template <class T>
View<T> matrix_view(const Device& device, T* data, Index rows, Index columns, Index leading) {
  if (data == nullptr || rows < 0 || columns < 0 || leading < rows)
    detail::check_matrix(data, rows, columns, leading);
  return {device, data, {rows, columns, 1, leading}};
}

/// A matrix that owns its device memory. It moves but does not copy.
template <Storable T>
class Matrix : public View<T> {
 public:
  /// The entries start out unspecified.
  Matrix(const Device& device, Index rows, Index columns)
      : Matrix(device, rows, columns, detail::allocate(device, rows, columns, sizeof(T))) {}

  Matrix(const Device& device, Index rows, Index columns, std::span<const T> host)
      : Matrix(device, rows, columns) {
    this->upload(host);
  }

  Matrix(const Device& device, const HostMatrix<T>& host)
      : Matrix(device, host.rows, host.columns, host.values) {}

  // NOLINTNEXTLINE(performance-move-constructor-init): a view has nothing to move.
  Matrix(Matrix&& other) noexcept : View<T>(other), memory_(std::move(other.memory_)) {
    other.View<T>::operator=({this->device(), nullptr, {}});
  }

  Matrix& operator=(Matrix&& other) noexcept {
    std::swap<View<T>>(*this, other);
    std::swap(memory_, other.memory_);
    return *this;
  }

  ~Matrix() = default;

 private:
  Matrix(const Device& device, Index rows, Index columns, detail::Memory memory)
      : View<T>(device, static_cast<T*>(memory.get()), {rows, columns, 1, rows}),
        memory_(std::move(memory)) {}

  detail::Memory memory_;
};

/// A vector that owns its device memory.
template <Storable T>
class Vector : public Matrix<T> {
 public:
  /// The entries start out unspecified.
  Vector(const Device& device, Index size) : Matrix<T>(device, size, 1) {}
  Vector(const Device& device, std::span<const T> host)
      : Matrix<T>(device, std::ssize(host), 1, host) {}
};

/// A parameter that takes any view or owner of T, without taking part in deducing T.
template <class T>
using Input = std::type_identity_t<View<const T>>;
template <class T>
using Output = std::type_identity_t<View<T>>;

}  // namespace carya
