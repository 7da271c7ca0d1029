// Compiles the kernels for each instruction set, and picks one at run time. Highway includes this
// file again for each set, which is why the headers of simd/ have no include guards.
#include "cpu/kernels.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "common/boundary.hpp"
#include "cpu/memory.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace carya::backend::cpu::HWY_NAMESPACE {

// clang-format off: each needs those before it.
#include "cpu/simd/lanes.hpp"
#include "cpu/simd/vectors.hpp"
#include "cpu/simd/columns.hpp"
#include "cpu/simd/panels.hpp"
#include "cpu/simd/packed.hpp"
#include "cpu/simd/tile.hpp"
#include "cpu/simd/fronts.hpp"
#include "cpu/simd/multiply.hpp"
#include "cpu/simd/sparse.hpp"
// clang-format on

namespace {

template <class T>
constexpr Kernels<T> kernels_for() {
  return {multiply_rectangle<T, false>,
          multiply_rectangle<T, true>,
          subtract_outer<T>,
          Multiplier<T>::multiply,
          Tiles<T>::strip_rows,
          Tiles<T>::eliminate,
          Tiles<T>::update,
          SparseKernels<T>::by_diagonals,
          SparseKernels<T>::by_rows,
          SparseKernels<T>::row_sum,
          SparseKernels<T>::substitute_rows,
          {SparseKernels<T>::template substitute_lines<false>,
           SparseKernels<T>::template substitute_lines<true>},
          Packed<T>::combine,
          Packed<T>::multiply_entries};
}

template <class... S>
void fill(std::tuple<VectorKernels<S>...>& tables) {
  tables = {VectorKernels<S>{multiply_panel<S>, Packed<S>::swap, Packed<S>::add, Packed<S>::axpy,
                             Packed<S>::scal, Packed<S>::rank_two, Packed<S>::dot,
                             Packed<S>::squares, Packed<S>::asum, Packed<S>::largest,
                             Packed<S>::find}...};
}

KernelSet make_kernel_set() {
  constexpr const char* name = HWY_TARGET == HWY_AVX3     ? "avx512"
                               : HWY_TARGET == HWY_AVX2   ? "avx2"
                               : HWY_TARGET == HWY_EMU128 ? "portable"
                                                          : "native";
  KernelSet set{name,
                {kernels_for<float>(), kernels_for<double>(), kernels_for<Complex<float>>(),
                 kernels_for<Complex<double>>()},
                {}};
  fill(set.for_vectors);
  return set;
}

}  // namespace
}  // namespace carya::backend::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carya::backend::cpu {
namespace {

HWY_EXPORT(make_kernel_set);

std::int64_t allowed_targets() {
  const char* const setting = secure_getenv("CARYA_CPU_SIMD");
  const std::string limit = setting != nullptr ? setting : "";
  // Highway gives better targets lower bits.
  if (limit.empty() || limit == "avx512") return ~std::int64_t{0};
  if (limit == "avx2") return -HWY_AVX2;
  if (limit == "portable") return HWY_EMU128;
  throw Failure(CARYA_FAILED, "CARYA_CPU_SIMD is '" + limit + "', not avx512, avx2 or portable");
}

}  // namespace

const KernelSet& kernel_set() {
  static const KernelSet set = [] {
    hwy::ChosenTarget target;  // Not Highway's global one, which the application may use.
    target.Update(hwy::SupportedTargets() & allowed_targets());
    const auto& table = HWY_DISPATCH_TABLE(make_kernel_set);
    // A build for one instruction set has a table of one entry.
    return table[std::min(target.GetIndex(), std::size(table) - 1)]();
  }();
  return set;
}

}  // namespace carya::backend::cpu
#endif
