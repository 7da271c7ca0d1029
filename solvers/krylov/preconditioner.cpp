// Jacobi, ILU(0) and IC(0): what each demands of a matrix, and what it does about a bad pivot. For
// a Hermitian matrix ILU(0) is L D L^H, so IC(0) is ILU(0) with pivots of one sign.
#include <array>
#include <carya/blas.hpp>
#include <utility>

#include "call.hpp"
#include "instantiate.hpp"
#include "krylov/approximation.hpp"
#include "krylov/linear_map.hpp"

namespace carya {
namespace detail {

template <Scalar T>
carya_faults examine(const CsrMatrix<T>& a, const char* user, bool must_be_hermitian) {
  if (a.rows() != a.columns())
    fail("the matrix is ", a.rows(), " x ", a.columns(), ", but ", user, " needs a square one");
  carya_faults faults{};
  Queue& queue = a.device().queue();
  queue.call(queue.krylov().examine, &a.data().csr(),
             must_be_hermitian ? asymmetry_tolerance<T> : -1, &faults);
  if (faults.non_finite_row >= 0) {
    fail("row ", faults.non_finite_row + a.data().base(),
         " of the matrix holds NaN or Inf, or overflows when added; every value must be finite");
  }
  if (faults.non_hermitian_row >= 0) {
    fail("the matrix is not ", RealScalar<T> ? "symmetric" : "Hermitian", ", as ", user,
         " needs: row ", faults.non_hermitian_row + a.data().base(),
         " differs from that column; if only one triangle is given, declare the symmetry, or else "
         "use "
         "bicgstab or gmres, with jacobi or ilu0");
  }
  return faults;
}

template <Scalar T>
Approximation<T>::Approximation(Preconditioning kind, const CsrMatrix<T>& a)
    : kind_(kind),
      a_(a),
      diagonals_(a.device(), aligned_rows(a.rows(), sizeof(T)),
                 kind == Preconditioning::jacobi ? 2 : 0) {}

template <Scalar T>
Approximation<T>::~Approximation() {
  if (factors_ != nullptr) queue().dispose(queue().krylov().destroy, factors_);
}

template <Scalar T>
void Approximation<T>::refresh() {
  is_ready_ = kind_ == Preconditioning::none;
  if (is_ready_) return;
  const int base = a_.data().base();
  const carya_faults faults = examine(a_, to_string(kind_), kind_ == Preconditioning::ic0);
  if (const Index row = faults.zero_row + base; faults.zero_row >= 0)
    throw SingularMatrix(message("the matrix is singular: row ", row, " is all zeros"), row);
  if (const Index row = faults.indefinite_row + base;
      faults.indefinite_row >= 0 && kind_ == Preconditioning::ic0) {
    throw NotPositiveDefinite(
        message("the matrix is not definite, as ic0 needs: the diagonal entry of row ", row,
                " is zero, absent, or not of the first one's sign; use jacobi or ilu0"),
        row);
  }
  shift_ = 0;
  if (kind_ == Preconditioning::jacobi) {
    const carya_block result = block_of(diagonals());
    queue().call(queue().krylov().invert_diagonal, &a_.data().csr(), &result);
  } else if (a_.rows() > 0) {
    if (factors_ == nullptr) queue().call(queue().krylov().create, &a_.data().csr(), &factors_);
    if (kind_ == Preconditioning::ic0) {
      factor_definite();
    } else if (const Index row = try_factor() + base; row >= base) {
      throw PivotError(
          message(
              "ilu0 has no pivot in row ", row,
              ": the diagonal entry is zero or absent, or cancels; use jacobi, or a direct method"),
          row);
    }
  }
  is_ready_ = true;
}

template <Scalar T>
Int Approximation<T>::try_factor() const {
  Int row = -1;
  queue().call(queue().krylov().factor, factors_, shift_, kind_ == Preconditioning::ic0 ? 1 : 0,
               &row);
  return row;
}

/// A definite matrix is diagonally dominant, after scaling, once the shift is its order.
template <Scalar T>
void Approximation<T>::factor_definite() {
  constexpr double least_shift = 1e-3;
  for (Int failed = 0; (failed = try_factor()) >= 0; shift_ = std::max(2 * shift_, least_shift)) {
    if (const Index row = failed + a_.data().base(); shift_ > static_cast<double>(a_.rows())) {
      throw NotPositiveDefinite(
          message("the matrix is not definite, as ic0 needs, which shows at row ", row,
                  "; use jacobi or ilu0"),
          row);
    }
  }
}

template <Scalar T>
void Approximation<T>::require_ready() const {
  if (!is_ready_) fail("the preconditioner's last refresh failed; refresh it with other values");
}

template <Scalar T>
void Approximation<T>::apply(const View<const T>& r, const View<T>& z) {
  require_ready();
  require_vectors(a_.device(), a_.rows(), r, "r", z, "z");
  if (r.layout().row_stride != z.layout().row_stride && r.rows() > 1) require_apart(z, "z", r, "r");
  if (has_factors() && r.layout().row_stride == 1 && z.layout().row_stride == 1)
    return substitute(r, z, nullptr);
  if (has_factors()) {
    if (packed_.size() == 0) packed_ = Vector<T>(a_.device(), a_.rows());
    copy(r, packed_);
    substitute(packed_, packed_, nullptr);
    return copy(packed_, z);
  }
  if (diagonals().size() == 0) return copy(r, z);
  const std::array blocks{block_of(diagonals()), block_of(r), block_of(z)};
  queue().call(queue().krylov().multiply_entries, scalar_code<T>, blocks.data(), &blocks[1],
               &blocks[2]);
}

template <Scalar T>
void Approximation<T>::substitute(const View<const T>& r, const View<T>& z,
                                  const carya_complex* gate) const {
  queue().call(queue().krylov().apply, factors_, r.data(), z.data(), gate);
}

}  // namespace detail

const char* to_string(Preconditioning kind) {
  constexpr std::array names{"none", "jacobi", "ilu0", "ic0"};
  return names.at(std::to_underlying(kind));
}

template <Scalar T>
Preconditioner<T>::Preconditioner(Preconditioning kind, const CsrMatrix<T>& a)
    : data_(std::make_shared<detail::Approximation<T>>(kind, a)) {
  refresh();
}

template <Scalar T>
void Preconditioner<T>::refresh() {
  data_->refresh();
}

template <Scalar T>
void Preconditioner<T>::apply(const Input<T>& r, const Output<T>& z) const {
  data_->apply(r, z);
}

template <Scalar T>
double Preconditioner<T>::shift() const {
  return data_->shift();
}

#define CARYA_INSTANTIATE(T)                                                     \
  template carya_faults detail::examine(const CsrMatrix<T>&, const char*, bool); \
  template class detail::Approximation<T>;                                       \
  template class Preconditioner<T>;
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya
