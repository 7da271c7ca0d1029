// Matrix-vector kernels. They run down a few columns at once and read each entry once.

/// `Count` adjacent columns. With `Axpy`, a vector y gains A f for the given factors f; with `Dot`,
/// each column is multiplied with a vector x. A complex entry takes no shuffle: it is multiplied by
/// the two parts of the other operand apart, and the halves are joined later.
template <class T, int Count, bool Axpy, bool Dot>
class Columns {
  using S = Simd<T>;
  using Vector = typename S::Vector;
  using Range = typename S::Range;

 public:
  HWY_INLINE Columns(const T* a, Index leading, const T* factors, Real<T> sign)
      : a_(a), leading_(leading) {
    CARYA_UNROLL
    for (int c = 0; c < Count; ++c) {
      for (Vector& dot : dots_[c]) dot = S::zero();
      if constexpr (Axpy) factors_[c][0] = S::splat(sign * real(factors[c]));
      if constexpr (Axpy && is_complex<T>) factors_[c][1] = S::splat(-sign * factors[c].im);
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
    if constexpr (is_complex<T>) {
      const Real<T> sign = conjugate ? 1 : -1;
      return {S::sum(hn::Mul(dots_[c][0], S::signs(sign))),
              S::sum(hn::Mul(dots_[c][1], S::signs(-sign)))};
    } else {
      return S::sum(dots_[c][0]);
    }
  }

 private:
  /// Masks the sum, not only the entry: 0 times an infinite operand must not turn into NaN.
  template <bool Edge>
  static HWY_INLINE void gain(Vector& sum, Vector a, Vector b, const Range& range) {
    const Vector result = hn::MulAdd(a, b, sum);
    sum = Edge ? hn::IfThenElse(range.mask(), result, sum) : result;
  }

  template <bool Edge>
  HWY_INLINE Vector take(Index i, Vector x, Vector y, Index begin, int begin_slope, Index end,
                         int end_slope) {
    Vector turned = S::zero();
    CARYA_UNROLL
    for (int c = 0; c < Count; ++c) {
      const Range range(begin + Index{c} * begin_slope, end + Index{c} * end_slope);
      const T* const entries = a_ + c * leading_ + i;
      const Vector a = Edge ? range.load(entries) : S::load(entries);
      if constexpr (Axpy) gain<Edge>(y, a, factors_[c][0], range);
      if constexpr (Dot) gain<Edge>(dots_[c][0], a, x, range);
      if constexpr (Axpy && is_complex<T>) gain<Edge>(turned, a, factors_[c][1], range);
      if constexpr (Dot && is_complex<T>) gain<Edge>(dots_[c][1], a, S::swap(x), range);
    }
    if constexpr (Axpy && is_complex<T>) y = S::minus_i_times(y, turned);
    return y;
  }

  const T* a_;
  Index leading_;
  Vector factors_[Count][S::parts];
  Vector dots_[Count][S::parts];
};

/// As many columns as leave their factors and dot products in registers.
template <class T>
constexpr int group_columns = (Simd<T>::has_32_registers ? 8 : 4) / Simd<T>::parts;

template <class T, int Count, bool Lower>
HWY_INLINE void symv_columns(const SymvPanel<T>& panel, Index j) {
  using S = Simd<T>;
  const T* const x = panel.x;
  T* const y = panel.axpy;
  const Index n = panel.order;
  Columns<T, Count, true, true> columns(panel.a + j * panel.leading, panel.leading, x + j, 1);

  // Vectors lie on one grid from row 0. Those that meet the diagonal or the last row are edges.
  Index i = Lower ? (j + 1) / S::width * S::width : 0;
  // Hardware prefetch loses each column at its end, so ask ahead, and on into the next columns.
  constexpr Index prefetch_bytes = 1536;
  const auto bottom = round_up<Index>(Lower ? n : j + Count, S::width);
  const Index length = bottom - i;
  const Index distance = HWY_MIN(prefetch_bytes / Index{sizeof(T)}, length);
  const Index wrap = Count * panel.leading - length;
  const auto ahead = [&](Index at) {
    at += distance;
    return at < bottom ? at : at + wrap;
  };
  if constexpr (Lower) {
    for (; i < j + Count; i += S::width) {
      columns.prefetch(ahead(i));
      S::store(columns.edge(i, S::load(x + i), S::load(y + i), j + 1, 1, n, 0), y + i);
    }
  }
  for (; i + S::width <= (Lower ? n : j); i += S::width) {
    columns.prefetch(ahead(i));
    S::store(columns.step(i, S::load(x + i), S::load(y + i)), y + i);
  }
  for (; i < (Lower ? n : j + Count - 1); i += S::width) {
    columns.prefetch(ahead(i));
    S::store(columns.edge(i, S::load(x + i), S::load(y + i), 0, 0, Lower ? n : j, Lower ? 0 : 1),
             y + i);
  }

  CARYA_UNROLL
  for (int c = 0; c < Count; ++c) {
    const T diagonal = panel.a[(j + c) * (panel.leading + 1)];
    panel.dot[j + c] = columns.dot(c, panel.is_hermitian) +
                       (panel.is_hermitian ? x[j + c] * real(diagonal) : x[j + c] * diagonal);
  }
}

template <class T, bool Lower>
void symv_triangle(const SymvPanel<T> panel) {
  constexpr int group = group_columns<T>;
  Index j = panel.first;
  for (; j + group <= panel.end; j += group) symv_columns<T, group, Lower>(panel, j);
  for (; j < panel.end; ++j) symv_columns<T, 1, Lower>(panel, j);
}

template <class T>
void symv_panel(const SymvPanel<T>& panel) {
  panel.is_lower ? symv_triangle<T, true>(panel) : symv_triangle<T, false>(panel);
}

/// Columns [j, j + Count) of a rectangle, for each right-hand side in turn while they are in cache.
template <class T, bool Transposed, int Count>
HWY_INLINE void multiply_columns(const Product<T>& p, int j) {
  using S = Simd<T>;
  const Index whole = p.rows / S::width * S::width;
  const typename S::Range tail(0, p.rows - whole);
  for (int k = 0; k < p.count; ++k) {
    T* const by_column = p.by_column + k * p.stride + j;
    T* const by_row = p.by_row + k * p.stride;
    Columns<T, Count, !Transposed, Transposed> columns(&p.a(0, j), p.a.leading, by_column, -1);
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
  for (; j + 8 <= p.columns; j += 8) multiply_columns<T, Transposed, 8>(p, j);
  for (; j + 3 <= p.columns; j += 3) multiply_columns<T, Transposed, 3>(p, j);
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

/// The greatest magnitude, or Inf if there is a NaN.
template <class T>
Real<T> largest(const T* x, int size) {
  using S = Simd<T>;
  auto most = S::zero();
  auto total = S::zero();
  const auto take = [&](auto v) HWY_ATTR {
    v = hn::Abs(v);
    if constexpr (is_complex<T>) v = hn::Add(v, S::swap(v));
    most = hn::Max(most, v);
    total = hn::Add(total, v);
  };
  int i = 0;
  for (; i + S::width <= size; i += S::width) take(S::load(x + i));
  if (i < size) take(typename S::Range(0, size - i).load(x + i));
  if (!hn::AllFalse(typename S::Tag(), hn::IsNaN(total))) return HUGE_VAL;
  return hn::GetLane(hn::MaxOfLanes(typename S::Tag(), most));
}
