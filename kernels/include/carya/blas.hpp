// Dense kernels. Each is queued on the device of its operands.
#pragma once

#include <carya/dense.hpp>
#include <type_traits>

namespace carya {

/// One triangle of a square matrix. The other triangle never affects a result.
template <Scalar T>
struct Triangle {
  View<const T> matrix;
  bool is_lower = true;
};

template <class T>
Triangle<std::remove_const_t<T>> lower(const View<T>& matrix) {
  return {matrix, true};
}

template <class T>
Triangle<std::remove_const_t<T>> upper(const View<T>& matrix) {
  return {matrix, false};
}

/// y = alpha A x + beta y for a symmetric A, real or complex. With beta = 0, y is overwritten,
/// even if it held NaN; with alpha = 0, A and x are not read. y must not overlap A or x.
template <Scalar T>
CARYA_API void symv(std::type_identity_t<T> alpha, const Triangle<T>& a, const Input<T>& x,
                    std::type_identity_t<T> beta, const Output<T>& y);

/// The same for a Hermitian A, whose diagonal is taken as real.
template <Scalar T>
CARYA_API void hemv(std::type_identity_t<T> alpha, const Triangle<T>& a, const Input<T>& x,
                    std::type_identity_t<T> beta, const Output<T>& y);

}  // namespace carya
