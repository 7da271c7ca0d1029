// The scalars that the library is compiled for.
#pragma once

#include <complex>

#define CARYA_FOR_EACH_SCALAR(apply) \
  apply(float) apply(double) apply(std::complex<float>) apply(std::complex<double>)
