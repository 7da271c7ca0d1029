// Kernels on vectors whose entries are adjacent.

template <class A>
class Packed {
  using T = Computed<A>;
  using R = Real<T>;
  using S = Simd<A>;
  using Vector = typename S::Vector;

 public:
  static void swap(Index n, A* x, A* y) {
    if constexpr (std::is_floating_point_v<Real<A>>) {
      walk(n, [&](int, Index i, const auto& at) HWY_ATTR {
        const Vector kept = at.load(x + i);
        at.store(at.load(y + i), x + i);
        at.store(kept, y + i);
      });
    } else {
      std::swap_ranges(x, x + n, y);
    }
  }

  static void add(Index n, const A* x, A* y) {
    walk(n, [&](int, Index i, const auto& at)
                HWY_ATTR { at.store(S::add(at.load(y + i), at.load(x + i)), y + i); });
  }

  static void axpy(Index n, T alpha, const A* x, A* y) {
    const Factor factor(alpha);
    walk(n, [&](int, Index i, const auto& at)
                HWY_ATTR { at.store(factor.gain(at.load(x + i), at.load(y + i)), y + i); });
  }

  static void scal(Index n, T alpha, A* x) {
    const Factor factor(alpha);
    walk(n, [&](int, Index i, const auto& at)
                HWY_ATTR { at.store(factor.times(at.load(x + i)), x + i); });
  }

  static void rank_two(Index n, const RankTwoColumn<T>& column, const A* x, const A* y, A* a) {
    const Factor of_x(column.of_x);
    const Factor of_y(column.of_y);
    walk(n, [&](int, Index i, const auto& at) HWY_ATTR {
      at.store(of_y.gain(at.load(y + i), of_x.gain(at.load(x + i), at.load(a + i))), a + i);
    });
  }

  /// y becomes the sum of factor[t] x[t]. It may be one of them.
  static void combine(Index n, int terms, const T* factor, const A* const* x, A* y) {
    if (terms == 1) return combine_terms(n, x, y, std::array{Factor(factor[0])});
    if (terms == 2) return combine_terms(n, x, y, std::array{Factor(factor[0]), Factor(factor[1])});
    if (terms == 3)
      return combine_terms(n, x, y,
                           std::array{Factor(factor[0]), Factor(factor[1]), Factor(factor[2])});
    std::fill_n(y, n, A{});
  }

  static void multiply_entries(Index n, const A* a, const A* b, A* product) {
    walk(n, [&](int, Index i, const auto& at) HWY_ATTR {
      at.store(Factor::of_each(at.load(a + i)).times(at.load(b + i)), product + i);
    });
  }

  static T dot(Index n, const A* x, const A* y, bool conjugate) {
    Sums same;
    Sums crossed;
    walk(n, [&](int s, Index i, const auto& at) HWY_ATTR {
      const Vector u = at.load(x + i);
      const Vector v = at.load(y + i);
      same.of[s] = S::mul_add(u, v, same.of[s]);
      if constexpr (is_complex<T>) crossed.of[s] = S::mul_add(u, S::swap(v), crossed.of[s]);
    });
    return S::dot(same.total(), crossed.total(), conjugate);
  }

  static R squares(Index n, const A* x, R scale) {
    const Vector factor = S::splat(scale);
    if (scale == 1)
      return sum_of(n, x, [](Vector v, Vector sum) HWY_ATTR { return S::mul_add(v, v, sum); });
    return sum_of(n, x, [&](Vector v, Vector sum) HWY_ATTR {
      v = S::mul(v, factor);
      return S::mul_add(v, v, sum);
    });
  }

  static R asum(Index n, const A* x) {
    return sum_of(n, x, [](Vector v, Vector sum) HWY_ATTR { return S::add(sum, S::abs(v)); });
  }

  /// The greatest `ranking`.
  static R largest(Index n, const A* x) {
    if constexpr (std::is_same_v<R, DoubleDouble>) {
      R most = 0;
      for (Index i = 0; i < n; ++i) most = greater(most, ranking(x[i]));
      return most;
    } else {
      Sums most;
      Sums all;
      walk(n, [&](int s, Index i, const auto& at) HWY_ATTR {
        const Vector size = S::magnitudes(at.load(x + i));
        most.of[s] = hn::Max(most.of[s], size);
        all.of[s] = hn::Add(all.of[s], size);
      });
      if (!hn::AllFalse(typename S::Tag(), hn::IsNaN(all.total()))) return HUGE_VAL;
      const Vector pairs =
          hn::Max(hn::Max(most.of[0], most.of[1]), hn::Max(most.of[2], most.of[3]));
      return hn::GetLane(hn::MaxOfLanes(typename S::Tag(), pairs));
    }
  }

  /// The first position whose `ranking` is at least `most`, or n.
  static Index find(Index n, const A* x, R most) {
    Index i = 0;
    if constexpr (!std::is_same_v<R, DoubleDouble>) {
      while (i + S::width <= n &&
             hn::AllTrue(typename S::Tag(), hn::Lt(S::magnitudes(S::load(x + i)), S::splat(most))))
        i += S::width;
    }
    while (i < n && ranking(widened(x[i])) < most) ++i;
    return i;
  }

 private:
  /// One sum would not fill a core's pipeline.
  static constexpr int chains = 4;

  struct Sums {
    HWY_INLINE Sums() : of{S::zero(), S::zero(), S::zero(), S::zero()} {}
    [[nodiscard]] HWY_INLINE Vector total() const {
      return S::add(S::add(of[0], of[1]), S::add(of[2], of[3]));
    }

    Vector of[chains];
  };

  class Factor {
   public:
    HWY_INLINE explicit Factor(T value) : re_(S::splat(real(value))), im_(re_) {
      if constexpr (is_complex<T>) im_ = S::odd_even(S::splat(value.im), S::splat(-value.im));
    }

    /// A factor of its own for each entry.
    static HWY_INLINE Factor of_each(Vector values) {
      Factor factor(T{});
      factor.re_ = is_complex<T> ? S::odd_even(S::swap(values), values) : values;
      factor.im_ = S::odd_even(values, S::mul(S::swap(values), S::splat(-1)));
      return factor;
    }

    [[nodiscard]] HWY_INLINE Vector times(Vector v) const { return turned(v, S::mul(v, re_)); }
    [[nodiscard]] HWY_INLINE Vector gain(Vector v, Vector sum) const {
      return turned(v, S::mul_add(v, re_, sum));
    }

   private:
    [[nodiscard]] HWY_INLINE Vector turned(Vector v, Vector sum) const {
      return is_complex<T> ? S::mul_add(S::swap(v), im_, sum) : sum;
    }

    Vector re_, im_;
  };

  /// Whole vectors. A load also asks for what lies further on, which past the end is often the next
  /// column that a caller goes to.
  struct Ahead : S {
    static HWY_INLINE Vector load(const A* from) {
      constexpr int distance = 2048;
      __builtin_prefetch(reinterpret_cast<const char*>(from) + distance);
      return S::load(from);
    }
  };

  /// Calls visit(chain, i, at) for each vector, where `at` loads and stores as much as there is.
  template <class Visit>
  [[gnu::flatten]] static HWY_INLINE void walk(Index n, const Visit& visit) {
    Index i = 0;
    for (; i + chains * S::width <= n; i += chains * S::width) {
      CARYA_UNROLL
      for (int s = 0; s < chains; ++s) visit(s, i + s * S::width, Ahead());
    }
    for (; i + S::width <= n; i += S::width) visit(0, i, Ahead());
    if (i < n) visit(1, i, typename S::Range(0, n - i));
  }

  template <std::size_t Terms>
  static HWY_INLINE void combine_terms(Index n, const A* const* vectors, A* y,
                                       const std::array<Factor, Terms>& factors) {
    const A* x[Terms];
    std::copy_n(vectors, Terms, x);
    walk(n, [&](int, Index i, const auto& at) HWY_ATTR {
      Vector sum = factors[0].times(at.load(x[0] + i));
      CARYA_UNROLL
      for (std::size_t t = 1; t < Terms; ++t) sum = factors[t].gain(at.load(x[t] + i), sum);
      at.store(sum, y + i);
    });
  }

  template <class Add>
  static HWY_INLINE R sum_of(Index n, const A* x, const Add& add) {
    Sums sums;
    walk(n, [&](int s, Index i, const auto& at)
                HWY_ATTR { sums.of[s] = add(at.load(x + i), sums.of[s]); });
    return S::sum(sums.total());
  }
};
