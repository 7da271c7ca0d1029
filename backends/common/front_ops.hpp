// The group "fronts" over a backend's factorization classes, and the verdict on Cholesky's pivots.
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

  virtual carya_factor_status factor(const void* values, const carya_pivoting& pivoting) = 0;
  virtual void forward(carya_mode mode, const carya_block& x) = 0;
  virtual void backward(carya_mode mode, const carya_block& x) = 0;
  virtual void pivots(void* values, std::int32_t* rows) = 0;
  virtual void export_r(carya_row_sink /*sink*/, void* /*context*/) {
    throw carya::backend::Failure(CARYA_UNSUPPORTED, "only QR has a factor R");
  }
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
    if (!(inverse > 0 && inverse < HUGE_VAL)) {
      return {{earliness(true, i, order), 0}};
    }
    return {{0, modulus(real(values[diagonal_entry[i]]) * inverse * inverse)}};
  }
};

template <class Executor, class T>
carya_factor_status judge_pivots(carya_queue* queue, const JudgePivot<T>& judge) {
  Executor executor(queue);
  executor.maxima(judge.order, 1, executor.scratch(2), judge);
  const double* const found = executor.fetch(2);
  const std::int32_t failed = first_flagged(found[0], judge.order);
  return {.failed_pivot = failed,
          .rank = failed < 0 ? static_cast<std::int32_t>(judge.order) : failed,
          .negative = 0,
          .replans = 0,
          .smallest_pivot = 1 / found[1]};
}

/// carya_front_ops::pivots from a host copy of the inverse roots.
template <class T>
void cholesky_pivots(std::span<const Real<T>> inverse_root, void* values, std::int32_t* rows) {
  for (std::int32_t i = 0; i < std::ssize(inverse_root); ++i) {
    const Real<T> root = 1 / inverse_root[i];
    const T pivot = from_real<T>(root * root);
    std::memcpy(static_cast<std::byte*>(values) + i * sizeof pivot, &pivot, sizeof pivot);
    rows[i] = i;
  }
}

/// What a backend has for one kind of factorization and one scalar type.
struct Maker {
  Index (*bytes)(carya_queue*, const Tree&, carya_method);
  carya_factors* (*make)(carya_queue*, const Tree&, carya_method);
};

template <class Factors>
Maker maker_of() {
  return {Factors::bytes,
          [](carya_queue* queue, const Tree& tree, carya_method method) -> carya_factors* {
            return new Factors(queue, tree, method);
          }};
}

/// The backend defines this, for LU, LDLT and QR.
template <class T>
Maker pivoted_maker();

/// A Scope is made from the queue and lives for the length of each call.
template <template <class> class Cholesky, class Scope>
class FrontOps {
  static Maker maker(const carya_factor_request& request) {
    Maker found{};
    with_scalar(request.type, [&]<class T>() {
      found = request.method == CARYA_CHOLESKY ? maker_of<Cholesky<T>>() : pivoted_maker<T>();
    });
    return found;
  }

  static void measure(carya_queue* queue, const carya_factor_request* request, Index* bytes) {
    *bytes = maker(*request).bytes(queue, Tree{*request->tree}, request->method);
  }

  static void create(carya_queue* queue, const carya_factor_request* request,
                     carya_factors** factors) {
    [[maybe_unused]] const Scope scope(queue);
    *factors = maker(*request).make(queue, Tree{*request->tree}, request->method);
  }

  static void destroy(carya_queue* queue, carya_factors* factors) {
    [[maybe_unused]] const Scope scope(queue);
    delete factors;
  }

  static void factor(carya_queue* queue, carya_factors* factors, const void* values,
                     const carya_pivoting* pivoting, carya_factor_status* status) {
    [[maybe_unused]] const Scope scope(queue);
    *status = factors->factor(values, *pivoting);
  }

  template <auto sweep>
  static void solve(carya_queue* queue, carya_factors* factors, carya_mode mode,
                    const carya_block* x) {
    [[maybe_unused]] const Scope scope(queue);
    (factors->*sweep)(mode, *x);
  }

  static void pivots(carya_queue* queue, carya_factors* factors, void* values, std::int32_t* rows) {
    [[maybe_unused]] const Scope scope(queue);
    factors->pivots(values, rows);
  }

  static void export_r(carya_queue* queue, carya_factors* factors, carya_row_sink sink,
                       void* context) {
    [[maybe_unused]] const Scope scope(queue);
    factors->export_r(sink, context);
  }

 public:
  static constexpr carya_front_ops table{entry<measure>,
                                         entry<create>,
                                         destroy,
                                         entry<factor>,
                                         entry<solve<&carya_factors::forward>>,
                                         entry<solve<&carya_factors::backward>>,
                                         entry<pivots>,
                                         entry<export_r>};
};

}  // namespace carya::backend
