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

  /// The bundles of the tile that starts at row `top`, and at y. They come in no order that the
  /// processor could follow, so it asks for the entries that lie `ahead`.
  static void by_rows(const carya_csr& a, std::span<const Bundle> bundles, int top, int ahead,
                      const T* x, T* y) {
    const int* const start = a.row_start + top;
    const T* const all_values = static_cast<const T*>(a.values);
    const int* const all_columns = a.column;
    for (const auto [row, count] : bundles) {
      const int size = start[row + 1] - start[row];
      const T* const values = all_values + start[row];
      const int* const column = all_columns + start[row];
      if (count == 1) {
        __builtin_prefetch(values + ahead, 0, 2);
        __builtin_prefetch(column + ahead, 0, 2);
        y[row] = row_sum(values, column, size, x);
      } else if (count == 3) {
        twin_sums<3>(values, column, size, x, y + row);
      } else if (count == 2) {
        twin_sums<2>(values, column, size, x, y + row);
      } else {
        twin_sums<most_twins>(values, column, size, x, y + row);
      }
    }
  }

  static HWY_INLINE T row_sum(const T* values, const int* column, int size, const T* x) {
    T sum;
    twin_sums<1>(values, column, size, x, &sum);
    return sum;
  }

  /// Each row has its length and its scale, and then its entries.
  static void substitute_rows(std::span<const int> rows, const int* columns, const T* values,
                              const T* b, T* x) {
    for (const int row : rows) {
      const int size = *columns;
      x[row] = (b[row] - row_sum(values + 1, columns + 1, size, x)) * *values;
      columns += size + 1;
      values += size + 1;
    }
  }

  template <bool Upper>
  static void substitute_lines(std::span<const Line> lines, int order, const T* values, const T* b,
                               T* x) {
    for (const Line& line : lines) {
      const int top = line.top(Upper, order);
      const Line& coming = lines[HWY_MIN(&line - lines.data() + 2, std::ssize(lines) - 1)];
      const Index ahead = coming.top(Upper, order) - top;
      const int planes = line.count + (Upper ? 2 : 1);
      const char* wanted =
          reinterpret_cast<const char*>(values + line.values(Upper)) + prefetch_bytes;
      const auto take = [&](int r, const auto& at) HWY_ATTR {
        Vector sum[S::parts];
        std::fill_n(sum, S::parts, S::zero());
        __builtin_prefetch(b + top + r + ahead);
        if (!Upper) __builtin_prefetch(x + top + r + ahead, 1);
        for (int k = 0; k < planes; ++k, wanted += sizeof(Vector)) __builtin_prefetch(wanted);
        for (int k = 0; k < line.count; ++k) {
          const T* const from = values + (k + 1) * line.rows + r;
          gain(sum, at.load(from),
               at.load(x + top + r + (Upper ? line.distance[k] : -line.distance[k])));
        }
        const Vector given = at.load(b + top + r);
        if (Upper) gain(sum, at.load(values + (line.count + 1) * line.rows + r), given);
        at.store(Upper ? total(sum) : hn::Add(total(sum), given), x + top + r);
      };
      int r = 0;
      for (; r + S::width <= line.rows; r += S::width) take(r, S());
      if (r < line.rows) take(r, typename S::Range(0, line.rows - r));
      const int start = Upper ? line.rows - 1 : 0;
      run_chain<Upper ? -1 : 1>(line, values + start, x + top + start);
      values += line.values(Upper);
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

  /// x(i) += factor(i) x(i - 1), two rows at a time, which halves the chain of multiplications.
  template <int Step>
  static HWY_INLINE void run_chain(const Line& line, const T* factor, T* x) {
    T last = line.is_chained ? x[-Step] : T{};
    int left = line.rows;
    for (; left > 1; left -= 2, factor += 2 * Step, x += 2 * Step) {
      const T own = x[0];
      x[0] = multiply_add(factor[0], last, own);
      x[Step] = last =
          multiply_add(factor[Step] * factor[0], last, multiply_add(factor[Step], own, x[Step]));
    }
    if (left == 1) x[0] = multiply_add(factor[0], last, x[0]);
  }

  /// Adjacent rows with the same columns share the reading of x.
  template <int Count>
  static HWY_INLINE void twin_sums(const T* values, const int* column, int size, const T* x, T* y) {
    T even[Count]{};
    T odd[Count]{};
    const auto take = [&](T(&sums)[Count], int e) HWY_ATTR {
      const T factor = x[column[e]];
      CARYA_UNROLL
      for (int r = 0; r < Count; ++r) sums[r] = multiply_add(values[r * size + e], factor, sums[r]);
    };
    int e = 0;
    for (; e + 1 < size; e += 2) {
      take(even, e);
      take(odd, e + 1);
    }
    if (e < size) take(even, e);
    CARYA_UNROLL
    for (int r = 0; r < Count; ++r) y[r] = even[r] + odd[r];
  }
};
