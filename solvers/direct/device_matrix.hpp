// A sparse matrix on a device, and the entrywise work that a solver does around its sweeps.
#pragma once

#include <carya/dense.hpp>
#include <span>

#include "direct/device_array.hpp"
#include "pattern.hpp"
#include "queue.hpp"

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

template <Scalar T>
class DeviceMatrix {
 public:
  /// The pattern must outlive it.
  DeviceMatrix(const Device& device, const Pattern& pattern);

  [[nodiscard]] const View<T>& values() const { return values_; }
  [[nodiscard]] Index rows() const { return csr_.rows; }
  [[nodiscard]] Index columns() const { return csr_.columns; }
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
  [[nodiscard]] Queue& queue() const { return values_.device().queue(); }

  DeviceArray<Int> row_start_;
  DeviceArray<Int> column_;
  DeviceArray<Int> source_start_;
  DeviceArray<Int> source_;
  Vector<double> row_norms_;
  Vector<T> values_;
  carya_csr csr_;
  carya_symmetry symmetry_;
  Index longest_row_ = 0;
  double norm_ = 0;
};

}  // namespace carya::detail
