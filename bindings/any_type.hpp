// Objects whose scalar type is known only at run time.
#pragma once

#include <carya/error.hpp>
#include <carya/operator.hpp>
#include <variant>

namespace carya::bindings {

/// In the order of detail::Type.
template <template <Scalar> class Of>
using AnyOf =
    std::variant<Of<float>, Of<double>, Of<std::complex<float>>, Of<std::complex<double>>>;

template <Scalar T, Scalar Other>
Operator<T> inverse_of(Factorization<Other>& factors) {
  if constexpr (has_imaginary_part<Other> == has_imaginary_part<T>) {
    return factors;
  } else {
    throw InvalidArgument("the factorization and the system must both be real, or both be complex");
  }
}

}  // namespace carya::bindings
