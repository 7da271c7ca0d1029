// The C interface to the dense kernels.
#include "arrays.hpp"

namespace carya::c {
namespace {

using detail::Map;
using detail::Operand;
using detail::Reduction;
using detail::Type;

/// The operands of one call. Their scalar type is a value, so all types share the code.
class Dense {
 public:
  Dense(const carya_device* device, Type type, Index item_size)
      : handle_(device), device_(device_of(device)), type_(type), item_size_(item_size) {}

  void symv(bool is_hermitian, char uplo, Index n, const void* alpha, const void* a, Index lda,
            const void* x, Index incx, const void* beta, void* y, Index incy) const {
    detail::symv(type_, Operand(alpha), triangle(is_hermitian, uplo, a, n, lda), vector(x, n, incx),
                 Operand(beta), vector(y, n, incy));
  }

  /// As in BLAS, a matrix without entries leaves y as it is.
  void gemv(char trans, Index m, Index n, const void* alpha, const void* a, Index lda,
            const void* x, Index incx, const void* beta, void* y, Index incy) const {
    const Transpose transpose = transpose_of(trans);
    const Operand stored = matrix(a, m, n, lda);
    if (m == 0 || n == 0) return;
    if (transpose != Transpose::no) std::swap(m, n);
    detail::gemv(type_, Operand(alpha), stored, vector(x, n, incx), Operand(beta),
                 vector(y, m, incy), transpose);
  }

  void syr2(bool is_hermitian, char uplo, Index n, const void* alpha, const void* x, Index incx,
            const void* y, Index incy, void* a, Index lda) const {
    detail::syr2(type_, Operand(alpha), vector(x, n, incx), vector(y, n, incy),
                 triangle(is_hermitian, uplo, a, n, lda));
  }

  void map(Map kind, Index n, const void* alpha, const void* x, Index incx, void* y,
           Index incy) const {
    detail::map(type_, kind, Operand(alpha), vector(x, n, incx), vector(y, n, incy));
  }

  void reduce(Reduction kind, Index n, const void* x, Index incx, const void* y, Index incy,
              void* result) const {
    if (result == nullptr) fail("the result is null");
    detail::reduce(type_, kind, vector(x, n, incx), vector(y, n, incy),
                   is_on_accelerator(handle_, result) ? vector(result, 1, 1) : Operand(result));
  }

  void reserve(Index order) const { detail::reserve(type_, device_, order, 1); }

 private:
  [[nodiscard]] Operand vector(const void* lowest, Index size, Index stride) const {
    return {device_,
            static_cast<const std::byte*>(lowest) +
                detail::first_entry(lowest, size, stride) * item_size_,
            {size, 1, stride, 0}};
  }

  [[nodiscard]] Operand matrix(const void* data, Index rows, Index columns, Index leading) const {
    detail::check_matrix(data, rows, columns, leading);
    return {device_, data, {rows, columns, 1, leading}};
  }

  [[nodiscard]] detail::Symmetric triangle(bool is_hermitian, char uplo, const void* a, Index n,
                                           Index lda) const {
    const bool is_complex = type_ == Type::c || type_ == Type::z || type_ == Type::zz;
    return {matrix(a, n, n, lda), is_lower(uplo), is_hermitian && is_complex};
  }

  const carya_device* handle_;
  const Device& device_;
  Type type_;
  Index item_size_;
};

}  // namespace
}  // namespace carya::c

using namespace carya::c;

#define CARYA_CALL(t, T, call) guarded([&] { Dense(device, Type::t, sizeof(T)).call; })

#define CARYA_DEFINE_SYMMETRIC(t, T, Number, product, update, is_hermitian)                        \
  carya_status carya_##t##product(const carya_device* device, char uplo, int64_t n, Number alpha,  \
                                  const T* a, int64_t lda, const T* x, int64_t incx, Number beta,  \
                                  T* y, int64_t incy) {                                            \
    return CARYA_CALL(t, T, symv(is_hermitian, uplo, n, &alpha, a, lda, x, incx, &beta, y, incy)); \
  }                                                                                                \
  carya_status carya_##t##update(const carya_device* device, char uplo, int64_t n, Number alpha,   \
                                 const T* x, int64_t incx, const T* y, int64_t incy, T* a,         \
                                 int64_t lda) {                                                    \
    return CARYA_CALL(t, T, syr2(is_hermitian, uplo, n, &alpha, x, incx, y, incy, a, lda));        \
  }

#define CARYA_DEFINE_MOVE(t, T, Number, kind, Source)                                          \
  carya_status carya_##t##kind(const carya_device* device, int64_t n, Source* x, int64_t incx, \
                               T* y, int64_t incy) {                                           \
    const Number unused{};                                                                     \
    return CARYA_CALL(t, T, map(Map::kind, n, &unused, x, incx, y, incy));                     \
  }

#define CARYA_DEFINE_DOT(t, T, Number, kind)                                                    \
  carya_status carya_##t##kind(const carya_device* device, int64_t n, const T* x, int64_t incx, \
                               const T* y, int64_t incy, Number* result) {                      \
    return CARYA_CALL(t, T, reduce(Reduction::kind, n, x, incx, y, incy, result));              \
  }

#define CARYA_DEFINE_SIZE(t, T, Result, kind)                                                   \
  carya_status carya_##t##kind(const carya_device* device, int64_t n, const T* x, int64_t incx, \
                               Result* result) {                                                \
    return CARYA_CALL(t, T, reduce(Reduction::kind, n, x, incx, x, incx, result));              \
  }

#define CARYA_DEFINE(t, T, Number, Real)                                                        \
  CARYA_DEFINE_SYMMETRIC(t, T, Number, symv, syr2, false)                                       \
  CARYA_DEFINE_SYMMETRIC(t, T, Number, hemv, her2, true)                                        \
  CARYA_DEFINE_MOVE(t, T, Number, copy, const T)                                                \
  CARYA_DEFINE_MOVE(t, T, Number, swap, T)                                                      \
  CARYA_DEFINE_DOT(t, T, Number, dot)                                                           \
  CARYA_DEFINE_DOT(t, T, Number, dotc)                                                          \
  CARYA_DEFINE_SIZE(t, T, Real, nrm2)                                                           \
  CARYA_DEFINE_SIZE(t, T, Real, asum)                                                           \
  CARYA_DEFINE_SIZE(t, T, int64_t, iamax)                                                       \
  carya_status carya_##t##gemv(const carya_device* device, char trans, int64_t m, int64_t n,    \
                               Number alpha, const T* a, int64_t lda, const T* x, int64_t incx, \
                               Number beta, T* y, int64_t incy) {                               \
    return CARYA_CALL(t, T, gemv(trans, m, n, &alpha, a, lda, x, incx, &beta, y, incy));        \
  }                                                                                             \
  carya_status carya_##t##axpy(const carya_device* device, int64_t n, Number alpha, const T* x, \
                               int64_t incx, T* y, int64_t incy) {                              \
    return CARYA_CALL(t, T, map(Map::axpy, n, &alpha, x, incx, y, incy));                       \
  }                                                                                             \
  carya_status carya_##t##scal(const carya_device* device, int64_t n, Number alpha, T* x,       \
                               int64_t incx) {                                                  \
    return CARYA_CALL(t, T, map(Map::scal, n, &alpha, x, incx, x, incx));                       \
  }                                                                                             \
  carya_status carya_##t##reserve(const carya_device* device, int64_t order) {                  \
    return CARYA_CALL(t, T, reserve(order));                                                    \
  }
CARYA_KERNEL_TYPES(CARYA_DEFINE)
