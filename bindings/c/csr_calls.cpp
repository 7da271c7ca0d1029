// The calls that are shaped like cuSOLVER's. They judge a matrix by an absolute tolerance on the
// diagonal of its factor, in place of Carya's own test by the condition number.
#include <limits>

#include "arrays.hpp"
#include "pattern.hpp"

namespace carya::c {
namespace {

SparsePattern csr_pattern(const carya_device* device, int m, int n, int nnz, int base,
                          const int* row_start, const int* column) {
  detail::check_sparse_sizes(m, n, nnz);
  return SparsePattern::csr(m, n, OnHost(device, row_start, m + 1), OnHost(device, column, nnz),
                            {.base = base});
}

Ordering ordering_numbered(int reorder) {
  constexpr std::array orderings{Ordering::none, Ordering::rcm, Ordering::amd, Ordering::nd};
  return orderings.at(chosen(reorder, 3, "value of reorder; use 0, 1, 2 or 3"));
}

/// The Hermitian matrix that the lower triangle of A's first rows stands for.
template <Scalar T>
SparseMatrix<T> lower_part(const SparseMatrix<T>& a, Index rows) {
  const detail::Pattern& whole = a.pattern().data();
  const int base = whole.storage.base;
  const auto length = [&](int i) {
    return std::ranges::upper_bound(whole.row(i), i) - whole.row(i).begin();
  };
  auto start = detail::starts_of(static_cast<int>(rows), length);
  detail::Array<int> column(start.back());
  std::vector<T> values(start.back());
  detail::for_each_index(static_cast<int>(rows), [&](int i) {
    for (int to = start[i], e = whole.row_start[i]; to < start[i + 1]; ++to, ++e) {
      const T value = detail::entry_value(whole, a.values(), e);
      column[to] = whole.column[e] + base;
      values[to] = whole.column[e] == i ? std::real(value) : value;
    }
  });
  for (int& first : start) first += base;
  return {SparsePattern::csr(rows, rows, start, column, {Symmetry::hermitian, base}),
          std::move(values)};
}

template <Scalar T>
class Judged {
 public:
  /// QR's analysis gets no values, because scaling the rows would change R.
  Judged(const Device& device, Method method, const SparseMatrix<T>& a, Ordering ordering)
      : factors_(device,
                 analysis_of(method, a,
                             {.ordering = ordering,
                              .factorizations = 1,
                              .for_accelerator = !device.info().is_host}),
                 {.singular_tolerance = 0}) {
    factors_.try_refactor(a.values());
  }

  /// The row from 0 at which Cholesky failed, or -1.
  [[nodiscard]] Index failed_row() const {
    const FactorStatus& status = factors_.status();
    return status.outcome == Outcome::not_positive_definite
               ? status.row - factors_.analysis().pattern().storage().base
               : -1;
  }

  /// The first column whose diagonal entry is too small, or -1.
  [[nodiscard]] Index first_small(double tolerance) const {
    const std::vector<double> diagonal = factors_.diagonal();
    const auto found =
        std::ranges::find_if(diagonal, [&](double size) { return size == 0 || size <= tolerance; });
    return found == diagonal.end() ? -1 : found - diagonal.begin();
  }

  /// Whether there is a solution. If the matrix is singular, a small backward error does not prove
  /// it.
  bool try_solve(const View<const T>& b, const View<T>& x, bool is_singular) {
    try {
      const Accuracy accuracy = factors_.solve(b, x);
      return !is_singular || accuracy.residual_norm <= accuracy.rhs_norm / 1000;
    } catch (const NumericalError&) {
      if (!is_singular) throw;
      return false;
    }
  }

 private:
  static Analysis analysis_of(Method method, const SparseMatrix<T>& a,
                              const AnalysisOptions& options) {
    return method == Method::qr ? Analysis(method, a.pattern(), options)
                                : Analysis(method, a, options);
  }

  Factorization<T> factors_;
};

/// Without an ordering, the first row that is at fault. The sweep goes by subtrees, so it may have
/// met a later one first.
template <Scalar T>
Index first_fault(const Device& device, const SparseMatrix<T>& a, Index row, double tolerance) {
  for (;;) {
    const Judged<T> before(device, Method::cholesky, lower_part(a, row), Ordering::none);
    if (before.failed_row() < 0) {
      const Index small = before.first_small(tolerance);
      return small >= 0 ? small : row;
    }
    row = before.failed_row();
  }
}

template <Scalar T>
void solve_csr(Method method, const carya_device* handle, int m, int nnz, int base, const T* values,
               const int* row_start, const int* column, const T* b, double tolerance, int reorder,
               T* x, int* singularity) {
  const Device& device = device_of(handle);
  int& result = required(singularity, "singularity");
  const Ordering ordering = ordering_numbered(reorder);
  const SparsePattern pattern = csr_pattern(handle, m, m, nnz, base, row_start, column);
  const OnHost given(handle, values, nnz);
  const SparseMatrix<T> a(pattern, {given.begin(), given.end()});
  const OnDevice rhs(device, b, m);
  const OnDevice solution(device, x, m, false);

  Judged<T> factors(device, method, method == Method::cholesky ? lower_part(a, m) : a, ordering);
  const Index failed = factors.failed_row();
  const Index fault =
      failed < 0
          ? factors.first_small(tolerance)
          : (ordering == Ordering::none ? first_fault(device, a, failed, tolerance) : failed);
  result = static_cast<int>(fault);
  if (failed >= 0 || !factors.try_solve(rhs.view(), solution.view(), fault >= 0))
    solution.view().upload(std::vector<T>(m, std::numeric_limits<Real<T>>::quiet_NaN()));
  solution.write_back();
  device.synchronize();
}

/// Writes the caller's entries in the pattern's order, each repeat by itself.
template <Scalar T>
void store_sorted(const carya_device* device, const SparsePattern& pattern, T* values,
                  int* row_start, int* column, int* map) {
  const detail::Pattern& a = pattern.data();
  const int base = a.storage.base;
  const auto first_term = [&](int e) { return a.is_one_to_one() ? e : a.source_start[e]; };
  const OnHost given(device, values, a.given);
  std::vector<T> sorted(a.given);
  std::vector<int> starts(a.rows + 1);
  std::vector<int> columns(a.given);
  std::vector<int> sources(a.given);
  detail::for_each_index(a.rows + 1, [&](int i) { starts[i] = first_term(a.row_start[i]) + base; });
  detail::for_each_index(a.row_start.back(), [&](int e) {
    for (int term = first_term(e); term < first_term(e + 1); ++term) {
      sorted[term] = given[a.source[term]];
      columns[term] = a.column[e] + base;
      sources[term] = a.source[term] + base;
    }
  });
  store(device, starts, row_start);
  store(device, columns, column);
  store(device, sorted, values);
  if (map != nullptr) store(device, sources, map);
}

}  // namespace
}  // namespace carya::c

using namespace carya;
using namespace carya::c;

carya_status carya_csrissym(const carya_device* device, int m, int nnz, int base,
                            const int* row_start, const int* column, int* is_symmetric) {
  return guarded([&] {
    required(is_symmetric, "is_symmetric") =
        csr_pattern(device, m, m, nnz, base, row_start, column).is_symmetric() ? 1 : 0;
  });
}

carya_status carya_csrorder(const carya_device* device, int m, int nnz, int base,
                            const int* row_start, const int* column, int reorder, int* p) {
  return guarded([&] {
    const std::vector<Index> found =
        order(csr_pattern(device, m, m, nnz, base, row_start, column), ordering_numbered(reorder));
    store(device, std::vector<int>(found.begin(), found.end()), p);
  });
}

#define CARYA_DEFINE_SOLVE(t, T, Real, name, method)                                         \
  carya_status carya_##t##name(const carya_device* device, int m, int nnz, int base,         \
                               const T* values, const int* row_start, const int* column,     \
                               const T* b, Real tol, int reorder, T* x, int* singularity) {  \
    return guarded([&] {                                                                     \
      solve_csr(method, device, m, nnz, base, values, row_start, column, b, tol, reorder, x, \
                singularity);                                                                \
    });                                                                                      \
  }

#define CARYA_DEFINE(t, T, Real)                                                                  \
  CARYA_DEFINE_SOLVE(t, T, Real, csrlsvchol, Method::cholesky)                                    \
  CARYA_DEFINE_SOLVE(t, T, Real, csrlsvlu, Method::lu)                                            \
  CARYA_DEFINE_SOLVE(t, T, Real, csrlsvqr, Method::qr)                                            \
  carya_status carya_##t##coo2csr(const carya_device* device, int m, int n, int nnz, int base,    \
                                  T* values, const int* row, int* column, int* row_start,         \
                                  int* map) {                                                     \
    return guarded([&] {                                                                          \
      const auto pattern = SparsePattern::coo(m, n, OnHost(device, row, nnz),                     \
                                              OnHost(device, column, nnz), {.base = base});       \
      store_sorted(device, pattern, values, row_start, column, map);                              \
    });                                                                                           \
  }                                                                                               \
  carya_status carya_##t##csrperm(const carya_device* device, int m, int n, int nnz, int base,    \
                                  T* values, int* row_start, int* column, const int* p,           \
                                  const int* q, int* map) {                                       \
    return guarded([&] {                                                                          \
      const auto pattern = csr_pattern(device, m, n, nnz, base, row_start, column);               \
      store_sorted(device, permuted(pattern, OnHost(device, p, m), OnHost(device, q, n)), values, \
                   row_start, column, map);                                                       \
    });                                                                                           \
  }
CARYA_SOLVER_TYPES(CARYA_DEFINE)
