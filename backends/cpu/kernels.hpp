// The SIMD kernels, as a table chosen once for the processor. Their source is in simd/.
#pragma once

#include <span>
#include <tuple>

#include "common/dense.hpp"
#include "common/fronts/panel.hpp"
#include "common/rows.hpp"
#include "common/tree.hpp"

namespace carya::backend::cpu {

/// The part of a matrix that a Panel is of, and how it is multiplied.
enum class Region : std::uint8_t { lower, upper, plain, transposed, both };

/// Columns [first, end) of a matrix. Unless they are transposed, `axpy` gains what the entries off
/// a triangle's diagonal give as stored. Unless they are plain, dot[j] gains what column j gives as
/// row j, from 0 for a triangle. x and axpy start on a cache line and are padded to one.
template <class S>
struct Panel {
  const S* a;
  Index leading, rows;
  Region region;
  bool conjugates;  ///< A column, as a row.
  Index first, end;
  const Computed<S>* x;
  Computed<S>* axpy;
  Computed<S>* dot;
  int prefetch_bytes;
  bool is_narrow = false;  ///< Whether to take half as many columns at once.
  int vectors = 1;
  Index stride = 0;  ///< From one vector's x, axpy and dot to the next's.
  /// A rectangle that is multiplied both ways has x for its rows, which start at `top`, and these
  /// for its columns.
  const Computed<S>* factors = nullptr;
  Index top = 0;
  /// With 1, `top` or `rows` is that of column `first`, and is one more in each next column.
  int top_slope = 0, bottom_slope = 0;
};

/// For the group "dense", on packed entries of S.
template <class S, class T = Computed<S>, class R = Real<T>>
struct VectorKernels {
  void (*panel)(const Panel<S>&);
  void (*swap)(Index n, S* x, S* y);
  void (*add)(Index n, const S* x, S* y);
  void (*axpy)(Index n, T alpha, const S* x, S* y);
  void (*scal)(Index n, T alpha, S* x);
  void (*rank_two)(Index n, const RankTwoColumn<T>&, const S* x, const S* y, S* a);
  T (*dot)(Index n, const S* x, const S* y, bool conjugate);
  R (*squares)(Index n, const S* x, R scale);
  R (*asum)(Index n, const S* x);
  R (*largest)(Index n, const S* x);
  Index (*find)(Index n, const S* x, R most);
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

/// The rows of a tile of SpMV, which twins of any count fill.
constexpr int spmv_tile_rows = 192;
constexpr int most_twins = 4;
constexpr int diagonal_rows = 32;

/// Adjacent rows of a tile that have the same columns.
struct Bundle {
  std::uint8_t row, count;
};

/// A whole tile by diagonals: for each `diagonal_rows` rows, that many values of each diagonal.
template <class T>
struct DiagonalTile {
  const T* values;
  const int* offset;  ///< Column less row.
  int count;
};

/// A run of a triangle's rows, counted from where its solve starts. Its values are, each from the
/// top row down: the diagonal next to the main one and the others, negated, and in U the inverse
/// pivots.
struct Line {
  static constexpr int most_rows = 256;
  static constexpr int most_diagonals = 12;

  int first, rows;
  bool is_chained;  ///< Whether its first row needs the one before.
  int count;
  int distance[most_diagonals];  ///< Of the other diagonals, ascending, and at least `rows`.

  [[nodiscard]] int values(bool is_upper) const { return rows * (count + (is_upper ? 2 : 1)); }
  [[nodiscard]] int top(bool is_upper, int order) const {
    return is_upper ? order - first - rows : first;
  }
};

template <class T>
struct Kernels {
  /// As common/fronts/crew.hpp describes them.
  void (*subtract_product)(const Product<T>&);
  void (*subtract_transposed)(const Product<T>&);
  void (*subtract_outer)(Dense<T> c, int rows, int columns, const T* x, const T* y, Index y_stride);
  void (*multiply)(const Multiplication<T>&);

  int strip_rows;
  /// Makes one strip final. The strips that hold the diagonal come first, and in order.
  void (*eliminate)(const PivotBlock<T>&, int strip);
  /// Subtracts the block's outer product from the rows of the strips [first_strip, end_strip) in
  /// the columns that match the strips [left, right). The front's first block overwrites its
  /// update.
  void (*update)(const PivotBlock<T>&, int first_strip, int end_strip, int left, int right);

  /// As simd/sparse.hpp describes them.
  bool (*by_diagonals)(const DiagonalTile<T>&, const T* x, T* y);
  void (*by_rows)(const carya_csr&, std::span<const Bundle>, int top, int ahead, const T* x, T* y);
  T (*row_sum)(const T* values, const int* column, int size, const T* x);
  void (*substitute_rows)(std::span<const int> rows, const int* columns, const T* values,
                          const T* b, T* x);
  void (*substitute_lines[2])(std::span<const Line>, int order, const T* values, const T* b, T* x);

  /// As simd/packed.hpp describes them.
  void (*combine)(Index n, int terms, const T* factor, const T* const* x, T* y);
  void (*multiply_entries)(Index n, const T* a, const T* b, T* product);
};

struct KernelSet {
  const char* name;
  std::tuple<Kernels<float>, Kernels<double>, Kernels<Complex<float>>, Kernels<Complex<double>>>
      by_type;
  std::tuple<VectorKernels<float>, VectorKernels<double>, VectorKernels<Complex<float>>,
             VectorKernels<Complex<double>>, VectorKernels<DoubleDouble>,
             VectorKernels<Complex<DoubleDouble>>, VectorKernels<Half>>
      for_vectors;
};

/// The best that the processor runs, within the limit that $CARYA_CPU_SIMD sets.
const KernelSet& kernel_set();

template <class T>
const Kernels<T>& kernels() {
  static const auto& table = std::get<Kernels<T>>(kernel_set().by_type);
  return table;
}

template <class S>
const VectorKernels<S>& vector_kernels() {
  static const auto& table = std::get<VectorKernels<S>>(kernel_set().for_vectors);
  return table;
}

}  // namespace carya::backend::cpu
