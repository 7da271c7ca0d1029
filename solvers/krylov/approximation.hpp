// What is behind a Preconditioner.
#pragma once

#include <carya/preconditioner.hpp>

#include "planned_csr.hpp"

namespace carya::detail {

/// Throws InvalidArgument, naming `user`, if the matrix is not square or not finite, or not
/// Hermitian though it has to be.
template <Scalar T>
carya_faults examine(const CsrMatrix<T>& a, const char* user, bool must_be_hermitian);

template <Scalar T>
class Approximation {
 public:
  Approximation(Preconditioning kind, const CsrMatrix<T>& a);
  Approximation(const Approximation&) = delete;
  Approximation& operator=(const Approximation&) = delete;
  ~Approximation();

  [[nodiscard]] const CsrMatrix<T>& matrix() const { return a_; }
  [[nodiscard]] double shift() const { return shift_; }
  /// For Jacobi, the inverse diagonal and its moduli, each aligned for a pass. Otherwise empty.
  [[nodiscard]] View<T> diagonals() const {
    return diagonals_.block(0, 0, a_.rows(), diagonals_.columns());
  }
  [[nodiscard]] bool has_factors() const { return factors_ != nullptr; }

  void refresh();
  void require_ready() const;
  void apply(const View<const T>& r, const View<T>& z);
  /// The same without checks, for factors and packed vectors.
  void substitute(const View<const T>& r, const View<T>& z, const carya_complex* gate) const;

 private:
  [[nodiscard]] Queue& queue() const { return a_.device().queue(); }
  [[nodiscard]] Int try_factor() const;
  void factor_definite();

  Preconditioning kind_;
  CsrMatrix<T> a_;
  Matrix<T> diagonals_;
  Vector<T> packed_{a_.device(), 0};
  carya_incomplete* factors_ = nullptr;
  double shift_ = 0;
  bool is_ready_ = false;
};

}  // namespace carya::detail
