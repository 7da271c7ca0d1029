// Dense kernels. Each is queued on the device of its operands. With beta = 0, y is overwritten even
// if it held NaN; with alpha = 0, the operands that it multiplies do not affect the result.
#pragma once

#include <carya/operands.hpp>

namespace carya {

namespace detail {

// In the order of the backends' enumerations.
enum class Map : std::uint8_t { axpy, scal, copy, swap };
enum class Reduction : std::uint8_t { dot, dotc, nrm2, asum, iamax };

struct Symmetric {
  template <class A>
  Symmetric(const Triangle<A>& a, bool hermitian)
      : matrix(a.matrix), is_lower(a.is_lower), is_hermitian(hermitian) {}
  Symmetric(const Operand& a, bool lower, bool hermitian)
      : matrix(a), is_lower(lower), is_hermitian(hermitian) {}

  Operand matrix;
  bool is_lower, is_hermitian;
};

CARYA_API void symv(Type type, const Operand& alpha, const Symmetric& a, const Operand& x,
                    const Operand& beta, const Operand& y);
CARYA_API void gemv(Type type, const Operand& alpha, const Operand& a, const Operand& x,
                    const Operand& beta, const Operand& y, Transpose transpose);
CARYA_API void syr2(Type type, const Operand& alpha, const Operand& x, const Operand& y,
                    const Symmetric& a);
CARYA_API void map(Type type, Map kind, const Operand& alpha, const Operand& x, const Operand& y);
CARYA_API void reduce(Type type, Reduction kind, const Operand& x, const Operand& y,
                      const Operand& result);
CARYA_API void staircase(Type type, const Symmetric& a, const Operand& edges, const Operand& x,
                         const Operand& y);
CARYA_API void reserve(Type type, const Device& device, Index size, Index vectors);

template <class Result, class X>
Result reduced(Reduction kind, const View<X>& x, const Operand& y) {
  Result result{};
  reduce(type_of<std::remove_const_t<X>>, kind, x, y, Operand(&result));
  return result;
}

}  // namespace detail

/// y = alpha A x + beta y for a symmetric A, real or complex. x and y may have several columns, of
/// which eight share one pass over A. y must not overlap A or x.
template <DenseScalar T, EntryOf<T> A, EntryOf<T> X>
void symv(const Coefficient<T>& alpha, const Triangle<A>& a, const View<X>& x,
          const Coefficient<T>& beta, const View<T>& y) {
  detail::symv(detail::type_of<T>, alpha, detail::Symmetric(a, false), x, beta, y);
}

/// The same for a Hermitian A, whose diagonal is taken as real.
template <DenseScalar T, EntryOf<T> A, EntryOf<T> X>
void hemv(const Coefficient<T>& alpha, const Triangle<A>& a, const View<X>& x,
          const Coefficient<T>& beta, const View<T>& y) {
  detail::symv(detail::type_of<T>, alpha, detail::Symmetric(a, has_imaginary_part<T>), x, beta, y);
}

/// One process's share of a distributed SYMV or HEMV, as carya_staircase in carya/backend.h
/// describes it. The edges must not descend, nor pass the rows.
template <Scalar T>
void staircase(const Triangle<const T>& a, bool is_hermitian, const Input<std::int32_t>& edges,
               const Input<T>& x, const Output<T>& y) {
  detail::staircase(detail::type_of<T>, detail::Symmetric(a, is_hermitian && ComplexScalar<T>),
                    edges, x, y);
}

/// y = alpha A x + beta y, or with the transpose or the conjugate transpose of A.
template <DenseScalar T, EntryOf<T> A, EntryOf<T> X>
void gemv(const Coefficient<T>& alpha, const View<A>& a, const View<X>& x,
          const Coefficient<T>& beta, const View<T>& y, Transpose transpose = Transpose::no) {
  detail::gemv(detail::type_of<T>, alpha, a, x, beta, y, transpose);
}

/// A += alpha (x y^T + y x^T).
template <DenseScalar T, EntryOf<T> X, EntryOf<T> Y>
void syr2(const Coefficient<T>& alpha, const View<X>& x, const View<Y>& y, const Triangle<T>& a) {
  detail::syr2(detail::type_of<T>, alpha, x, y, detail::Symmetric(a, false));
}

/// A += alpha x y^H + conj(alpha) y x^H. Unless alpha is 0, the diagonal becomes real.
template <DenseScalar T, EntryOf<T> X, EntryOf<T> Y>
void her2(const Coefficient<T>& alpha, const View<X>& x, const View<Y>& y, const Triangle<T>& a) {
  detail::syr2(detail::type_of<T>, alpha, x, y, detail::Symmetric(a, has_imaginary_part<T>));
}

/// y += alpha x.
template <DenseScalar T, EntryOf<T> X>
void axpy(const Coefficient<T>& alpha, const View<X>& x, const View<T>& y) {
  detail::map(detail::type_of<T>, detail::Map::axpy, alpha, x, y);
}

/// x = alpha x. Here 0 times NaN is NaN.
template <DenseScalar T>
void scal(const Coefficient<T>& alpha, const View<T>& x) {
  detail::map(detail::type_of<T>, detail::Map::scal, alpha, x, x);
}

/// y = x.
template <DenseScalar T, EntryOf<T> X>
void copy(const View<X>& x, const View<T>& y) {
  detail::map(detail::type_of<T>, detail::Map::copy, Coefficient<T>(1), x, y);
}

/// BLAS's swap. Under that name std::swap would take some calls, and exchange only the views.
template <DenseScalar T>
void swap_entries(const View<T>& x, const View<T>& y) {
  detail::map(detail::type_of<T>, detail::Map::swap, Coefficient<T>(1), x, y);
}

// A reduction waits for its result, unless it is given a view of one entry to leave it in.

/// x^T y.
template <class X, EntryOf<X> Y>
[[nodiscard]] Computed<X> dot(const View<X>& x, const View<Y>& y) {
  return detail::reduced<Computed<X>>(detail::Reduction::dot, x, y);
}

template <class X, EntryOf<X> Y>
void dot(const View<X>& x, const View<Y>& y, const View<Computed<X>>& result) {
  detail::reduce(detail::type_of<std::remove_const_t<X>>, detail::Reduction::dot, x, y, result);
}

/// x^H y.
template <class X, EntryOf<X> Y>
[[nodiscard]] Computed<X> dotc(const View<X>& x, const View<Y>& y) {
  return detail::reduced<Computed<X>>(detail::Reduction::dotc, x, y);
}

template <class X, EntryOf<X> Y>
void dotc(const View<X>& x, const View<Y>& y, const View<Computed<X>>& result) {
  detail::reduce(detail::type_of<std::remove_const_t<X>>, detail::Reduction::dotc, x, y, result);
}

/// The Euclidean norm, which overflows or underflows only if the result does.
template <class X>
[[nodiscard]] Real<X> nrm2(const View<X>& x) {
  return detail::reduced<Real<X>>(detail::Reduction::nrm2, x, x);
}

template <class X>
void nrm2(const View<X>& x, const View<Real<X>>& result) {
  detail::reduce(detail::type_of<std::remove_const_t<X>>, detail::Reduction::nrm2, x, x, result);
}

/// The sum of |re| + |im|.
template <class X>
[[nodiscard]] Real<X> asum(const View<X>& x) {
  return detail::reduced<Real<X>>(detail::Reduction::asum, x, x);
}

template <class X>
void asum(const View<X>& x, const View<Real<X>>& result) {
  detail::reduce(detail::type_of<std::remove_const_t<X>>, detail::Reduction::asum, x, x, result);
}

/// The first position, from 0, with the greatest |re| + |im|, or -1 if x is empty. NaN counts as
/// infinite.
template <class X>
[[nodiscard]] Index iamax(const View<X>& x) {
  return detail::reduced<Index>(detail::Reduction::iamax, x, x);
}

template <class X>
void iamax(const View<X>& x, const View<Index>& result) {
  detail::reduce(detail::type_of<std::remove_const_t<X>>, detail::Reduction::iamax, x, x, result);
}

/// Prepares the queue for every kernel here but `staircase` on entries of T: SYMV and SYR2 up to
/// that order, SYMV on up to `vectors` columns, and the others at any size. Such a call then
/// neither allocates nor waits.
template <DenseScalar T>
void reserve(const Device& device, Index order, Index vectors = 1) {
  detail::reserve(detail::type_of<T>, device, order, vectors);
}

}  // namespace carya
