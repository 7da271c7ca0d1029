// Between the caller's strided vectors and the packed ones of the SIMD kernels.
#pragma once

#include <algorithm>

#include "cpu/kernels.hpp"

namespace carya::backend::cpu {

/// Packs `count` entries, and fills up to `padded` with zeros.
template <class S, class T>
void stage(const S* from, Index stride, Index count, Index padded, T* to) {
  if (stride == 1) {
    std::copy_n(from, count, to);
  } else {
    for (Index i = 0; i < count; ++i) to[i] = from[i * stride];
  }
  std::fill(to + count, to + padded, T{});
}

/// Kernels find conj(A) x as conj(A conj(x)).
template <class T>
void conjugate_if(int condition, T* entries, Index count) {
  if constexpr (is_complex<T>) {
    for (Index i = 0; i < count && condition != 0; ++i) entries[i] = conj(entries[i]);
  }
}

template <class T>
void add_into(T* sums, const T* terms, Index count) {
  if (count > 0) vector_kernels<T>().add(count, terms, sums);
}

/// Rows [first, end) of column k take `products`.
template <class S>
void set_outputs(const Outputs<S>& outputs, Index first, Index end, Index k,
                 const Computed<S>* products) {
  const Computed<S> alpha = *outputs.alpha;
  const Computed<S> beta = *outputs.beta;
  const Block<S> y = outputs.y;
  for (Index i = first; i < end; ++i) update_output(y(i, k), alpha, products[i - first], beta);
}

template <class S, class Request>
void finish_product(const Request& request, Index first, Index end, Index k,
                    Computed<S>* products) {
  conjugate_if(request.is_conjugated, products, end - first);
  set_outputs(Outputs<S>(request), first, end, k, products);
}

template <class S>
void scale_outputs(const Outputs<S>& outputs, const carya_block& y) {
  for (Index k = 0; k < y.columns; ++k) {
    for (Index i = 0; i < y.rows; ++i) outputs.scale(i, k);
  }
}

}  // namespace carya::backend::cpu
