// LU, LDLT and QR on the CPU.
#include "common/fronts/pivoted.hpp"

#include "cpu/groups.hpp"
#include "cpu/walker.hpp"

namespace carya::backend::cpu {
namespace {

template <class T>
using Factors = Pivoted<Walker<T>, T>;

}  // namespace

Maker pivoted_maker(carya_scalar type) { return maker_of<Factors>(type); }

}  // namespace carya::backend::cpu
