// What checking the dense kernels needs beyond the four standard types.
#pragma once

#include <algorithm>
#include <carya/tuning.hpp>

#include "support.hpp"

namespace carya::conformance {

/// In the type that holds every other exactly.
template <DenseScalar T>
ComplexDoubleDouble widest(T value) {
  ComplexDoubleDouble wide(DoubleDouble(real_part(value)));
  if constexpr (has_imaginary_part<T>) wide.im = value.imag();
  return wide;
}

/// What storing a computed result of that size adds to its error.
template <DenseScalar T>
double storage_error(double size) {
  return std::same_as<T, Half> ? size * 0x1p-11 + 0x1p-25 : 0;
}

/// for_each_scalar with the types of the dense kernels.
template <class Work>
void for_each_dense_scalar(const Work& work) {
  for_each_scalar(work);
  work.template operator()<DoubleDouble>(std::string("double-double"));
  work.template operator()<ComplexDoubleDouble>(std::string("complex double-double"));
  work.template operator()<Half>(std::string("half"));
}

/// Calls work.operator()<T>() for the types with those letters, or for all if there are none.
template <class Work>
void for_types(const std::vector<std::string>& letters, const Work& work) {
  for_each_dense_scalar([&]<class T>(const std::string& /*name*/) {
    if (letters.empty() || std::ranges::count(letters, type_letters<T>()) > 0)
      work.template operator()<T>();
  });
}

}  // namespace carya::conformance
