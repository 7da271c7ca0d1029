// The dense arithmetic of a front. One register tile serves the factorization of the diagonal, the
// triangular solve below it and the update beside it, for real and complex scalars alike.

template <class T>
class Tiles {
  using S = Simd<T>;
  using Vector = typename S::Vector;
  using Range = typename S::Range;

  /// A tile is up to 3 vectors by 8 real columns: 24 sums of the 32 registers, or 12 of 16.
  static constexpr int strip_vectors = 3;
  static constexpr int real_columns = HWY_MIN(S::lanes, S::has_32_registers ? 8 : 4);
  static constexpr int columns = real_columns / S::parts;

 public:
  static constexpr int strip_rows = strip_vectors * S::width;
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

  /// The sum of a(:, p) conj(b(:, p))^T over p < depth. Complex b is read as twice as many reals.
  template <int Vectors>
  class Sums {
   public:
    HWY_INLINE Sums(const T* a, const T* b, int depth) {
      CARYA_UNROLL
      for (int c = 0; c < real_columns; ++c) {
        CARYA_UNROLL
        for (int v = 0; v < Vectors; ++v) sums_[c][v] = S::zero();
      }
      for (int p = 0; p < depth; ++p, a += strip_rows, b += strip_rows) {
        Vector left[Vectors];
        CARYA_UNROLL
        for (int v = 0; v < Vectors; ++v) left[v] = S::load(a + v * S::width);
        CARYA_UNROLL
        for (int c = 0; c < real_columns; ++c) {
          const Vector right = S::splat(S::reals(b)[c]);
          CARYA_UNROLL
          for (int v = 0; v < Vectors; ++v) sums_[c][v] = hn::MulAdd(left[v], right, sums_[c][v]);
        }
      }
    }

    [[nodiscard]] HWY_INLINE Vector at(int c, int v) const {
      if constexpr (is_complex<T>) {
        return S::minus_i_times(sums_[2 * c][v], sums_[2 * c + 1][v]);
      } else {
        return sums_[c][v];
      }
    }

   private:
    Vector sums_[real_columns][Vectors];
  };

  /// Left-looking within the block, a tile of columns at a time. Rows above the diagonal are
  /// carried along in their own lanes, and nothing reads them.
  template <int Vectors>
  static void eliminate_strip(const PivotBlock<T> block, int top) {
    const Range last(0, block.front.rows - block.first - top - (Vectors - 1) * S::width);
    T* const strip = packed(block, top);
    const int end = HWY_MIN(block.width, top + strip_rows);
    for (int j = 0; j < end; j += columns) {
      const T* const diagonal = packed(block, j);
      const Sums<Vectors> sums(strip, diagonal, j);
      Vector t[columns][Vectors];
      CARYA_UNROLL
      for (int c = 0; c < columns; ++c) {
        if (j + c >= end) break;
        T* const entries =
            block.front.panel + Index{block.first + j + c} * block.front.rows + block.first + top;
        T* const copy = strip + (j + c) * strip_rows;
        CARYA_UNROLL
        for (int v = 0; v < Vectors; ++v) {
          const T* const from = entries + v * S::width;
          t[c][v] = hn::Sub(v + 1 < Vectors ? S::load(from) : last.load(from), sums.at(c, v));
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
    const Sums<Vectors> sums(packed(block, top), packed(block, left), block.width);
    CARYA_UNROLL
    for (int c = 0; c < columns; ++c) {
      if (left + c < block.width || j + c >= front.rows) continue;
      T* const entries = front.column(j + c) + i;
      const bool overwrite = j + c >= first_overwritten;
      CARYA_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        T* const at = entries + v * S::width;
        if (is_whole) {
          S::store(hn::Sub(overwrite ? S::zero() : S::load(at), sums.at(c, v)), at);
        } else {
          const Range range(j + c - i - v * S::width, front.rows - i - v * S::width);
          range.store(hn::Sub(overwrite ? S::zero() : range.load(at), sums.at(c, v)), at);
        }
      }
    }
  }
};
