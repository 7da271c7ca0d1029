// Operands of the dense kernels with NaN all around them, and results in higher precision.
#pragma once

#include <array>
#include <carya/blas.hpp>
#include <cfloat>
#include <optional>

#include "dense_support.hpp"

namespace carya::conformance {

#if LDBL_MANT_DIG >= 113
using Quadruple = long double;
#else
__extension__ using Quadruple = __float128;
#endif

/// A value with at least 7 bits more than T has, and the sum of the sizes of the terms that made
/// it.
template <DenseScalar T>
struct Precise {
  using Part = std::conditional_t<std::same_as<Real<T>, DoubleDouble>, Quadruple, long double>;

  Precise() = default;
  Precise(Part real, Part imaginary, double terms) : re(real), im(imaginary), size(terms) {}

  template <DenseScalar Other>
  Precise(Other value) : re(widened(real_part(value))) {
    if constexpr (has_imaginary_part<Other>) im = widened(value.imag());
    size = modulus();
  }

  [[nodiscard]] double modulus() const {
    const long double real = static_cast<double>(re);
    const long double imaginary = has_imaginary_part<T> ? static_cast<double>(im) : 0;
    return static_cast<double>(imaginary == 0 ? std::abs(real)
                                              : std::sqrt(real * real + imaginary * imaginary));
  }

  friend Precise operator+(const Precise& a, const Precise& b) {
    return {a.re + b.re, has_imaginary_part<T> ? a.im + b.im : 0, a.size + b.size};
  }

  Precise& operator+=(const Precise& b) { return *this = *this + b; }

  friend Precise operator*(const Precise& a, const Precise& b) {
    if constexpr (!has_imaginary_part<T>) return {a.re * b.re, 0, a.size * b.size};
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re, a.size * b.size};
  }

  /// Any order of adding n terms is within (n + a few) epsilon of the sum of their sizes. Random
  /// terms stay within a multiple of sqrt(n), which still shows one lost term in single precision.
  template <DenseScalar Stored, class... Where>
  void require_near(Stored actual, Index terms, const Where&... where) const {
    const Precise found(actual);
    const double error = Precise(found.re - re, found.im - im, 0).modulus();
    const double bound = (4 + std::sqrt(static_cast<double>(terms))) * epsilon<T> * size +
                         storage_error<Stored>(modulus());
    require(error <= bound, where..., " is ", static_cast<double>(found.re), ", not ",
            static_cast<double>(re), ": off by ", error, " where rounding allows ", bound);
  }

  Part re = 0;
  Part im = 0;
  double size = 0;

 private:
  static Part widened(DoubleDouble value) { return static_cast<Part>(value.hi) + value.lo; }
};

/// A vector with a random stride, or a matrix with random padding, at a random offset. It starts as
/// NaN, which shows in a result if an entry is read that must not be.
template <DenseScalar T>
class Guarded {
 public:
  static Guarded matrix(Index rows, Index columns, Random& random, bool by_rows = false) {
    if (by_rows) return {{rows, columns, columns + random.below(4), 1}, random};
    return {{rows, columns, 1, rows + random.below(4)}, random};
  }

  /// Several vectors are a matrix.
  static Guarded vectors(Index size, Random& random, Index count = 1) {
    constexpr std::array<Index, 6> strides{1, 1, 1, -1, 3, -2};
    return count == 1 ? Guarded({size, 1, strides[random.below(6)], 0}, random)
                      : matrix(size, count, random);
  }

  T& operator()(Index i, Index j = 0) { return host_[at(i, j)]; }
  T operator()(Index i, Index j = 0) const { return host_[at(i, j)]; }

  Guarded&& filled(Random& random, bool fills = true) && {
    for (Index j = 0; j < layout_.columns && fills; ++j) {
      for (Index i = 0; i < layout_.rows; ++i) (*this)(i, j) = random.value<T>();
    }
    return std::move(*this);
  }

  /// A fresh copy on the device.
  View<T> on(const Device& device) {
    memory_ = std::make_unique<Vector<T>>(device, host_);
    return {device, memory_->data() + first_, layout_};
  }

  /// That copy as it is now, with its surroundings.
  [[nodiscard]] std::vector<T> result() const { return memory_->download(); }

  /// `expected(i, j)` is a Precise, or empty for an entry that must keep its bits as all else must.
  template <class Expected>
  void verify(Index terms, const std::string& what, const Expected& expected) const {
    std::vector<T> found = result();
    for (Index j = 0; j < layout_.columns; ++j) {
      for (Index i = 0; i < layout_.rows; ++i) {
        const std::optional<Precise<T>> value = expected(i, j);
        if (!value) continue;
        value->require_near(found[at(i, j)], terms, what, ", strides ", layout_.row_stride, " and ",
                            layout_.column_stride, ": entry (", i, ", ", j, ")");
        found[at(i, j)] = (*this)(i, j);
      }
    }
    require(same_bits(found, host_), what, ": memory beside the result was written");
  }

 private:
  static constexpr Index guard = 40;

  Guarded(const detail::Layout& layout, Random& random)
      : layout_(layout),
        first_(guard + random.below(4) - std::min<Index>(layout.row_stride, 0) * layout.rows),
        host_(2 * guard + layout.rows * std::abs(layout.row_stride) +
                  layout.columns * layout.column_stride,
              not_a_number<T>) {}

  [[nodiscard]] Index at(Index i, Index j) const {
    return first_ + i * layout_.row_stride + j * layout_.column_stride;
  }

  detail::Layout layout_;
  Index first_;
  std::vector<T> host_;
  std::unique_ptr<Vector<T>> memory_;
};

/// Random coefficients, with the special values among them, on the host or the device.
template <DenseScalar T>
struct Coefficients {
  using Number = Computed<T>;

  explicit Coefficients(Random& random, std::optional<bool> has_alpha = {})
      : alpha(has_alpha.value_or(random.below(12) != 0) ? random.value<Number>() : Number{}),
        beta(std::array{Number{}, Number(1), random.value<Number>()}[random.below(3)]),
        is_on_device(random.below(3) == 0) {}

  /// Calls work(alpha, beta).
  template <class Work>
  void pass(const Device& device, const Work& work) const {
    if (!is_on_device) return work(alpha, beta);
    const Vector<Number> both(device, std::array{alpha, beta});
    work(both.block(0, 0, 1, 1), both.block(1, 0, 1, 1));
  }

  [[nodiscard]] bool has_alpha() const { return alpha != Number{}; }
  [[nodiscard]] bool has_beta() const { return beta != Number{}; }

  [[nodiscard]] Precise<T> combine(const Precise<T>& product, T y) const {
    return (has_alpha() ? Precise<T>(alpha) * product : Precise<T>()) +
           (has_beta() ? Precise<T>(beta) * y : Precise<T>());
  }

  Number alpha, beta;
  bool is_on_device;
};

/// `run(device)` returns a vector. It runs on the device last, and before that, if `is_large`, on
/// queues with several thread counts.
template <class Run>
void run_repeatably(const Device& device, bool is_large, const std::string& what, const Run& run) {
  std::vector<decltype(run(device))> results;
  for (const int threads : {1, 2, 3, 16}) {
    if (!is_large || (threads > 1 && !device.info().is_host)) break;
    const Device own = Device::open(device.info().id);
    own.set_threads(threads);
    results.push_back(run(own));
  }
  const auto last = run(device);
  for (const auto& result : results)
    require(same_bits(result, last), what, ": the bits differ with the run or the threads");
}

}  // namespace carya::conformance
