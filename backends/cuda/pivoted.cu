// LU, LDLT and QR on a GPU. This is compiled once for each CARYA_SCALAR, because each takes long.
#include "common/fronts/pivoted.hpp"
#include "cuda/walker.cuh"

namespace carya::backend {

template <class T>
Maker pivoted_maker() {
  return maker_of<Pivoted<cuda::Walker<T>, T>>();
}

template Maker pivoted_maker<CARYA_SCALAR>();

}  // namespace carya::backend
