// Preconditioners that are made from a sparse matrix alone.
#pragma once

#include <carya/csr.hpp>
#include <cstdint>
#include <memory>

namespace carya {

enum class Preconditioning : std::uint8_t {
  none,
  /// The diagonal. Where that is zero or absent, the row's largest modulus stands in.
  jacobi,
  /// Incomplete LU in the matrix's own pattern and order. Every row has a pivot, even if its
  /// diagonal entry is absent.
  ilu0,
  /// Incomplete Cholesky, for a definite matrix. The diagonal is enlarged until every pivot has its
  /// sign.
  ic0,
};

/// The name on the command line.
CARYA_API const char* to_string(Preconditioning kind);

namespace detail {
template <Scalar T>
class Approximation;
}

/// Copies of the object share it, and one thread at a time may use them.
template <Scalar T>
class CARYA_API Preconditioner {
 public:
  /// Analyses the square matrix, which it keeps, and takes its values.
  Preconditioner(Preconditioning kind, const CsrMatrix<T>& a);
  // Without moves, no handle is ever empty.
  Preconditioner(const Preconditioner&) = default;
  Preconditioner& operator=(const Preconditioner&) = default;
  ~Preconditioner() = default;

  /// Takes the matrix's present values, without a new analysis. Throws InvalidArgument if they are
  /// not finite or, for IC(0), not Hermitian, and a PivotError for a row that the kind cannot take.
  /// After that only another `refresh` is allowed.
  void refresh();

  /// z = M^-1 r for one vector, queued without waiting. z may be r.
  void apply(const Input<T>& r, const Output<T>& z) const;

  /// The share by which IC(0) had to enlarge the diagonal.
  [[nodiscard]] double shift() const;

  [[nodiscard]] const std::shared_ptr<detail::Approximation<T>>& data() const { return data_; }

 private:
  std::shared_ptr<detail::Approximation<T>> data_;
};

}  // namespace carya
