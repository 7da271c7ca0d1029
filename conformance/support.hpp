// What the checks share: failing, seeded values, and arithmetic in higher precision.
#pragma once

#include <carya/scalar.hpp>
#include <cstring>
#include <limits>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace carya::conformance {

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  (out << ... << parts);
  return out.str();
}

template <class... Parts>
void require(bool holds, const Parts&... parts) {
  if (!holds) throw std::runtime_error(text(parts...));
}

/// Of T's arithmetic. An operation in double-double is within two of these.
template <DenseScalar T>
constexpr double epsilon =
    std::same_as<Real<T>, float> ? 0x1p-23 : (std::same_as<Real<T>, double> ? 0x1p-52 : 0x1p-104);

template <Scalar T>
using Wide = std::conditional_t<ComplexScalar<T>, std::complex<long double>, long double>;

/// A real type drops the imaginary part.
template <DenseScalar T>
constexpr T make_scalar(double re, double im) {
  if constexpr (has_imaginary_part<T>) {
    return {static_cast<Real<T>>(re), static_cast<Real<T>>(im)};
  } else {
    return static_cast<Real<T>>(re);
  }
}

template <DenseScalar T>
constexpr T not_a_number = make_scalar<T>(std::numeric_limits<double>::quiet_NaN(),
                                          std::numeric_limits<double>::quiet_NaN());

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() &&
         (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

/// The same sequence with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : bits_(seed) {}

  Index below(Index end) { return static_cast<Index>(bits_() % end); }

  /// Each part is uniform in [-1, 1).
  template <DenseScalar T = double>
  T value() {
    const auto part = [&] {
      const auto uniform = [&] { return static_cast<double>(bits_() >> 11U) * 0x1p-52 - 1; };
      const double high = uniform();
      if constexpr (std::same_as<Real<T>, DoubleDouble>) {
        return DoubleDouble::sum(high, uniform() * 0x1p-53);
      } else {
        return static_cast<Real<T>>(high);
      }
    };
    const Real<T> re = part();
    if constexpr (has_imaginary_part<T>) {
      return {re, part()};
    } else {
      return re;
    }
  }

  template <DenseScalar T>
  std::vector<T> values(Index count) {
    std::vector<T> result(count);
    for (T& entry : result) entry = value<T>();
    return result;
  }

  std::vector<Index> permutation(Index size) {
    std::vector<Index> result(size);
    for (Index i = 0; i < size; ++i) {
      result[i] = i;
      std::swap(result[i], result[below(i + 1)]);
    }
    return result;
  }

 private:
  std::mt19937_64 bits_;
};

/// Calls work.operator()<T>(name of T) for each scalar type.
template <class Work>
void for_each_scalar(const Work& work) {
  work.template operator()<float>(std::string("float"));
  work.template operator()<double>(std::string("double"));
  work.template operator()<std::complex<float>>(std::string("complex float"));
  work.template operator()<std::complex<double>>(std::string("complex double"));
}

}  // namespace carya::conformance
