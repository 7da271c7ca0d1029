// SYR2 and HER2.
#pragma once

#include "cpu/operands.hpp"
#include "cpu/team.hpp"

namespace carya::backend::cpu {

template <class S>
void syr2(carya_queue& queue, const carya_syr2& request) {
  using T = Computed<S>;
  const T alpha = *Coefficient<T>(request.alpha);
  if (alpha == T{}) return;
  const Index n = request.a.rows;
  S* const x = queue.scratch<S>(2 * n);
  S* const y = x + n;
  stage(static_cast<const S*>(request.x.data), request.x.row_stride, n, n, x);
  stage(static_cast<const S*>(request.y.data), request.y.row_stride, n, n, y);
  conjugate_if(request.is_conjugated, x, 2 * n);
  const Block<S> a(request.a);
  const bool is_lower = request.triangle == CARYA_LOWER;
  const bool is_hermitian = request.symmetry == CARYA_HERMITIAN;
  constexpr Index run = 32;
  constexpr Index least_shared_entries = (Index{128} << 10) / sizeof(S);
  Team(queue, n * n / 2 >= least_shared_entries).for_each(ceil_div(n, run), [&](Index item) {
    // The longest columns go first.
    for (Index k = item * run; k < std::min(n, (item + 1) * run); ++k) {
      const Index j = is_lower ? k : n - 1 - k;
      const Index top = is_lower ? j : 0;
      // The hardware would find each short column too late.
      for (Index i = 0; i < std::min(n - k, 8 * Index{line_items<S>}) && k + 4 < n;
           i += line_items<S>)
        __builtin_prefetch(&a(top + i, is_lower ? j + 4 : j - 4), 1);
      vector_kernels<S>().rank_two(n - k, RankTwoColumn<T>::of(alpha, x[j], y[j], is_hermitian),
                                   x + top, y + top, &a(top, j));
      if (is_hermitian) a(j, j) = from_real<T>(real(widened(a(j, j))));
    }
  });
}

}  // namespace carya::backend::cpu
