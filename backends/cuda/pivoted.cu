// LU, LDLT and QR on a GPU.
#include "common/fronts/pivoted.hpp"
#include "cuda/groups.hpp"
#include "cuda/walker.cuh"

namespace carya::backend::cuda {
namespace {

template <class T>
using Factors = Pivoted<Walker<T>, T>;

}  // namespace

Maker pivoted_maker(carya_scalar type) { return maker_of<Factors>(type); }

}  // namespace carya::backend::cuda
