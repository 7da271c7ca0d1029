// Matrix-vector kernels. They run down a few columns at once and read each entry once.

/// The portable vectors are arrays, which take long to compile for each further column.
constexpr int most_columns = HWY_TARGET == HWY_EMU128 ? 1 : 8;

/// `Count` adjacent columns. With `Axpy`, a vector y gains A f for the given factors f; with `Dot`,
/// each column is multiplied with a vector x. A complex entry takes no shuffle: it is multiplied by
/// the two parts of the other operand apart, and the halves are joined later.
template <class A, int Count, bool Axpy, bool Dot>
class Columns {
  using T = Computed<A>;
  using S = Simd<A>;
  using Vector = typename S::Vector;
  using Range = typename S::Range;

 public:
  HWY_INLINE Columns(const A* a, Index leading, const T* factors, bool negates)
      : a_(a), leading_(leading) {
    CARYA_UNROLL
    for (int c = 0; c < Count; ++c) {
      for (Vector& dot : dots_[c]) dot = S::zero();
      if constexpr (Axpy) factors_[c][0] = S::splat(negates ? -real(factors[c]) : real(factors[c]));
      if constexpr (Axpy && is_complex<T>)
        factors_[c][1] = S::splat(negates ? factors[c].im : -factors[c].im);
    }
  }

  /// Takes in one vector of rows from row i, and returns the new y.
  HWY_INLINE Vector step(Index i, Vector x, Vector y) { return take<false>(i, x, y, 0, 0, 0, 0); }

  /// The same for the rows [begin + c begin_slope, end + c end_slope) of each column c alone.
  HWY_INLINE Vector edge(Index i, Vector x, Vector y, Index begin, int begin_slope, Index end,
                         int end_slope) {
    return take<true>(i, x, y, begin - i, begin_slope, end - i, end_slope);
  }

  /// Asks for the cache line at `offset` in each column.
  HWY_INLINE void prefetch(Index offset) const {
    CARYA_UNROLL
    for (int c = 0; c < Count; ++c) __builtin_prefetch(a_ + c * leading_ + offset);
  }

  /// The sum of a x, or of conj(a) x, down a column.
  [[nodiscard]] HWY_INLINE T dot(int c, bool conjugate) const {
    return S::dot(dots_[c][0], dots_[c][S::parts - 1], conjugate);
  }

 private:
  /// Masks the sum, not only the entry: 0 times an infinite operand must not turn into NaN.
  template <bool Edge>
  static HWY_INLINE void gain(Vector& sum, Vector a, Vector b, const Range& range) {
    const Vector result = S::mul_add(a, b, sum);
    sum = Edge ? S::select(range.mask(), result, sum) : result;
  }

  template <bool Edge>
  HWY_INLINE Vector take(Index i, Vector x, Vector y, Index begin, int begin_slope, Index end,
                         int end_slope) {
    Vector turned = S::zero();
    CARYA_UNROLL
    for (int c = 0; c < Count; ++c) {
      const Range range(begin + Index{c} * begin_slope, end + Index{c} * end_slope);
      const A* const entries = a_ + c * leading_ + i;
      const Vector a = Edge ? range.load(entries) : S::load(entries);
      if constexpr (Axpy) gain<Edge>(y, a, factors_[c][0], range);
      if constexpr (Dot) gain<Edge>(dots_[c][0], a, x, range);
      if constexpr (Axpy && is_complex<T>) gain<Edge>(turned, a, factors_[c][1], range);
      if constexpr (Dot && is_complex<T>) gain<Edge>(dots_[c][1], a, S::swap(x), range);
    }
    if constexpr (Axpy && is_complex<T>) y = S::minus_i_times(y, turned);
    return y;
  }

  const A* a_;
  Index leading_;
  Vector factors_[Count][S::parts];
  Vector dots_[Count][S::parts];
};

/// Columns [j, j + Count) of a rectangle, for each right-hand side in turn while they are in cache.
template <class T, bool Transposed, int Count>
HWY_INLINE void multiply_columns(const Product<T>& p, int j) {
  using S = Simd<T>;
  const Index whole = p.rows / S::width * S::width;
  const typename S::Range tail(0, p.rows - whole);
  for (int k = 0; k < p.count; ++k) {
    T* const by_column = p.by_column + k * p.stride + j;
    T* const by_row = p.by_row + k * p.stride;
    Columns<T, Count, !Transposed, Transposed> columns(&p.a(0, j), p.a.leading, by_column, true);
    for (Index i = 0; i < whole; i += S::width) {
      const auto v = S::load(by_row + i);
      const auto result = columns.step(i, v, v);
      if constexpr (!Transposed) S::store(result, by_row + i);
    }
    if (whole < p.rows) {
      const auto v = tail.load(by_row + whole);
      const auto result = columns.edge(whole, v, v, 0, 0, p.rows, 0);
      if constexpr (!Transposed) tail.store(result, by_row + whole);
    }
    CARYA_UNROLL
    for (int c = 0; c < Count && Transposed; ++c) by_column[c] -= columns.dot(c, p.conjugate);
  }
}

template <class T, bool Transposed>
void multiply_rectangle(const Product<T>& product) {
  const Product<T> p = product;
  int j = 0;
  if constexpr (most_columns >= 8) {
    for (; j + 8 <= p.columns; j += 8) multiply_columns<T, Transposed, 8>(p, j);
    for (; j + 3 <= p.columns; j += 3) multiply_columns<T, Transposed, 3>(p, j);
  }
  for (; j < p.columns; ++j) multiply_columns<T, Transposed, 1>(p, j);
}

template <class T>
void subtract_outer(Dense<T> c, int rows, int columns, const T* x, const T* y, Index y_stride) {
  using S = Simd<T>;
  const int whole = rows / S::width * S::width;
  const typename S::Range tail(0, rows - whole);
  for (int j = 0; j < columns; ++j) {
    T* const to = &c(0, j);
    const T factor = conj(y[j * y_stride]);
    for (int i = 0; i < whole; i += S::width) {
      S::store(S::subtract_conjugate(S::load(to + i), S::load(x + i), factor), to + i);
    }
    if (whole == rows) continue;
    tail.store(S::subtract_conjugate(tail.load(to + whole), tail.load(x + whole), factor),
               to + whole);
  }
}
