// SpMV on a tile of rows, and the rows of a triangular solve.

template <class T>
class SparseKernels {
  using S = Simd<T>;
  using Vector = typename S::Vector;

 public:
  /// Returns false if a sum is not finite, which a zero of the padding may have caused.
  static bool by_diagonals(const DiagonalTile<T>& tile, const T* x, T* y) {
    constexpr int vectors = HWY_MIN(diagonal_rows / S::width, 4);
    const T* values = tile.values;
    Vector probe = S::zero();
    for (int top = 0; top < spmv_tile_rows;
         top += diagonal_rows, values += tile.count * diagonal_rows) {
      for (int i = 0; i < diagonal_rows; i += vectors * S::width) {
        Vector sums[vectors][S::parts];
        CARYA_UNROLL
        for (auto& parts : sums) std::fill_n(parts, S::parts, S::zero());
        for (int k = 0; k < tile.count; ++k) {
          CARYA_UNROLL
          for (int v = 0; v < vectors; ++v) {
            const T* const from = values + k * diagonal_rows + i + v * S::width;
            __builtin_prefetch(reinterpret_cast<const char*>(from) + prefetch_bytes);
            gain(sums[v], S::load(from), S::load(x + tile.offset[k] + top + i + v * S::width));
          }
        }
        CARYA_UNROLL
        for (int v = 0; v < vectors; ++v) {
          const Vector sum = total(sums[v]);
          probe = S::mul_add(sum, S::zero(), probe);
          S::store(sum, y + top + i + v * S::width);
        }
      }
    }
    return hn::AllFalse(typename S::Tag(), hn::IsNaN(probe));
  }

  /// Rows [first, end), of which y takes the first. A row whose `twins` are 0 is left out.
  static void by_rows(const carya_csr& a, const std::uint8_t* twins, int first, int end, const T* x,
                      T* y) {
    for (int i = first; i < end;) {
      const Entries row = row_of(a, i);
      const T* const values = static_cast<const T*>(a.values) + row.first;
      const int* const column = a.column + row.first;
      const int count = twins[i];
      if (count == 1) {
        y[i - first] = row_sum(values, column, row.size(), x);
      } else if (count == 3) {
        twin_sums<3>(values, column, row.size(), x, y + i - first);
      } else if (count == 2) {
        twin_sums<2>(values, column, row.size(), x, y + i - first);
      } else if (count == most_twins) {
        twin_sums<most_twins>(values, column, row.size(), x, y + i - first);
      }
      i += HWY_MAX(count, 1);
    }
  }

  static HWY_INLINE T row_sum(const T* values, const int* column, int size, const T* x) {
    T even{};
    T odd{};
    int e = 0;
    for (; e + 1 < size; e += 2) {
      even = multiply_add(values[e], x[column[e]], even);
      odd = multiply_add(values[e + 1], x[column[e + 1]], odd);
    }
    return (e < size ? multiply_add(values[e], x[column[e]], even) : even) + odd;
  }

  /// With `Scales`, each row's values end with its inverse pivot.
  template <bool Scales>
  static void substitute(const SweepRows<T>& rows, const T* b, T* x) {
    const T* values = rows.values;
    for (const SweepRow& row : rows.list) {
      const int* const offset = rows.patterns + row.pattern + 1;
      const int size = offset[-1];
      T* const own = x + row.number;
      __builtin_prefetch(reinterpret_cast<const char*>(values) + prefetch_bytes);
      T sum = b[row.number];
      for (int e = 0; e < size; ++e) sum = multiply_add(-values[e], own[offset[e]], sum);
      *own = Scales ? sum * values[size] : sum;
      values += size + (Scales ? 1 : 0);
    }
  }

 private:
  static constexpr int prefetch_bytes = 2048;

  /// A complex product's halves are kept apart, and joined by `total`.
  static HWY_INLINE void gain(Vector (&sum)[S::parts], Vector a, Vector x) {
    sum[0] = S::mul_add(a, x, sum[0]);
    if constexpr (is_complex<T>) sum[1] = S::mul_add(a, S::swap(x), sum[1]);
  }

  static HWY_INLINE Vector total(const Vector (&sum)[S::parts]) {
    if constexpr (is_complex<T>) {
      return S::odd_even(hn::Add(sum[1], S::swap(sum[1])), hn::Sub(sum[0], S::swap(sum[0])));
    } else {
      return sum[0];
    }
  }

  /// Adjacent rows with the same columns share the reading of x.
  template <int Count>
  static HWY_INLINE void twin_sums(const T* values, const int* column, int size, const T* x, T* y) {
    T sums[Count]{};
    for (int e = 0; e < size; ++e) {
      const T factor = x[column[e]];
      CARYA_UNROLL
      for (int r = 0; r < Count; ++r) sums[r] = multiply_add(values[r * size + e], factor, sums[r]);
    }
    std::copy_n(sums, Count, y);
  }
};
