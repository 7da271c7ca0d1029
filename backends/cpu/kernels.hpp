// The SIMD kernels, as a table chosen once for the processor. Their source is in simd/.
#pragma once

#include <tuple>

#include "common/fronts/panel.hpp"
#include "common/tree.hpp"

namespace carya::backend::cpu {

/// Columns [first, end) of a stored triangle, each entry used twice: `axpy` gains what the entries
/// off the diagonal give as stored, and dot[j] becomes what column j gives as row j. x and axpy
/// start on a cache line and are padded to one.
template <class T>
struct SymvPanel {
  const T* a;
  Index leading, order;
  bool is_lower, is_hermitian;
  Index first, end;
  const T* x;
  T* axpy;
  T* dot;
};

/// The most pivots eliminated at once: a multiple of every strip height, small enough for a
/// strip to stream from the second-level cache at full speed.
constexpr int block_pivots = 192;

/// A front: its pivot columns in the factor, and its packed update.
template <class T>
struct Front {
  T* panel;
  T* update;
  int rows, pivots;

  /// Entry (i, j) of the lower triangle is column(j)[i].
  [[nodiscard]] T* column(int j) const {
    if (j < pivots) return BlockedPanel<block_pivots, T>{panel, rows}.from(0, j).data;
    return update + packed_column<Index>(rows - pivots, j - pivots) - pivots;
  }
};

/// Columns [first, first + width) of a front. Their rows from `first` down are copied into strips,
/// each `width` columns of Kernels::strip_rows rows, from which both operands of the update come.
template <class T>
struct PivotBlock {
  Front<T> front;
  int first, width;
  T* strips;
  Real<T>* inverse_root;  ///< 1 / L(j, j) for these columns.
};

template <class T>
struct Kernels {
  void (*symv)(const SymvPanel<T>&);
  /// As common/fronts/crew.hpp describes them.
  void (*subtract_product)(const Product<T>&);
  void (*subtract_transposed)(const Product<T>&);
  void (*subtract_outer)(Dense<T> c, int rows, int columns, const T* x, const T* y, Index y_stride);
  Real<T> (*largest)(const T* x, int size);
  void (*multiply)(const Multiplication<T>&);

  int strip_rows;
  /// Makes one strip final. The strips that hold the diagonal come first, and in order.
  void (*eliminate)(const PivotBlock<T>&, int strip);
  /// Subtracts the block's outer product from the rows of the strips [first_strip, end_strip) in
  /// the columns that match the strips [left, right). The front's first block overwrites its
  /// update.
  void (*update)(const PivotBlock<T>&, int first_strip, int end_strip, int left, int right);
};

struct KernelSet {
  const char* name;
  std::tuple<Kernels<float>, Kernels<double>, Kernels<Complex<float>>, Kernels<Complex<double>>>
      by_type;
};

/// The best that the processor runs, within the limit that $CARYA_CPU_SIMD sets.
const KernelSet& kernel_set();

template <class T>
const Kernels<T>& kernels() {
  return std::get<Kernels<T>>(kernel_set().by_type);
}

}  // namespace carya::backend::cpu
