// Vectors of real or complex scalars. A complex vector holds real and imaginary parts in turn, as
// memory does. Positions count scalars.

template <class T>
struct Simd : Lanes<Real<T>> {
  using Base = Lanes<Real<T>>;
  using R = Real<Computed<T>>;
  using Tag = typename Base::Tag;
  using Vector = typename Base::Vector;
  using Mask = typename Base::Mask;
  using Base::splat, Base::swap;

  static constexpr int parts = is_complex<T> ? 2 : 1;
  static constexpr int width = Base::lanes / parts;
  static constexpr bool has_32_registers = HWY_MAX_BYTES >= 64 || HWY_ARCH_ARM_A64;

  static HWY_INLINE Vector zero() { return splat(0); }
  static HWY_INLINE auto reals(const T* from) { return reinterpret_cast<const Real<T>*>(from); }
  static HWY_INLINE Vector load(const T* from) { return Base::load(reals(from)); }
  static HWY_INLINE void store(Vector v, T* to) { Base::store(v, reinterpret_cast<Real<T>*>(to)); }

  /// The positions [begin, end) of a vector.
  class Range {
   public:
    HWY_INLINE Range(Index begin, Index end)
        : begin_(static_cast<int>(begin)), end_(static_cast<int>(end)) {}

    [[nodiscard]] HWY_INLINE Mask mask() const {
      const hn::RebindToSigned<Tag> integers;
      const auto position = hn::ShiftRight<parts - 1>(hn::Iota(integers, 0));
      return hn::RebindMask(Tag(), hn::AndNot(hn::Lt(position, hn::Set(integers, begin_)),
                                              hn::Lt(position, hn::Set(integers, end_))));
    }

    /// Zero outside the range, where memory need not exist.
    HWY_INLINE Vector load(const T* from) const {
      if constexpr (std::is_floating_point_v<Real<T>>) {
        if (is_safe(from)) return hn::MaskedLoad(mask(), Tag(), reals(from));
      }
      T values[width]{};
      for (int i = first(); i < end(); ++i) values[i] = from[i];
      return Simd::load(values);
    }

    /// Does not touch memory outside the range, which another thread may be writing.
    HWY_INLINE void store(Vector v, T* to) const {
      if constexpr (std::is_floating_point_v<Real<T>>) {
        if (is_safe(to)) return hn::BlendedStore(v, mask(), Tag(), reinterpret_cast<R*>(to));
      }
      T values[width];
      Simd::store(v, values);
      for (int i = first(); i < end(); ++i) to[i] = values[i];
    }

   private:
    [[nodiscard]] HWY_INLINE int first() const { return HWY_MAX(begin_, 0); }
    [[nodiscard]] HWY_INLINE int end() const { return HWY_MIN(end_, width); }

    /// AVX2's masked moves may fault on a lane that is off, but not within a page that has one on.
    [[nodiscard]] HWY_INLINE bool is_safe(const T* address) const {
      constexpr std::uintptr_t page = 4096;
      return !HWY_MEM_OPS_MIGHT_FAULT ||
             (HWY_TARGET == HWY_AVX2 && first() < end() &&
              reinterpret_cast<std::uintptr_t>(address) % page <= page - sizeof(Vector));
    }

    int begin_;
    int end_;
  };

  /// 1 on the real parts, and `sign` on the imaginary ones.
  static HWY_INLINE Vector signs(R sign) { return Base::odd_even(splat(sign), splat(1)); }

  /// p - i q.
  static HWY_INLINE Vector minus_i_times(Vector p, Vector q) {
    return Base::mul_add(swap(q), signs(-1), p);
  }

  /// t - v conj(s).
  static HWY_INLINE Vector subtract_conjugate(Vector t, Vector v, T s) {
    t = hn::NegMulAdd(v, splat(real(s)), t);
    if constexpr (is_complex<T>) t = hn::NegMulAdd(swap(v), hn::Mul(signs(-1), splat(s.im)), t);
    return t;
  }

  /// The sum of a x or of conj(a) x, from the lanes' sums of a x and, if complex, of a swap(x).
  static HWY_INLINE Computed<T> dot(Vector same, [[maybe_unused]] Vector crossed,
                                    [[maybe_unused]] bool conjugate) {
    if constexpr (is_complex<T>) {
      const R sign = conjugate ? 1 : -1;
      return {Base::sum(Base::mul(same, signs(sign))), Base::sum(Base::mul(crossed, signs(-sign)))};
    } else {
      return Base::sum(same);
    }
  }

  /// |re| + |im|, in each lane of an entry.
  static HWY_INLINE Vector magnitudes(Vector v) {
    v = Base::abs(v);
    return is_complex<T> ? Base::add(v, swap(v)) : v;
  }
};
