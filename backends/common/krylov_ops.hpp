// The group "krylov" over a backend's passes and its ILU(0). The entrywise operations are written
// once, for the Executor of common/sparse_ops.hpp.
#pragma once

#include <memory>

#include "common/incomplete.hpp"
#include "common/scalar_code.hpp"

struct carya_incomplete {  // NOLINT(readability-identifier-naming): the C interface names it.
  carya_incomplete() = default;
  carya_incomplete(const carya_incomplete&) = delete;
  carya_incomplete& operator=(const carya_incomplete&) = delete;
  virtual ~carya_incomplete() = default;

  virtual int factor(carya_queue& queue, double shift, bool is_definite) = 0;
  virtual void apply(carya_queue& queue, const void* from, void* to, const carya_complex* gate) = 0;
};

namespace carya::backend {

template <class T>
struct ConvertEntry {
  using Other = WithParts<T, std::conditional_t<std::is_same_v<Real<T>, float>, double, float>>;

  const T* from;
  Other* to;

  CARYA_SHARED void operator()(Index i, Index /*column*/) const {
    to[i] = converted<Other>(from[i]);
  }
};

template <class T>
struct MultiplyEntry {
  Block<const T> a, b;
  Block<T> product;

  CARYA_SHARED void operator()(Index i, Index /*column*/) const { product(i) = a(i) * b(i); }
};

template <class T>
struct ExamineRow {
  carya_csr a;
  double tolerance;

  CARYA_SHARED Maxima<4> operator()(Index row, Index /*column*/) const {
    const auto i = static_cast<int>(row);
    double norm = 0;
    double gap = 0;
    const int sign = real(value_at<T>(a, 0, 0)) < 0 ? -1 : 1;
    bool has_sign = false;
    for (int e = a.row_start[i]; e < a.row_start[i + 1]; ++e) {
      const T value = static_cast<const T*>(a.values)[e];
      norm += modulus(value);
      if (a.column[e] == i) has_sign = sign * real(value) > 0;
      if (tolerance >= 0) InspectRow<T>::widen(gap, value, conj(value_at<T>(a, a.column[e], i)));
    }
    return {{earliness(norm == HUGE_VAL, i, a.rows), earliness(norm == 0, i, a.rows),
             earliness(!has_sign, i, a.rows),
             earliness(tolerance >= 0 && gap > tolerance * norm, i, a.rows)}};
  }
};

template <class T>
struct InvertDiagonalEntry {
  carya_csr a;
  Block<T> result;

  CARYA_SHARED void operator()(Index i, Index /*column*/) const {
    T diagonal = value_at<T>(a, static_cast<int>(i), static_cast<int>(i));
    if (diagonal == T{}) {
      double most = 0;
      for (int e = a.row_start[i]; e < a.row_start[i + 1]; ++e)
        most = greater(most, modulus(static_cast<const T*>(a.values)[e]));
      diagonal = converted<T>(most);
    }
    result(i, 0) = reciprocal(diagonal);
    result(i, 1) = converted<T>(1 / modulus(diagonal));
  }
};

/// A backend's kernels for one type.
struct KrylovKernels {
  void (*pass)(carya_queue&, const carya_pass&);
  std::unique_ptr<carya_incomplete> (*make_incomplete)(carya_queue&, const carya_csr&);
};

template <class Incomplete>
std::unique_ptr<carya_incomplete> make_incomplete(carya_queue& queue, const carya_csr& a) {
  return std::make_unique<Incomplete>(queue, a);
}

/// The backend defines this.
template <class T>
KrylovKernels krylov_kernels();

/// A Scope is made from the queue and lives for the length of each call.
template <class Executor, class Scope>
class KrylovOps {
  static void pass(carya_queue* queue, const carya_pass* request) {
    [[maybe_unused]] const Scope scope(queue);
    with_scalar(request->type, [&]<class T>() { krylov_kernels<T>().pass(*queue, *request); });
  }

  static void convert(carya_queue* queue, carya_scalar type, const carya_block* from,
                      const carya_block* to) {
    with_scalar(type, [&]<class T>() {
      Executor(queue).for_each(
          from->rows, 1,
          ConvertEntry<T>{static_cast<const T*>(from->data),
                          static_cast<typename ConvertEntry<T>::Other*>(to->data)});
    });
  }

  static void multiply_entries(carya_queue* queue, carya_scalar type, const carya_block* a,
                               const carya_block* b, const carya_block* product) {
    with_scalar(type, [&]<class T>() {
      Executor(queue).for_each(
          b->rows, 1,
          MultiplyEntry<T>{Block<const T>(*a), Executor::template block<const T>(*b),
                           Executor::template block<T>(*product)});
    });
  }

  static void examine(carya_queue* queue, const carya_csr* a, double tolerance,
                      carya_faults* result) {
    with_scalar(a->type, [&]<class T>() {
      const auto rows = first_rows<Executor>(queue, a->rows, ExamineRow<T>{*a, tolerance});
      *result = {rows[0], rows[1], rows[2], rows[3]};
    });
  }

  static void invert_diagonal(carya_queue* queue, const carya_csr* a, const carya_block* result) {
    with_scalar(a->type, [&]<class T>() {
      Executor(queue).for_each(a->rows, 1, InvertDiagonalEntry<T>{*a, Block<T>(*result)});
    });
  }

  static void create(carya_queue* queue, const carya_csr* a, carya_incomplete** result) {
    [[maybe_unused]] const Scope scope(queue);
    with_scalar(a->type, [&]<class T>() {
      *result = krylov_kernels<T>().make_incomplete(*queue, *a).release();
    });
  }

  static void destroy(carya_queue* queue, carya_incomplete* factors) {
    [[maybe_unused]] const Scope scope(queue);
    delete factors;
  }

  static void factor(carya_queue* queue, carya_incomplete* factors, double shift,
                     std::int32_t is_definite, std::int32_t* row) {
    [[maybe_unused]] const Scope scope(queue);
    *row = factors->factor(*queue, shift, is_definite != 0);
  }

  static void apply(carya_queue* queue, carya_incomplete* factors, const void* from, void* to,
                    const carya_complex* gate) {
    [[maybe_unused]] const Scope scope(queue);
    factors->apply(*queue, from, to, gate);
  }

 public:
  static constexpr carya_krylov_ops table{
      entry<pass>,    entry<convert>,         entry<multiply_entries>,
      entry<examine>, entry<invert_diagonal>, entry<create>,
      destroy,        entry<factor>,          entry<apply>};
};

}  // namespace carya::backend
