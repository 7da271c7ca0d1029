// The dense arithmetic of a Cholesky front. One register tile serves the factorization of the
// diagonal, the triangular solve below it and the update beside it.

template <class T>
class Tiles {
  using S = Simd<T>;
  using Vector = typename S::Vector;
  using Range = typename S::Range;

  static constexpr int columns = tile_columns<T>;

 public:
  static constexpr int strip_rows = tile_rows<T>;
  static_assert(block_pivots % strip_rows == 0 && S::width % columns == 0);

  static void eliminate(const PivotBlock<T>& block, int strip) {
    const int rows = block.front.rows - block.first - strip * strip_rows;
    if (rows > 2 * S::width) return eliminate_strip<3>(block, strip * strip_rows);
    if (rows > S::width) return eliminate_strip<2>(block, strip * strip_rows);
    eliminate_strip<1>(block, strip * strip_rows);
  }

  static void update(const PivotBlock<T>& shared, int first_strip, int end_strip, int left,
                     int right) {
    const PivotBlock<T> block = shared;
    const int rows = block.front.rows - block.first;
    const int end_column = HWY_MIN(right * strip_rows, rows);
    const int end_row = HWY_MIN(end_strip * strip_rows, rows);
    for (int j = HWY_MAX(left * strip_rows, block.width / columns * columns); j < end_column;
         j += columns) {
      // Vectors wholly above the diagonal are left out.
      for (int i = HWY_MAX(first_strip * strip_rows, j / S::width * S::width); i < end_row;) {
        const int end = HWY_MIN((i / strip_rows + 1) * strip_rows, rows);
        if (end - i > 2 * S::width) {
          update_tile<3>(block, i, j);
        } else if (end - i > S::width) {
          update_tile<2>(block, i, j);
        } else {
          update_tile<1>(block, i, j);
        }
        i = end;
      }
    }
  }

 private:
  /// The first packed entry of a row, counted from the block's diagonal. The next is a strip on.
  static HWY_INLINE T* packed(const PivotBlock<T>& block, int row) {
    return block.strips + Index{row / strip_rows} * strip_rows * block.width + row % strip_rows;
  }

  /// The sum of a(:, p) conj(b(:, p))^T over p < depth, from two strips.
  template <int Vectors>
  static HWY_INLINE TileSums<T, Vectors> product(const T* a, const T* b, int depth) {
    return TileSums<T, Vectors>(a, depth, [b](int p, int c) { return b + p * strip_rows + c; });
  }

  /// Left-looking within the block, a tile of columns at a time. Rows above the diagonal are
  /// carried along in their own lanes, and nothing reads them.
  template <int Vectors>
  static void eliminate_strip(const PivotBlock<T> block, int top) {
    const Range last(0, block.front.rows - block.first - top - (Vectors - 1) * S::width);
    T* const strip = packed(block, top);
    T* const corner = block.front.column(block.first) + block.first;
    const int end = HWY_MIN(block.width, top + strip_rows);
    for (int j = 0; j < end; j += columns) {
      const T* const diagonal = packed(block, j);
      const auto sums = product<Vectors>(strip, diagonal, j);
      Vector t[columns][Vectors];
      CARYA_UNROLL
      for (int c = 0; c < columns; ++c) {
        if (j + c >= end) break;
        T* const entries = corner + Index{j + c} * (block.front.rows - block.first) + top;
        T* const copy = strip + (j + c) * strip_rows;
        CARYA_UNROLL
        for (int v = 0; v < Vectors; ++v) {
          const T* const from = entries + v * S::width;
          t[c][v] = hn::Sub(v + 1 < Vectors ? S::load(from) : last.load(from), sums.at(c, v, true));
          CARYA_UNROLL
          for (int q = 0; q < c; ++q) {
            t[c][v] = S::subtract_conjugate(t[c][v], t[q][v], diagonal[(j + q) * strip_rows + c]);
          }
          if (j >= top) S::store(t[c][v], copy + v * S::width);
        }
        if (j >= top) block.inverse_root[j + c] = 1 / std::sqrt(real(copy[j + c - top]));
        const Vector scale = S::splat(block.inverse_root[j + c]);
        CARYA_UNROLL
        for (int v = 0; v < Vectors; ++v) {
          t[c][v] = hn::Mul(t[c][v], scale);
          S::store(t[c][v], copy + v * S::width);
          T* const to = entries + v * S::width;
          v + 1 < Vectors ? S::store(t[c][v], to) : last.store(t[c][v], to);
        }
      }
    }
  }

  template <int Vectors>
  static HWY_INLINE void update_tile(const PivotBlock<T>& block, int top, int left) {
    const Front<T>& front = block.front;
    const int i = block.first + top;
    const int j = block.first + left;
    const int first_overwritten = block.first == 0 ? front.pivots : front.rows;
    const bool is_whole =
        left >= block.width && i >= j + columns && i + Vectors * S::width <= front.rows;
    if (is_whole) {
      for (int c = 0; c < columns; ++c) {
        const T* const entries = front.column(j + c) + i;
        CARYA_UNROLL
        for (int v = 0; v < Vectors; ++v) __builtin_prefetch(entries + v * S::width, 1);
        __builtin_prefetch(entries + Vectors * S::width - 1, 1);
      }
    }
    const auto sums = product<Vectors>(packed(block, top), packed(block, left), block.width);
    CARYA_UNROLL
    for (int c = 0; c < columns; ++c) {
      if (left + c < block.width || j + c >= front.rows) continue;
      T* const entries = front.column(j + c) + i;
      const bool overwrite = j + c >= first_overwritten;
      CARYA_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        T* const at = entries + v * S::width;
        if (is_whole) {
          S::store(hn::Sub(overwrite ? S::zero() : S::load(at), sums.at(c, v, true)), at);
        } else {
          const Range range(j + c - i - v * S::width, front.rows - i - v * S::width);
          range.store(hn::Sub(overwrite ? S::zero() : range.load(at), sums.at(c, v, true)), at);
        }
      }
    }
  }
};
