// The dense kernels' view of their operands. Loads are one scalar for each lane, or an aligned pair
// of halves, so any address and leading dimension run the same code and give the same bits.
#pragma once

#include "common/dense.hpp"
#include "cuda/executor.cuh"

namespace carya::backend::cuda {

/// An entry as the widest words that move it.
template <class S>
struct Words {
  using Word = std::conditional_t<
      sizeof(S) == 2, short,
      std::conditional_t<sizeof(S) == 4, int,
                         std::conditional_t<sizeof(S) == 8, long long, longlong2>>>;
  static constexpr int count = sizeof(S) / sizeof(Word);  // NOLINT(bugprone-sizeof-expression)

  template <class Load>
  __device__ static S load(const S* address, const Load& load_word) {
    Word words[count];
#pragma unroll
    for (int w = 0; w < count; ++w)
      words[w] = load_word(reinterpret_cast<const Word*>(address) + w);
    S value;
    memcpy(&value, words, sizeof value);
    return value;
  }
};

template <class S>
__device__ S load(const S* address) {
  return Words<S>::load(address, [](const auto* word) { return *word; });
}

/// For an entry that no one will read again, so that it does not push others out of the cache.
template <class S>
__device__ S load_once(const S* address) {
  return Words<S>::load(address, [](const auto* word) { return __ldcs(word); });
}

template <class S>
__device__ void store(S* address, S value) {
  typename Words<S>::Word words[Words<S>::count];
  memcpy(words, &value, sizeof value);
#pragma unroll
  for (int w = 0; w < Words<S>::count; ++w)
    reinterpret_cast<typename Words<S>::Word*>(address)[w] = words[w];
}

/// The sum of term(t) for t = first, first + step, ... below `end`, with the loads under way
/// together.
template <int Batch, class Term>
__device__ auto batched_sum(int first, int end, int step, const Term& term) {
  decltype(term(0)) sum{};
  for (; first < end; first += Batch * step) {
    decltype(sum) terms[Batch];
#pragma unroll
    for (int b = 0; b < Batch; ++b)
      terms[b] = term(first + b * step < end ? first + b * step : first);
#pragma unroll
    for (int b = 0; b < Batch; ++b) {
      if (first + b * step < end) sum += terms[b];
    }
  }
  return sum;
}

template <class T>
Coefficient<T> checked_coefficient(const carya_number& number) {
  if (number.is_on_device != 0) require_aligned<T>(number.address);
  return Coefficient<T>(number);
}

template <class S, class Request>
Outputs<S> checked_outputs(const Request& request) {
  require_aligned<S>(request.y.data);
  checked_coefficient<Computed<S>>(request.alpha);
  checked_coefficient<Computed<S>>(request.beta);
  return Outputs<S>(request);
}

/// A carya_product. Kernels find conj(A) x as conj(A conj(x)).
template <class S>
struct MatrixProduct {
  explicit MatrixProduct(const carya_product& p)
      : a(checked_block<const S>(p.a).data),
        leading(p.a.column_stride),
        x(checked_block<const S>(p.x)),
        y(checked_outputs<S>(p)),
        is_conjugated(p.is_conjugated != 0) {}

  /// For the entries of x, and for the sums.
  __device__ Computed<S> turned(Computed<S> value) const { return conj_if(is_conjugated, value); }

  const S* a;
  Index leading;
  Block<const S> x;
  Outputs<S> y;
  bool is_conjugated;
};

template <class S>
struct ScaleOutput {
  Outputs<S> y;

  __device__ void operator()(Index i, Index k) const { y.scale(i, k); }
};

/// CUDA loads a kernel at its first use, which may allocate and wait.
template <class... Kernels>
void load_kernels(Kernels... kernels) {
  cudaFuncAttributes unused{};
  (check(cudaFuncGetAttributes(&unused, kernels)), ...);
}

}  // namespace carya::backend::cuda
