// C -= A B for blocks whose B fits the second-level cache. One strip of A at a time is packed, and
// stays in the first-level cache while B goes by where it lies.

template <class T>
class Multiplier {
  using S = Simd<T>;
  using Range = typename S::Range;

  static constexpr int columns = tile_columns<T>;
  static constexpr int strip_depth = 128;

 public:
  static void multiply(const Multiplication<T>& g) {
    for (int first = 0; first < g.depth; first += strip_depth) {
      for (int top = 0; top < g.rows; top += tile_rows<T>) {
        if (g.rows - top > 2 * S::width) {
          strip<3>(g, top, first);
        } else if (g.rows - top > S::width) {
          strip<2>(g, top, first);
        } else {
          strip<1>(g, top, first);
        }
      }
    }
  }

 private:
  template <int Vectors>
  static void strip(const Multiplication<T> g, int top, int first) {
    constexpr int last = (Vectors - 1) * S::width;
    const Range tail(0, g.rows - top - last);
    const int depth = HWY_MIN(strip_depth, g.depth - first);
    const bool overwrite = g.overwrite && first == 0;
    HWY_ALIGN T packed[strip_depth * tile_rows<T>];
    for (int p = 0; p < depth; ++p) {
      const T* const from = &g.a(top, first + p);
      CARYA_UNROLL
      for (int i = 0; i <= last; i += S::width) {
        S::store(i < last ? S::load(from + i) : tail.load(from + i), packed + p * tile_rows<T> + i);
      }
    }
    for (int j = 0; j < g.columns && top + tile_rows<T> - j > g.diagonal; j += columns) {
      const T* b[columns];
      CARYA_UNROLL
      for (int c = 0; c < columns; ++c) {
        const int column = HWY_MIN(j + c, g.columns - 1);
        b[c] = g.b + first * g.b_down + column * g.b_across;
        CARYA_UNROLL
        for (int v = 0; v <= Vectors; ++v) __builtin_prefetch(&g.c(top + v * S::width, column), 1);
      }
      const TileSums<T, Vectors> sums(packed, depth,
                                      [&](int p, int c) { return b[c] + p * g.b_down; });
      CARYA_UNROLL
      for (int c = 0; c < columns; ++c) {
        if (j + c >= g.columns) break;
        CARYA_UNROLL
        for (int v = 0; v < Vectors; ++v) {
          T* const at = &g.c(top + v * S::width, j + c);
          const bool is_whole = v + 1 < Vectors;
          const auto old = overwrite ? S::zero() : (is_whole ? S::load(at) : tail.load(at));
          const auto result = hn::Sub(old, sums.at(c, v, g.conjugate));
          is_whole ? S::store(result, at) : tail.store(result, at);
        }
      }
    }
  }
};
