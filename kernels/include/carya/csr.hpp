// A sparse matrix on a device, and its products with vectors.
#pragma once

#include <carya/operands.hpp>
#include <carya/sparse.hpp>
#include <memory>

namespace carya {

namespace detail {
template <Scalar T>
class PlannedCsr;
}

/// Holds its own copy of the matrix, planned for many products. Copies of the object share it, and
/// one thread at a time may use them.
template <Scalar T>
class CARYA_API CsrMatrix {
 public:
  CsrMatrix(const Device& device, const SparseMatrix<T>& a);
  /// From 0-based CSR arrays on a device. Each row's columns must ascend.
  CsrMatrix(Index rows, Index columns, const Input<std::int32_t>& row_start,
            const Input<std::int32_t>& column, const Input<T>& values);
  // Without moves, no handle is ever empty.
  CsrMatrix(const CsrMatrix&) = default;
  CsrMatrix& operator=(const CsrMatrix&) = default;
  ~CsrMatrix() = default;

  [[nodiscard]] const Device& device() const;
  [[nodiscard]] Index rows() const;
  [[nodiscard]] Index columns() const;
  [[nodiscard]] Index entries() const;

  /// New values, listed as the first were, on the host or on the device.
  void set_values(std::span<const T> values);
  void set_values(const Input<T>& values);

  [[nodiscard]] detail::PlannedCsr<T>& data() const { return *data_; }

 private:
  std::shared_ptr<detail::PlannedCsr<T>> data_;
};

/// y = alpha A x + beta y, or with the transpose or the conjugate transpose of A, for which the
/// first such call makes a transposed copy. x and y may have several columns, and must not overlap.
template <Scalar T>
CARYA_API void spmv(const Coefficient<T>& alpha, const CsrMatrix<T>& a, const Input<T>& x,
                    const Coefficient<T>& beta, const Output<T>& y,
                    Transpose transpose = Transpose::no);

}  // namespace carya
