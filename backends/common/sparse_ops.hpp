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
    const std::int32_t source = sources.source[at];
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

  CARYA_SHARED Maxima<3> operator()(Index i, Index /*column*/) const {
    const auto* const values = static_cast<const T*>(a.values);
    double norm = 0;
    double asymmetry = 0;
    for (Index e = a.row_start[i]; e < a.row_start[i + 1]; ++e) {
      norm += modulus(values[e]);
      const T gap = values[e] - (mirror[e] < 0 ? T{} : conj(values[mirror[e]]));
      if (!(gap == T{})) asymmetry = std::fmax(asymmetry, modulus(gap));
    }
    row_norms[i] = norm;
    return {{norm, earliness(norm == HUGE_VAL, i, a.rows),
             earliness(asymmetry > tolerance * norm, i, a.rows)}};
  }
};

template <class T>
struct GatherEntry {
  const std::int32_t* index;
  Block<const T> from;
  Block<T> to;
  bool accumulate;

  CARYA_SHARED void operator()(Index i, Index j) const {
    const T value = from(index == nullptr ? i : index[i], j);
    to(i, j) = accumulate ? to(i, j) + value : value;
  }
};

template <class T>
struct VectorNorms {
  Block<const T> r, x, b;

  CARYA_SHARED Maxima<3> operator()(Index i, Index j) const {
    return {{modulus(r(i, j)), modulus(x(i, j)), modulus(b(i, j))}};
  }
};

template <class T>
struct RowError {
  Block<const T> r, b;
  const double* row_norms;
  const double* vector_norms;

  CARYA_SHARED Maxima<1> operator()(Index i, Index j) const {
    const double size = modulus(r(i, j));
    if (size == 0) return {{0}};
    return {{modulus(size / (row_norms[i] * vector_norms[3 * j + 1] + modulus(b(i, j))))}};
  }
};

/// The table of the group, given the backend's own SpMV.
template <class Executor, auto spmv>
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
    double* const maxima = executor.scratch(3);
    with_scalar(a->type, [&]<class T>() {
      executor.maxima(a->rows, 1, maxima, InspectRow<T>{*a, mirror, tolerance, row_norms});
    });
    const double* const found = executor.fetch(3);
    *result = {found[0], first_flagged(found[1], a->rows), first_flagged(found[2], a->rows)};
  }

  static void gather(carya_queue* queue, carya_scalar type, const std::int32_t* index,
                     const carya_block* from, const carya_block* to, std::int32_t accumulate) {
    with_scalar(type, [&]<class T>() {
      Executor(queue).for_each(to->rows, to->columns,
                               GatherEntry<T>{index, Executor::template block<const T>(*from),
                                              Executor::template block<T>(*to), accumulate != 0});
    });
  }

  static void residual_norms(carya_queue* queue, carya_scalar type, const double* row_norms,
                             const carya_block* r, const carya_block* x, const carya_block* b,
                             carya_residual_norms* result) {
    Executor executor(queue);
    const Index columns = r->columns;
    double* const maxima = executor.scratch(4 * columns);
    with_scalar(type, [&]<class T>() {
      const VectorNorms<T> vectors{Block<const T>(*r), Block<const T>(*x), Block<const T>(*b)};
      executor.maxima(r->rows, columns, maxima, vectors);
      executor.maxima(r->rows, columns, maxima + 3 * columns,
                      RowError<T>{vectors.r, vectors.b, row_norms, maxima});
    });
    const double* const found = executor.fetch(4 * columns);
    for (Index j = 0; j < columns; ++j) {
      result[j] = {found[3 * j], found[3 * j + 1], found[3 * j + 2], found[3 * columns + j]};
    }
  }

 public:
  static constexpr carya_sparse_ops table{entry<assemble>, entry<inspect>, entry<gather>,
                                          entry<spmv>, entry<residual_norms>};
};

}  // namespace carya::backend
