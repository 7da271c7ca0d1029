// The entrywise operations of the group "sparse", written once over an Executor, which offers:
//   for_each(rows, columns, f)        runs f(i, j) for every pair, in any order;
//   scratch(count)                    device room for that many doubles, set to 0;
//   maxima(rows, columns, into, f)    raises into[j * K + k] to f(i, j).value[k], for a Maxima<K>;
//   fetch(count)                      waits, and returns a host copy of the scratch;
//   block<T>(carya_block)             a Block over memory that may be the caller's.
// A maximum does not depend on the order of its terms, so every result is reproducible.
#pragma once

#include <carya/backend.h>

#include "common/boundary.hpp"

namespace carya::backend {

/// Numbers that are not negative and not NaN.
template <int K>
struct Maxima {
  static constexpr int size = K;
  double value[K];
};

/// The first of `count` positions to be flagged is the maximum of this.
CARYA_SHARED inline double earliness(bool flagged, Index position, Index count) {
  return flagged ? static_cast<double>(count - position) : 0;
}

inline std::int32_t first_flagged(double earliness, Index count) {
  return earliness == 0 ? -1 : static_cast<std::int32_t>(count - static_cast<Index>(earliness));
}

template <class T>
struct AssembleEntry {
  T* values;
  carya_sources sources;
  Block<const T> given;

  [[nodiscard]] CARYA_SHARED T term(Index at) const {
    const Index source = sources.source != nullptr ? sources.source[at] : at;
    const bool mirrored = source < 0;
    const T value = given(mirrored ? ~source : source);
    if (sources.symmetry == CARYA_SKEW_SYMMETRIC && mirrored) return -value;
    return conj_if(sources.symmetry == CARYA_HERMITIAN && mirrored, value);
  }

  CARYA_SHARED void operator()(Index e, Index /*column*/) const {
    if (sources.start == nullptr) {
      values[e] = term(e);
      return;
    }
    T sum{};
    for (Index at = sources.start[e]; at < sources.start[e + 1]; ++at) sum += term(at);
    values[e] = sum;
  }
};

template <class T>
struct InspectRow {
  carya_csr a;
  const std::int32_t* mirror;
  double tolerance;
  double* row_norms;

  CARYA_SHARED static void widen(double& gap, T a, T b) {
    if (!(a == b)) gap = std::fmax(gap, modulus(a - b));
  }

  CARYA_SHARED Maxima<4> operator()(Index i, Index /*column*/) const {
    const auto* const values = static_cast<const T*>(a.values);
    double norm = 0;
    double hermitian_gap = 0;
    double symmetric_gap = 0;
    for (Index e = a.row_start[i]; e < a.row_start[i + 1]; ++e) {
      norm += modulus(values[e]);
      if (mirror == nullptr) continue;
      widen(hermitian_gap, values[e], conj(values[mirror[e]]));
      widen(symmetric_gap, values[e], values[mirror[e]]);
    }
    row_norms[i] = norm;
    return {{norm, earliness(norm == HUGE_VAL, i, a.rows),
             earliness(hermitian_gap > tolerance * norm, i, a.rows),
             earliness(symmetric_gap > tolerance * norm, i, a.rows)}};
  }
};

CARYA_SHARED inline double factor_at(const double* scale, Index i) {
  return scale == nullptr ? 1 : scale[i];
}

template <class T>
struct ScaleRow {
  carya_csr a;
  carya_scaling by;
  T* result;

  CARYA_SHARED void operator()(Index i, Index /*column*/) const {
    for (Index e = a.row_start[i]; e < a.row_start[i + 1]; ++e) {
      T value = static_cast<const T*>(a.values)[e];
      if (by.shift != nullptr && a.column[e] == i)
        value += from_real<T>(static_cast<Real<T>>(by.shift[i]));
      result[e] = scaled(value, factor_at(by.row, i) * factor_at(by.column, a.column[e]));
    }
  }
};

template <class T>
struct GatherEntry {
  Block<const T> from;
  Block<T> to;
  const std::int32_t* index;
  const double* from_scale;
  const double* to_scale;
  double factor;
  bool conjugate, accumulate;

  CARYA_SHARED void operator()(Index i, Index j) const {
    const Index source = index == nullptr ? i : index[i];
    const T value = scaled(conj_if(conjugate, from(source, j)),
                           factor_at(from_scale, source) * factor_at(to_scale, i) * factor);
    to(i, j) = accumulate ? to(i, j) + value : value;
  }
};

template <class T>
struct VectorNorms {
  Block<const T> r, x, b;
  Index equations, unknowns;

  CARYA_SHARED Maxima<3> operator()(Index i, Index j) const {
    return {{i < equations ? modulus(r(i, j)) : 0, i < unknowns ? modulus(x(i, j)) : 0,
             i < equations ? modulus(b(i, j)) : 0}};
  }
};

template <class T>
struct RowError {
  Block<const T> r, b;
  const double* row_norms;
  Index norms_stride;
  const double* vector_norms;

  CARYA_SHARED Maxima<1> operator()(Index i, Index j) const {
    const double size = modulus(r(i, j));
    if (size == 0) return {{0}};
    return {{modulus(
        size / (row_norms[i + j * norms_stride] * vector_norms[3 * j + 1] + modulus(b(i, j))))}};
  }
};

struct ValidateRow {
  carya_csr a;

  CARYA_SHARED Maxima<1> operator()(Index i, Index /*column*/) const {
    const Index first = a.row_start[i];
    const Index end = a.row_start[i + 1];
    bool is_valid = first >= 0 && first <= end && end <= a.entries;
    for (Index e = first; is_valid && e < end; ++e)
      is_valid = a.column[e] > (e > first ? a.column[e - 1] : -1) && a.column[e] < a.columns;
    return {{earliness(!is_valid, i, a.rows)}};
  }
};

/// Runs a measure whose values are all `earliness`, and returns the rows that they stand for.
template <class Executor, class Measure>
auto first_rows(carya_queue* queue, Index rows, const Measure& measure) {
  std::array<std::int32_t, decltype(measure(0, 0))::size> first{};
  Executor executor(queue);
  executor.maxima(rows, 1, executor.scratch(first.size()), measure);
  const double* found = executor.fetch(first.size());
  for (std::int32_t& row : first) row = first_flagged(*found++, rows);
  return first;
}

/// The table of the group, given the backend's own SpMV and its plans.
template <class Executor, auto plan, auto destroy_plan, auto spmv>
class SparseOps {
  static void assemble(carya_queue* queue, const carya_csr* a, const carya_sources* sources,
                       const carya_block* values) {
    with_scalar(a->type, [&]<class T>() {
      Executor(queue).for_each(a->entries, 1,
                               AssembleEntry<T>{static_cast<T*>(a->values), *sources,
                                                Executor::template block<const T>(*values)});
    });
  }

  static void inspect(carya_queue* queue, const carya_csr* a, const std::int32_t* mirror,
                      double tolerance, double* row_norms, carya_inspection* result) {
    Executor executor(queue);
    double* const maxima = executor.scratch(4);
    with_scalar(a->type, [&]<class T>() {
      executor.maxima(a->rows, 1, maxima, InspectRow<T>{*a, mirror, tolerance, row_norms});
    });
    const double* const found = executor.fetch(4);
    *result = {found[0], first_flagged(found[1], a->rows), first_flagged(found[2], a->rows),
               first_flagged(found[3], a->rows)};
  }

  static void scale(carya_queue* queue, const carya_csr* a, const carya_scaling* by, void* values) {
    with_scalar(a->type, [&]<class T>() {
      Executor(queue).for_each(a->rows, 1, ScaleRow<T>{*a, *by, static_cast<T*>(values)});
    });
  }

  static void gather(carya_queue* queue, const carya_gather* g) {
    with_scalar(g->type, [&]<class T>() {
      Executor(queue).for_each(
          g->to.rows, g->to.columns,
          GatherEntry<T>{Executor::template block<const T>(g->from),
                         Executor::template block<T>(g->to), g->index, g->from_scale, g->to_scale,
                         g->factor, g->conjugate != 0, g->accumulate != 0});
    });
  }

  static void validate(carya_queue* queue, const carya_csr* a, std::int32_t* row) {
    *row = first_rows<Executor>(queue, a->rows, ValidateRow{*a})[0];
  }

  static void residual_norms(carya_queue* queue, carya_scalar type, const double* row_norms,
                             Index norms_stride, const carya_block* r, const carya_block* x,
                             const carya_block* b, carya_residual_norms* result) {
    Executor executor(queue);
    const Index columns = r->columns;
    double* const maxima = executor.scratch(4 * columns);
    with_scalar(type, [&]<class T>() {
      const VectorNorms<T> vectors{Block<const T>(*r), Block<const T>(*x), Block<const T>(*b),
                                   r->rows, x->rows};
      executor.maxima(greater(r->rows, x->rows), columns, maxima, vectors);
      executor.maxima(r->rows, columns, maxima + 3 * columns,
                      RowError<T>{vectors.r, vectors.b, row_norms, norms_stride, maxima});
    });
    const double* const found = executor.fetch(4 * columns);
    for (Index j = 0; j < columns; ++j) {
      result[j] = {found[3 * j], found[3 * j + 1], found[3 * j + 2], found[3 * columns + j]};
    }
  }

 public:
  static constexpr carya_sparse_ops table{entry<assemble>, entry<inspect>,  entry<scale>,
                                          entry<gather>,   entry<validate>, entry<plan>,
                                          destroy_plan,    entry<spmv>,     entry<residual_norms>};
};

}  // namespace carya::backend
