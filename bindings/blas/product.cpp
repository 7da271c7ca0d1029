// libcarya's side of libcarya_blas.
#include "product.h"

#include "c/boundary.hpp"
#include "thread_device.hpp"

namespace carya::c {
namespace {

template <Scalar T>
void blas_product(const carya_blas_call& call) {
  const auto entries = [](const void* data) { return static_cast<const T*>(data); };
  const Device& device = bindings::thread_device();
  const T alpha = *entries(call.alpha);
  const T beta = *entries(call.beta);
  if (alpha == T{} && beta == T{1}) return;
  const Transpose transpose =
      call.symmetry == CARYA_GENERAL ? transpose_of(call.option) : Transpose::no;
  const bool is_plain = transpose == Transpose::no;
  const View<T> y =
      vector_view(device, static_cast<T*>(call.y), is_plain ? call.m : call.n, call.incy);
  // With alpha = 0, A and x may be anything, so none of their entries is handed on.
  if (alpha == T{}) {
    return gemv(alpha, matrix_view(device, entries(nullptr), y.rows(), 0, y.rows()),
                vector_view(device, entries(nullptr), 0), beta, y);
  }
  const View<const T> x =
      vector_view(device, entries(call.x), is_plain ? call.n : call.m, call.incx);
  const bool by_rows = call.by_rows != 0;
  const Triangle<const T> a{
      {device, entries(call.a), {call.m, call.n, by_rows ? call.lda : 1, by_rows ? 1 : call.lda}},
      call.option == 'L'};
  if (call.symmetry == CARYA_GENERAL) return gemv(alpha, a.matrix, x, beta, y, transpose);
  call.symmetry == CARYA_HERMITIAN ? hemv(alpha, a, x, beta, y) : symv(alpha, a, x, beta, y);
}

}  // namespace
}  // namespace carya::c

const char* carya_blas_product(const carya_blas_call* call, int is_forked) {
  using namespace carya::c;
  constexpr std::array by_type{blas_product<float>, blas_product<double>,
                               blas_product<std::complex<float>>,
                               blas_product<std::complex<double>>};
  return guarded([&] {
           if (is_forked != 0) carya::bindings::thread_device().set_threads(1);
           by_type.at(call->type)(*call);
         }) == CARYA_OK
             ? nullptr
             : carya_message();
}
