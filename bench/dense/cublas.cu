// cuBLAS in both modes, and the GPU's limit: a kernel that only reads as many bytes as a call does.
#include <cublas_v2.h>

#include <bit>
#include <memory>

#include "contender.hpp"
#include "status.hpp"

namespace carya::bench {
namespace {

constexpr int read_threads = 256;
constexpr int reads_per_thread = 4;

__global__ void bare_read(const int4* words, Index count, int* sink) {
  int bits = 0;
#pragma unroll
  for (int r = 0; r < reads_per_thread; ++r) {
    const Index at = (Index{blockIdx.x} * reads_per_thread + r) * read_threads + threadIdx.x;
    const int4 word = at < count ? __ldcs(words + at) : int4{};
    bits ^= word.x ^ word.y ^ word.z ^ word.w;
  }
  if (bits == 0x5EED) *sink = bits;
}

void launch_read(std::span<const std::byte> bytes, void* sink, cudaStream_t stream) {
  const auto count = static_cast<Index>(bytes.size() / sizeof(int4));
  const auto blocks = static_cast<unsigned>(count / (read_threads * reads_per_thread) + 1);
  bare_read<<<blocks, read_threads, 0, stream>>>(reinterpret_cast<const int4*>(bytes.data()), count,
                                                 static_cast<int*>(sink));
}

/// It leaves reductions on the device, as Carya does here.
template <Scalar T>
cublasStatus_t run(cublasHandle_t h, const Call<T>& c) {
  using Native =
      std::conditional_t<RealScalar<T>, T, std::conditional_t<sizeof(T) == 8, float2, double2>>;
  const auto alpha = std::bit_cast<Native>(T{-1});
  const Native beta{};
  auto* const a = reinterpret_cast<Native*>(c.a);
  auto* const x = reinterpret_cast<Native*>(c.x);
  auto* const y = reinterpret_cast<Native*>(c.y);
  const auto n = static_cast<int>(c.rows);
  const auto inc = static_cast<int>(c.stride);
  const auto lda = static_cast<int>(c.leading());
  cublasSetPointerMode(h, c.is_reduction() ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST);
  switch (c.kernel) {
    case Kernel::symv_l:
    case Kernel::symv_u:
      return routine_for<T>(cublasSsymv, cublasDsymv, cublasChemv, cublasZhemv)(
          h, c.kernel == Kernel::symv_l ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER, n,
          &alpha, a, lda, x, inc, &beta, y, inc);
    case Kernel::syr2:
      return routine_for<T>(cublasSsyr2, cublasDsyr2, cublasCher2, cublasZher2)(
          h, CUBLAS_FILL_MODE_LOWER, n, &alpha, x, inc, y, inc, a, lda);
    case Kernel::gemv_n:
    case Kernel::gemv_t:
      return routine_for<T>(cublasSgemv, cublasDgemv, cublasCgemv, cublasZgemv)(
          h, c.kernel == Kernel::gemv_n ? CUBLAS_OP_N : CUBLAS_OP_C, n, static_cast<int>(c.columns),
          &alpha, a, lda, x, inc, &beta, y, inc);
    case Kernel::axpy:
      return routine_for<T>(cublasSaxpy, cublasDaxpy, cublasCaxpy, cublasZaxpy)(h, n, &alpha, x,
                                                                                inc, y, inc);
    case Kernel::scal:
      return routine_for<T>(cublasSscal, cublasDscal, cublasCscal, cublasZscal)(h, n, &alpha, x,
                                                                                inc);
    case Kernel::copy:
      return routine_for<T>(cublasScopy, cublasDcopy, cublasCcopy, cublasZcopy)(h, n, x, inc, y,
                                                                                inc);
    case Kernel::swap:
      return routine_for<T>(cublasSswap, cublasDswap, cublasCswap, cublasZswap)(h, n, x, inc, y,
                                                                                inc);
    case Kernel::dot:
      return routine_for<T>(cublasSdot, cublasDdot, cublasCdotu, cublasZdotu)(
          h, n, x, inc, y, inc, static_cast<Native*>(c.result));
    case Kernel::dotc:
      return routine_for<T>(cublasSdot, cublasDdot, cublasCdotc, cublasZdotc)(
          h, n, x, inc, y, inc, static_cast<Native*>(c.result));
    case Kernel::nrm2:
      return routine_for<T>(cublasSnrm2, cublasDnrm2, cublasScnrm2, cublasDznrm2)(
          h, n, x, inc, static_cast<Real<T>*>(c.result));
    case Kernel::asum:
      return routine_for<T>(cublasSasum, cublasDasum, cublasScasum, cublasDzasum)(
          h, n, x, inc, static_cast<Real<T>*>(c.result));
    default:
      return routine_for<T>(cublasIsamax, cublasIdamax, cublasIcamax, cublasIzamax)(
          h, n, x, inc, static_cast<int*>(c.result));
  }
}

Contender cublas(const char* name, cublasAtomicsMode_t mode, cudaStream_t stream) {
  cublasHandle_t made = nullptr;
  check(cublasCreate(&made));
  const std::shared_ptr<cublasContext> handle(made, cublasDestroy);
  check(cublasSetAtomicsMode(made, mode));
  check(cublasSetStream(made, stream));
  const auto only_symv = [](const Case& c, bool is_standard) {
    return in_blas(c, is_standard) && c.is_symv();
  };
  return {name,
          for_any_type([handle]<Scalar T>(const Call<T>& call) { check(run(handle.get(), call)); }),
          mode == CUBLAS_ATOMICS_ALLOWED ? only_symv : in_blas, true, 1};
}

}  // namespace

std::vector<Contender> contenders(const Device& device) {
  auto* const stream = static_cast<cudaStream_t>(device.stream());
  const auto read = [stream](const auto& call) {
    launch_read(bytes_read(call), call.has_matrix() ? call.y : call.result, stream);
  };
  return {cublas("cuBLAS", CUBLAS_ATOMICS_NOT_ALLOWED, stream),
          cublas("cuBLAS atomics", CUBLAS_ATOMICS_ALLOWED, stream),
          {"bare read", for_any_type(read), only_reads, false}};
}

}  // namespace carya::bench
