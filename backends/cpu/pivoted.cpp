// LU, LDLT and QR on the CPU.
#include "common/fronts/pivoted.hpp"

#include "cpu/walker.hpp"

namespace carya::backend {

template <class T>
Maker pivoted_maker() {
  return maker_of<Pivoted<cpu::Walker<T>, T>>();
}

template Maker pivoted_maker<float>();
template Maker pivoted_maker<double>();
template Maker pivoted_maker<Complex<float>>();
template Maker pivoted_maker<Complex<double>>();

}  // namespace carya::backend
