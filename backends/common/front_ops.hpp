// The group "fronts" over a backend's class template Cholesky<T>, and the verdict on its pivots.
#pragma once

#include <carya/backend.h>

#include "common/boundary.hpp"
#include "common/sparse_ops.hpp"
#include "common/tree.hpp"

/// The factors of one tree, whatever their method and scalar.
struct carya_factors {  // NOLINT(readability-identifier-naming): the C interface names it.
  carya_factors() = default;
  carya_factors(const carya_factors&) = delete;
  carya_factors& operator=(const carya_factors&) = delete;
  virtual ~carya_factors() = default;

  virtual carya_factor_status factor(const void* values) = 0;
  virtual void forward(const carya_block& x) = 0;
  virtual void backward(const carya_block& x) = 0;
};

namespace carya::backend {

/// Cholesky kernels store 1 / sqrt(pivot) and never stop. A pivot that is not positive leaves NaN
/// or Inf, which reaches later pivots only, so the first such value marks the failure.
template <class T>
struct JudgePivot {
  const Real<T>* inverse_root;
  const T* values;
  const int* diagonal_entry;
  Index order;

  CARYA_SHARED Maxima<2> operator()(Index i, Index /*column*/) const {
    const double inverse = inverse_root[i];
    if (!(inverse > 0 && inverse < HUGE_VAL) || diagonal_entry[i] < 0) {
      return {{earliness(true, i, order), 0}};
    }
    return {{0, modulus(real(values[diagonal_entry[i]]) * inverse * inverse)}};
  }
};

inline std::vector<int> diagonal_entries(const Tree& tree) {
  std::vector<int> entries(tree.order);
  for (int f = 0; f < tree.fronts; ++f) {
    for (int i = tree.pivot_start[f]; i < tree.pivot_start[f + 1]; ++i) {
      entries[i] = tree.diagonal_entry(f, i);
    }
  }
  return entries;
}

template <class Executor, class T>
carya_factor_status judge_pivots(carya_queue* queue, const JudgePivot<T>& judge) {
  Executor executor(queue);
  executor.maxima(judge.order, 1, executor.scratch(2), judge);
  const double* const found = executor.fetch(2);
  const std::int32_t failed = first_flagged(found[0], judge.order);
  return {.failed_pivot = failed,
          .positive = failed < 0 ? static_cast<std::int32_t>(judge.order) : failed,
          .negative = 0,
          .smallest_pivot = 1 / found[1]};
}

/// A Scope is made from the queue and lives for the length of each call.
template <template <class> class Cholesky, class Scope>
class FrontOps {
  static void create(carya_queue* queue, const carya_factor_request* request,
                     carya_factors** factors) {
    if (request->method != CARYA_CHOLESKY || request->batch != 1) {
      throw Failure(CARYA_UNSUPPORTED, "this backend factors one matrix at a time, by Cholesky");
    }
    [[maybe_unused]] const Scope scope(queue);
    with_scalar(request->type,
                [&]<class T>() { *factors = new Cholesky<T>(queue, Tree{*request->tree}); });
  }

  static void destroy(carya_queue* queue, carya_factors* factors) {
    [[maybe_unused]] const Scope scope(queue);
    delete factors;
  }

  static void factor(carya_queue* queue, carya_factors* factors, const void* values,
                     carya_factor_status* status) {
    [[maybe_unused]] const Scope scope(queue);
    *status = factors->factor(values);
  }

  template <auto sweep>
  static void solve(carya_queue* queue, carya_factors* factors, carya_mode mode,
                    const carya_block* x) {
    // A Hermitian matrix is its own conjugate transpose.
    if (mode == CARYA_TRANSPOSED)
      throw Failure(CARYA_UNSUPPORTED, "Cholesky has no transposed solve");
    [[maybe_unused]] const Scope scope(queue);
    (factors->*sweep)(*x);
  }

 public:
  static constexpr carya_front_ops table{entry<create>, destroy, entry<factor>,
                                         entry<solve<&carya_factors::forward>>,
                                         entry<solve<&carya_factors::backward>>};
};

}  // namespace carya::backend
