// cuBLAS in both modes, and the GPU's limit: a kernel that only reads as many bytes as the
// triangle.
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

void wait() { check(cudaDeviceSynchronize()); }

template <class T, class Native>
void call_cublas(cublasStatus_t (*routine)(cublasHandle_t, cublasFillMode_t, int, const Native*,
                                           const Native*, int, const Native*, int, const Native*,
                                           Native*, int),
                 cublasHandle_t handle, const Symv<T>& call) {
  const auto one = std::bit_cast<Native>(T{1});
  const Native zero{};
  check(routine(handle, call.is_lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER, call.n,
                &one, reinterpret_cast<const Native*>(call.a), call.n,
                reinterpret_cast<const Native*>(call.x), 1, &zero,
                reinterpret_cast<Native*>(call.y), 1));
}

Contender cublas(const char* name, cublasAtomicsMode_t mode) {
  cublasHandle_t made = nullptr;
  check(cublasCreate(&made));
  const std::shared_ptr<cublasContext> handle(made, cublasDestroy);
  check(cublasSetAtomicsMode(made, mode));
  const auto run = [handle]<class T>(const Symv<T>& call) {
    call_cublas(routine_for<T>(cublasSsymv, cublasDsymv, cublasChemv, cublasZhemv), handle.get(),
                call);
  };
  return {name, for_any_type(run), wait};
}

void launch_read(const void* data, Index bytes, void* sink) {
  const Index count = bytes / Index{sizeof(int4)};
  const auto blocks = static_cast<unsigned>(count / (read_threads * reads_per_thread) + 1);
  bare_read<<<blocks, read_threads>>>(static_cast<const int4*>(data), count,
                                      static_cast<int*>(sink));
}

}  // namespace

std::vector<Contender> contenders(const Device& /*device*/) {
  const auto read = []<class T>(const Symv<T>& call) {
    launch_read(call.a, Index{call.n} * (call.n + 1) / 2 * Index{sizeof(T)}, call.y);
  };
  return {cublas("cuBLAS", CUBLAS_ATOMICS_NOT_ALLOWED),
          cublas("cuBLAS atomics", CUBLAS_ATOMICS_ALLOWED),
          {"bare read", for_any_type(read), wait, false}};
}

}  // namespace carya::bench
