// The register tile of every matrix product, for real and complex scalars alike: up to 3 vectors by
// 8 real columns, which is 24 sums of the 32 registers, or 12 of 16.

template <class T>
constexpr int tile_rows = 3 * Simd<T>::width;

template <class T>
constexpr int tile_columns =
    HWY_MIN(Simd<T>::lanes, Simd<T>::has_32_registers ? 8 : 4) / Simd<T>::parts;

template <class T, int Vectors>
class TileSums {
  using S = Simd<T>;
  using Vector = typename S::Vector;

 public:
  /// Sums a(:, p) b(p, :) over p < depth. a is a packed strip of tile_rows, and b(p, c) gives the
  /// address of an entry, whose parts are multiplied apart.
  template <class Entry>
  HWY_INLINE TileSums(const T* a, int depth, const Entry& b) {
    CARYA_UNROLL
    for (auto& column : sums_) {
      CARYA_UNROLL
      for (Vector& sum : column) sum = S::zero();
    }
    for (int p = 0; p < depth; ++p, a += tile_rows<T>) {
      Vector left[Vectors];
      CARYA_UNROLL
      for (int v = 0; v < Vectors; ++v) left[v] = S::load(a + v * S::width);
      CARYA_UNROLL
      for (int c = 0; c < tile_columns<T> * S::parts; ++c) {
        const Vector right = S::splat(S::reals(b(p, c / S::parts))[c % S::parts]);
        CARYA_UNROLL
        for (int v = 0; v < Vectors; ++v) sums_[c][v] = hn::MulAdd(left[v], right, sums_[c][v]);
      }
    }
  }

  /// Vector v of column c, as if b had been conjugated or not.
  [[nodiscard]] HWY_INLINE Vector at(int c, int v, [[maybe_unused]] bool conjugate) const {
    if constexpr (is_complex<T>) {
      const Vector turned = S::swap(sums_[2 * c + 1][v]);
      return conjugate ? hn::MulAdd(turned, S::signs(-1), sums_[2 * c][v])
                       : hn::NegMulAdd(turned, S::signs(-1), sums_[2 * c][v]);
    } else {
      return sums_[c][v];
    }
  }

 private:
  Vector sums_[tile_columns<T> * S::parts][Vectors];
};
