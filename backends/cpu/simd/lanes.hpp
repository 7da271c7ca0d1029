// Vectors of real numbers that are stored as R: the few operations that differ from type to type.

namespace hn = hwy::HWY_NAMESPACE;

/// Unrolls a loop whose counter indexes vectors, so that they stay in registers.
#ifndef CARYA_UNROLL
#define CARYA_UNROLL _Pragma("GCC unroll 16")
#endif

template <class R>
struct Lanes {
  using Tag = hn::ScalableTag<R>;
  using Vector = hn::Vec<Tag>;
  using Mask = hn::Mask<Tag>;

  static constexpr int lanes = hn::MaxLanes(Tag());

  static HWY_INLINE Vector splat(R value) { return hn::Set(Tag(), value); }
  static HWY_INLINE Vector load(const R* from) { return hn::LoadU(Tag(), from); }
  static HWY_INLINE void store(Vector v, R* to) { hn::StoreU(v, Tag(), to); }
  static HWY_INLINE Vector add(Vector a, Vector b) { return hn::Add(a, b); }
  static HWY_INLINE Vector mul(Vector a, Vector b) { return hn::Mul(a, b); }
  static HWY_INLINE Vector mul_add(Vector a, Vector b, Vector c) { return hn::MulAdd(a, b, c); }
  static HWY_INLINE Vector abs(Vector v) { return hn::Abs(v); }
  static HWY_INLINE Vector select(Mask mask, Vector a, Vector b) {
    return hn::IfThenElse(mask, a, b);
  }
  static HWY_INLINE Vector odd_even(Vector odd, Vector even) { return hn::OddEven(odd, even); }
  /// Exchanges the parts of each complex number.
  static HWY_INLINE Vector swap(Vector v) { return hn::Reverse2(Tag(), v); }
  static HWY_INLINE R sum(Vector v) { return hn::GetLane(hn::SumOfLanes(Tag(), v)); }
};

/// Without the processor's own conversions, Highway's lose infinities and round toward zero.
template <>
struct Lanes<Half> : Lanes<float> {
  static HWY_INLINE Vector load(const Half* from) {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
    return hn::PromoteTo(Tag(), hn::LoadU(hn::Rebind<hwy::float16_t, Tag>(),
                                          reinterpret_cast<const hwy::float16_t*>(from)));
#else
    float values[lanes];
    std::copy_n(from, lanes, values);
    return Lanes<float>::load(values);
#endif
  }

  static HWY_INLINE void store(Vector v, Half* to) {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
    const hn::Rebind<hwy::float16_t, Tag> halves;
    hn::StoreU(hn::DemoteTo(halves, v), halves, reinterpret_cast<hwy::float16_t*>(to));
#else
    float values[lanes];
    Lanes<float>::store(v, values);
    std::copy_n(values, lanes, to);
#endif
  }
};

/// The high parts are in one register and the low parts in another. Sums are the loose ones of
/// common/scalar.hpp.
template <>
struct Lanes<DoubleDouble> {
  using Doubles = Lanes<double>;
  using Tag = Doubles::Tag;
  using Mask = Doubles::Mask;
  using Part = Doubles::Vector;

  struct Vector {
    Part hi, lo;
  };

  static constexpr int lanes = Doubles::lanes;

  static HWY_INLINE Vector splat(DoubleDouble value) {
    return {Doubles::splat(value.hi), Doubles::splat(value.lo)};
  }

  static HWY_INLINE Vector load(const DoubleDouble* from) {
    const Part first = Doubles::load(reinterpret_cast<const double*>(from));
    const Part second = Doubles::load(reinterpret_cast<const double*>(from) + lanes);
    return {hn::ConcatEven(Tag(), second, first), hn::ConcatOdd(Tag(), second, first)};
  }

  static HWY_INLINE void store(Vector v, DoubleDouble* to) {
    hn::StoreInterleaved2(v.hi, v.lo, Tag(), reinterpret_cast<double*>(to));
  }

  static HWY_INLINE Vector add(Vector a, Vector b) {
    const Part high = a.hi + b.hi;
    const Part from_b = high - a.hi;
    return tightened({high, ((a.hi - (high - from_b)) + (b.hi - from_b)) + (a.lo + b.lo)});
  }

  static HWY_INLINE Vector mul(Vector a, Vector b) { return tightened(loose_product(a, b)); }
  static HWY_INLINE Vector mul_add(Vector a, Vector b, Vector c) {
    return add(c, loose_product(a, b));
  }

  static HWY_INLINE Vector abs(Vector v) {
    return {hn::Abs(v.hi), hn::Xor(v.lo, hn::And(v.hi, hn::SignBit(Tag())))};
  }

  static HWY_INLINE Vector select(Mask mask, Vector a, Vector b) {
    return {hn::IfThenElse(mask, a.hi, b.hi), hn::IfThenElse(mask, a.lo, b.lo)};
  }

  static HWY_INLINE Vector odd_even(Vector odd, Vector even) {
    return {hn::OddEven(odd.hi, even.hi), hn::OddEven(odd.lo, even.lo)};
  }

  static HWY_INLINE Vector swap(Vector v) { return {Doubles::swap(v.hi), Doubles::swap(v.lo)}; }

  static DoubleDouble sum(const Vector& v) {
    DoubleDouble terms[lanes];
    store(v, terms);
    for (int half = lanes / 2; half > 0; half /= 2) {
      for (int i = 0; i < half; ++i) terms[i] += terms[i + half];
    }
    return terms[0];
  }

 private:
  static HWY_INLINE Vector tightened(Vector v) {
    const Part high = v.hi + v.lo;
    return {high, v.lo - (high - v.hi)};
  }

  static HWY_INLINE Vector loose_product(Vector a, Vector b) {
    const Part high = a.hi * b.hi;
#if HWY_NATIVE_FMA
    const Part error = hn::MulSub(a.hi, b.hi, high);
#else
    double left[lanes];
    double right[lanes];
    Doubles::store(a.hi, left);
    Doubles::store(b.hi, right);
    for (int i = 0; i < lanes; ++i) left[i] = DoubleDouble::product(left[i], right[i]).lo;
    const Part error = Doubles::load(left);
#endif
    return {high, hn::MulAdd(a.lo, b.hi, hn::MulAdd(a.hi, b.lo, error))};
  }
};
