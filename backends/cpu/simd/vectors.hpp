// Vectors of real or complex scalars. A complex vector holds real and imaginary parts in turn, as
// memory does. Positions count scalars.

namespace hn = hwy::HWY_NAMESPACE;

/// Unrolls a loop whose counter indexes vectors, so that they stay in registers.
#ifndef CARYA_UNROLL
#define CARYA_UNROLL _Pragma("GCC unroll 16")
#endif

template <class T>
struct Simd {
  using R = Real<T>;
  using Tag = hn::ScalableTag<R>;
  using Vector = hn::Vec<Tag>;
  using Mask = hn::Mask<Tag>;

  static constexpr int parts = is_complex<T> ? 2 : 1;
  static constexpr int lanes = hn::MaxLanes(Tag());
  static constexpr int width = lanes / parts;
  static constexpr bool has_32_registers = HWY_MAX_BYTES >= 64 || HWY_ARCH_ARM_A64;

  static HWY_INLINE Vector zero() { return hn::Zero(Tag()); }
  static HWY_INLINE Vector splat(R value) { return hn::Set(Tag(), value); }
  static HWY_INLINE const R* reals(const T* from) { return reinterpret_cast<const R*>(from); }
  static HWY_INLINE Vector load(const T* from) { return hn::LoadU(Tag(), reals(from)); }
  static HWY_INLINE void store(Vector v, T* to) { hn::StoreU(v, Tag(), reinterpret_cast<R*>(to)); }

  /// The positions [begin, end) of a vector.
  class Range {
   public:
    HWY_INLINE Range(Index begin, Index end)
        : begin_(static_cast<int>(HWY_MIN(HWY_MAX(begin, 0), width))),
          end_(static_cast<int>(HWY_MIN(HWY_MAX(end, 0), width))) {}

    [[nodiscard]] HWY_INLINE Mask mask() const {
      return hn::AndNot(hn::FirstN(Tag(), begin_ * parts), hn::FirstN(Tag(), end_ * parts));
    }

    /// Zero outside the range, where memory need not exist.
    HWY_INLINE Vector load(const T* from) const {
      if (is_safe(from)) return hn::MaskedLoad(mask(), Tag(), reals(from));
      T values[width]{};
      for (int i = begin_; i < end_; ++i) values[i] = from[i];
      return Simd::load(values);
    }

    /// Does not touch memory outside the range, which another thread may be writing.
    HWY_INLINE void store(Vector v, T* to) const {
      if (is_safe(to)) return hn::BlendedStore(v, mask(), Tag(), reinterpret_cast<R*>(to));
      T values[width];
      Simd::store(v, values);
      for (int i = begin_; i < end_; ++i) to[i] = values[i];
    }

   private:
    /// AVX2's masked moves may fault on a lane that is off, but not within a page that has one on.
    [[nodiscard]] HWY_INLINE bool is_safe(const T* address) const {
      constexpr std::uintptr_t page = 4096;
      return !HWY_MEM_OPS_MIGHT_FAULT ||
             (HWY_TARGET == HWY_AVX2 && begin_ < end_ &&
              reinterpret_cast<std::uintptr_t>(address) % page <= page - sizeof(Vector));
    }

    int begin_;
    int end_;
  };

  /// Exchanges the parts of each complex number.
  static HWY_INLINE Vector swap(Vector v) { return hn::Reverse2(Tag(), v); }

  /// 1 on the real parts, and `sign` on the imaginary ones.
  static HWY_INLINE Vector signs(R sign) { return hn::OddEven(splat(sign), splat(1)); }

  /// p - i q.
  static HWY_INLINE Vector minus_i_times(Vector p, Vector q) {
    return hn::MulAdd(swap(q), signs(-1), p);
  }

  /// t - v conj(s).
  static HWY_INLINE Vector subtract_conjugate(Vector t, Vector v, T s) {
    t = hn::NegMulAdd(v, splat(real(s)), t);
    if constexpr (is_complex<T>) t = hn::NegMulAdd(swap(v), hn::Mul(signs(-1), splat(s.im)), t);
    return t;
  }

  static HWY_INLINE R sum(Vector v) { return hn::GetLane(hn::SumOfLanes(Tag(), v)); }
};
