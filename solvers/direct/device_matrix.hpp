// A sparse matrix on a device, and the entrywise work that a solver does around its sweeps.
#pragma once

#include <carya/dense.hpp>
#include <span>

#include "device_csr.hpp"

namespace carya::detail {

/// The optional parts of carya_gather.
struct Gather {
  const Int* index = nullptr;
  const double* from_scale = nullptr;
  const double* to_scale = nullptr;
  bool conjugate = false;
  bool accumulate = false;
  double factor = 1;
};

template <Scalar T>
void gather(const Input<T>& from, const View<T>& to, const Gather& how = {}) {
  const carya_gather request{scalar_code<T>, block_of(from),        block_of(to),
                             how.index,      how.from_scale,        how.to_scale,
                             how.factor,     how.conjugate ? 1 : 0, how.accumulate ? 1 : 0};
  to.device().queue().call(to.device().queue().sparse().gather, &request);
}

/// `row_norms` has a column for each of r's, or one for all.
template <Scalar T>
void find_norms(const View<const double>& row_norms, const View<const T>& r, const View<const T>& x,
                const View<const T>& b, carya_residual_norms* norms) {
  const carya_block residual = block_of(r);
  const carya_block solution = block_of(x);
  const carya_block rhs = block_of(b);
  Queue& queue = r.device().queue();
  queue.call(queue.sparse().residual_norms, scalar_code<T>, row_norms.data(),
             row_norms.columns() > 1 ? row_norms.rows() : 0, &residual, &solution, &rhs, norms);
}

template <Scalar T>
class DeviceMatrix : public DeviceCsr<T> {
 public:
  /// The pattern must outlive it.
  DeviceMatrix(const Device& device, const Pattern& pattern);

  [[nodiscard]] double norm() const { return norm_; }
  /// The most entries in a row.
  [[nodiscard]] Index longest_row() const { return longest_row_; }
  /// Each row's sum of moduli.
  [[nodiscard]] const View<double>& row_norms() const { return row_norms_; }

  /// Takes the values that the pattern's sources name. Without `mirror` no symmetry is checked.
  carya_inspection assign(const View<const T>& given, const Int* mirror);

  void scale(const carya_scaling& by, const View<T>& result) const;

  /// y = alpha A x + beta y.
  void multiply(T alpha, const View<const T>& x, T beta, const View<T>& y) const;

  /// The norms of each column of a residual r, for which r and b have this matrix's rows.
  void measure(const View<const T>& r, const View<const T>& x, const View<const T>& b,
               carya_residual_norms* norms) const;
  /// The same for each of the equal blocks of one column.
  void measure_blocks(const View<const T>& r, const View<const T>& x, const View<const T>& b,
                      std::span<carya_residual_norms> norms) const;
  /// Makes each member x the norm of that block of the matrix.
  void measure_rows(std::span<carya_residual_norms> norms) const;

 private:
  using DeviceCsr<T>::csr, DeviceCsr<T>::queue;

  Vector<double> row_norms_;
  Index longest_row_ = 0;
  double norm_ = 0;
};

}  // namespace carya::detail
