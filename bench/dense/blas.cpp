// Whichever BLAS this program is linked with, through the C interface.
#ifdef CARYA_PEER_MKL
#include <mkl_cblas.h>
#else
#include <cblas.h>
#endif

#include <cstring>

#include "contender.hpp"

namespace carya::bench {
namespace {

/// CBLAS takes a complex coefficient by its address.
template <Scalar T>
auto passed(const T& value) {
  if constexpr (ComplexScalar<T>) {
    return &value;
  } else {
    return value;
  }
}

template <Scalar T>
void reduce(const Call<T>& c) {
  const auto n = static_cast<int>(c.rows);
  const auto inc = static_cast<int>(c.stride);
  const auto give = [&](auto result) { std::memcpy(c.result, &result, sizeof result); };
  if (c.kernel == Kernel::nrm2)
    return give(routine_for<T>(cblas_snrm2, cblas_dnrm2, cblas_scnrm2, cblas_dznrm2)(n, c.x, inc));
  if (c.kernel == Kernel::asum)
    return give(routine_for<T>(cblas_sasum, cblas_dasum, cblas_scasum, cblas_dzasum)(n, c.x, inc));
  if (c.kernel == Kernel::iamax)
    return give(
        routine_for<T>(cblas_isamax, cblas_idamax, cblas_icamax, cblas_izamax)(n, c.x, inc));
  const auto dot = c.kernel == Kernel::dot
                       ? routine_for<T>(cblas_sdot, cblas_ddot, cblas_cdotu_sub, cblas_zdotu_sub)
                       : routine_for<T>(cblas_sdot, cblas_ddot, cblas_cdotc_sub, cblas_zdotc_sub);
  if constexpr (ComplexScalar<T>) {
    dot(n, c.x, inc, c.y, inc, c.result);
  } else {
    give(dot(n, c.x, inc, c.y, inc));
  }
}

template <Scalar T>
void run(const Call<T>& c) {
  static constexpr T minus_one = -1;
  static constexpr T zero = 0;
  const auto alpha = passed(minus_one);
  const auto beta = passed(zero);
  const auto n = static_cast<int>(c.rows);
  const auto inc = static_cast<int>(c.stride);
  const auto lda = static_cast<int>(c.leading());
  switch (c.kernel) {
    case Kernel::symv_l:
    case Kernel::symv_u:
      return routine_for<T>(cblas_ssymv, cblas_dsymv, cblas_chemv, cblas_zhemv)(
          CblasColMajor, c.kernel == Kernel::symv_l ? CblasLower : CblasUpper, n, alpha, c.a, lda,
          c.x, inc, beta, c.y, inc);
    case Kernel::syr2:
      return routine_for<T>(cblas_ssyr2, cblas_dsyr2, cblas_cher2, cblas_zher2)(
          CblasColMajor, CblasLower, n, alpha, c.x, inc, c.y, inc, c.a, lda);
    case Kernel::gemv_n:
    case Kernel::gemv_t:
      return routine_for<T>(cblas_sgemv, cblas_dgemv, cblas_cgemv, cblas_zgemv)(
          CblasColMajor, c.kernel == Kernel::gemv_n ? CblasNoTrans : CblasConjTrans, n,
          static_cast<int>(c.columns), alpha, c.a, lda, c.x, inc, beta, c.y, inc);
    case Kernel::axpy:
      return routine_for<T>(cblas_saxpy, cblas_daxpy, cblas_caxpy, cblas_zaxpy)(n, alpha, c.x, inc,
                                                                                c.y, inc);
    case Kernel::scal:
      return routine_for<T>(cblas_sscal, cblas_dscal, cblas_cscal, cblas_zscal)(n, alpha, c.x, inc);
    case Kernel::copy:
      return routine_for<T>(cblas_scopy, cblas_dcopy, cblas_ccopy, cblas_zcopy)(n, c.x, inc, c.y,
                                                                                inc);
    case Kernel::swap:
      return routine_for<T>(cblas_sswap, cblas_dswap, cblas_cswap, cblas_zswap)(n, c.x, inc, c.y,
                                                                                inc);
    default:
      reduce(c);
  }
}

}  // namespace

std::vector<Contender> contenders(const Device& /*device*/) {
  return {
      {CARYA_PEER_NAME, for_any_type([]<Scalar T>(const Call<T>& call) { run(call); }), in_blas}};
}

}  // namespace carya::bench
