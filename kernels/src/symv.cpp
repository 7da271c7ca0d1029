// SYMV and HEMV: check the arguments, and hand the backend one canonical request.
#include <carya/blas.hpp>

#include "instantiate.hpp"
#include "message.hpp"
#include "queue.hpp"

namespace carya {
namespace {

template <Scalar T>
void dispatch(carya_symmetry symmetry, T alpha, const Triangle<T>& triangle, const View<const T>& x,
              T beta, const View<T>& y) {
  const View<const T>& a = triangle.matrix;
  const Index n = a.rows();
  detail::require_device(a.device(), x.device(), "x");
  detail::require_device(a.device(), y.device(), "y");
  if (a.columns() != n || x.rows() != n || y.rows() != n || x.columns() != 1 || y.columns() != 1) {
    detail::fail("A must be square, and x and y vectors of its size, but A is ", n, " x ",
                 a.columns(), ", x is ", x.rows(), " x ", x.columns(), " and y is ", y.rows(),
                 " x ", y.columns());
  }
  if (n == 0 || (alpha == T{} && beta == T{1})) return;
  if (y.data() == x.data() || y.data() == a.data()) {
    detail::fail("y is the same memory as x or A; give the result a vector of its own");
  }
  const carya_symv request{.type = detail::scalar_code<T>,
                           .symmetry = ComplexScalar<T> ? symmetry : CARYA_SYMMETRIC,
                           .triangle = triangle.is_lower ? CARYA_LOWER : CARYA_UPPER,
                           .alpha = &alpha,
                           .beta = &beta,
                           .a = detail::block_of(a),
                           .x = detail::block_of(x),
                           .y = detail::block_of(y)};
  detail::Queue& queue = a.device().queue();
  queue.call(queue.dense().symv, &request);
}

}  // namespace

template <Scalar T>
void symv(std::type_identity_t<T> alpha, const Triangle<T>& a, const Input<T>& x,
          std::type_identity_t<T> beta, const Output<T>& y) {
  dispatch<T>(CARYA_SYMMETRIC, alpha, a, x, beta, y);
}

template <Scalar T>
void hemv(std::type_identity_t<T> alpha, const Triangle<T>& a, const Input<T>& x,
          std::type_identity_t<T> beta, const Output<T>& y) {
  dispatch<T>(CARYA_HERMITIAN, alpha, a, x, beta, y);
}

#define CARYA_INSTANTIATE(T)                                                          \
  template void symv<T>(T, const Triangle<T>&, const Input<T>&, T, const Output<T>&); \
  template void hemv<T>(T, const Triangle<T>&, const Input<T>&, T, const Output<T>&);
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya
