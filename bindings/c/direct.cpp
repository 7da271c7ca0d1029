// The C interface to the one-call solve and the factorizations.
#include "direct/shape.hpp"
#include "handles.hpp"

namespace carya::c {
namespace {

template <Scalar T>
Report solve_anywhere(const SparseMatrix<T>& a, Index count, const T* b, Index ldb, T* x, Index ldx,
                      const SolveOptions& options) {
  detail::check_matrix(b, a.rows(), count, ldb);
  detail::check_matrix(x, a.columns(), count, ldx);
  HostMatrix<T> packed{a.rows(), count, {}};
  for (Index j = 0; j < count; ++j)
    packed.values.insert(packed.values.end(), b + j * ldb, b + j * ldb + a.rows());
  auto [result, report] = solve(a, packed, options);
  for (Index j = 0; j < count; ++j)
    std::copy_n(result.values.data() + j * a.columns(), a.columns(), x + j * ldx);
  return std::move(report);
}

template <Scalar T>
void solve_once(const carya_device* device, const SparseMatrix<T>& a, Index count, const T* b,
                Index ldb, T* x, Index ldx, const carya_options& given, carya_report* report) {
  if (given.permutation != nullptr || given.records_failure != 0)
    fail("a solve in one call takes no permutation and records no failure; use carya_factorize");
  const SolveOptions options{.method = method_of(given),
                             .ordering = ordering_of(given),
                             .factor = factor_options(given, a.rows()),
                             .preconditioning = preconditioning_of(given.preconditioning),
                             .iteration = iteration_options(given),
                             .restart = restart_of(given),
                             .threads = given.threads};
  write_report(report, [&] {
    if (device == nullptr) return solve_anywhere(a, count, b, ldb, x, ldx, options);
    const OnDevice rhs(device->value, b, a.rows(), count, ldb);
    const OnDevice result(device->value, x, a.columns(), count, ldx, false);
    Report made = solve(a, rhs.view(), result.view(), options);
    result.write_back();
    return made;
  });
}

template <Scalar T>
Analysis analyze(const carya_device* device, const SparseMatrix<T>& a, const carya_options& given) {
  AnalysisOptions options{.ordering = ordering_of(given),
                          .for_accelerator = device != nullptr && !device->value.info().is_host,
                          .threads = given.threads};
  if (given.permutation != nullptr)
    options.permutation.assign(given.permutation,
                               given.permutation + std::min(a.rows(), a.columns()));
  return {method_of(given), a, options};
}

template <Scalar T>
void refactor(carya_factorization* handle, Index count, const T* values,
              const carya_options* options) {
  Factored<T>& factored = typed<T>(handle, "the factorization");
  const SparsePattern& pattern = handle->analysis.pattern();
  const Index size = factored.batch ? factored.batch->size() : 1;
  if (count != size * pattern.given())
    fail("there are ", count, " values, but the pattern needs ", size * pattern.given());
  if (options != nullptr) {
    if (factored.single) factored.single->set_options(factor_options(*options, pattern.rows()));
    handle->records_failure = options->records_failure != 0;
  }
  const OnDevice given(handle->device, values, pattern.given(), size, pattern.given());
  const auto run = [&](auto& factors) {
    handle->records_failure ? void(factors.try_refactor(given.view()))
                            : factors.refactor(given.view());
  };
  factored.batch ? run(*factored.batch) : run(*factored.single);
}

template <Scalar T>
carya_factorization factorize(const carya_device* device, const SparseMatrix<T>& a,
                              const carya_analysis* given, const carya_options& options) {
  const Analysis analysis = given != nullptr ? given->value : analyze(device, a, options);
  if (analysis.pattern() != a.pattern())
    fail("the matrix does not have the analysed pattern, with its entries in the same order");
  carya_factorization made{
      device_of(device), analysis,
      Factored<T>{std::make_shared<Factorization<T>>(device_of(device), analysis)}};
  refactor(&made, a.pattern().given(), a.values().data(), &options);
  return made;
}

Report report_on(const carya_factorization& handle, Index member) {
  Report report;
  report.device = handle.device.info().id;
  std::visit(
      [&](const auto& factored) {
        if (!factored.batch && member != 0)
          fail("there is no member ", member, ": this is one matrix, not a batch");
        report.status = factored.batch ? factored.batch->status(member) : factored.single->status();
        report.describe(factored.batch ? handle.analysis : factored.single->analysis());
      },
      handle.value);
  return report;
}

/// Calls work(factored, b, x, transpose) with b and x on the device.
template <Scalar T, class Work>
void with_sides(carya_factorization* handle, char trans, Index count, const T* b, Index ldb, T* x,
                Index ldx, const Work& work) {
  Factored<T>& factored = typed<T>(handle, "the factorization");
  const Transpose transpose = transpose_of(trans);
  const auto [rows, columns] = detail::shape_of(handle->analysis, transpose);
  const OnDevice rhs(handle->device, b, rows, count, ldb);
  const OnDevice result(handle->device, x, columns, count, ldx, false);
  work(factored, rhs.view(), result.view(), transpose);
  result.write_back();
}

template <Scalar T>
void solve_factored(carya_factorization* handle, char trans, Index count, const T* b, Index ldb,
                    T* x, Index ldx, carya_report* report) {
  Accuracy accuracy;
  with_sides(
      handle, trans, count, b, ldb, x, ldx, [&](Factored<T>& factored, const auto&... sides) {
        accuracy =
            factored.batch ? factored.batch->solve(sides...) : factored.single->solve(sides...);
      });
  handle->device.synchronize();
  if (report == nullptr) return;
  Report found = report_on(*handle, 0);
  found.accuracy = accuracy;
  write_report(found, report);
}

template <Scalar T>
void find_determinant(const carya_factorization* handle, double& log_modulus, T& sign) {
  const LogDeterminant<T> found = typed<T>(handle, "the factorization").alone().log_determinant();
  log_modulus = found.log_modulus;
  sign = found.sign;
}

}  // namespace
}  // namespace carya::c

using namespace carya;
using namespace carya::c;

carya_status carya_analyze(const carya_device* device, const carya_matrix* a,
                           const carya_options* options, carya_analysis** analysis) {
  return create(analysis, [&] {
    return std::visit(
        [&](const auto& matrix) { return analyze(device, matrix, or_defaults(options)); },
        required(a, "the matrix").value);
  });
}

carya_status carya_get_permutation(const carya_analysis* analysis, int32_t* host_permutation) {
  return guarded([&] {
    const std::vector<Index> order = required(analysis, "the analysis").value.permutation();
    store(nullptr, std::vector<int32_t>(order.begin(), order.end()), host_permutation);
  });
}

void carya_free_analysis(carya_analysis* analysis) { delete analysis; }

carya_status carya_factorize(const carya_device* device, const carya_matrix* a,
                             const carya_analysis* analysis, const carya_options* options,
                             carya_factorization** factorization) {
  return create(factorization, [&] {
    return std::visit(
        [&](const auto& matrix) {
          return factorize(device, matrix, analysis, or_defaults(options));
        },
        required(a, "the matrix").value);
  });
}

carya_status carya_get_report(const carya_factorization* factorization, int64_t member,
                              carya_report* report) {
  return guarded([&] {
    write_report(report_on(required(factorization, "the factorization"), member), report);
  });
}

carya_status carya_condition(carya_factorization* factorization, double* estimate) {
  return guarded([&] {
    required(estimate, "the estimate") =
        std::visit([](const auto& factored) { return factored.alone().condition(); },
                   required(factorization, "the factorization").value);
  });
}

void carya_free_factorization(carya_factorization* factorization) { delete factorization; }

#define CARYA_DEFINE(t, T, Real)                                                                   \
  carya_status carya_##t##solve(const carya_device* device, const carya_matrix* a, int64_t nrhs,   \
                                const T* b, int64_t ldb, T* x, int64_t ldx,                        \
                                const carya_options* options, carya_report* report) {              \
    return guarded([&] {                                                                           \
      solve_once(device, typed<T>(a, "the matrix"), nrhs, b, ldb, x, ldx, or_defaults(options),    \
                 report);                                                                          \
    });                                                                                            \
  }                                                                                                \
  carya_status carya_##t##create_batch(const carya_device* device, const carya_analysis* analysis, \
                                       int64_t size, carya_factorization** batch) {                \
    return create(batch, [&] {                                                                     \
      const Analysis& shared = required(analysis, "the analysis").value;                           \
      return carya_factorization{device_of(device), shared,                                        \
                                 Factored<T>{.batch = Batch<T>(device_of(device), shared, size)}}; \
    });                                                                                            \
  }                                                                                                \
  carya_status carya_##t##refactor(carya_factorization* factorization, int64_t count,              \
                                   const T* values, const carya_options* options) {                \
    return guarded([&] { refactor(factorization, count, values, options); });                      \
  }                                                                                                \
  carya_status carya_##t##solve_factored(carya_factorization* factorization, char trans,           \
                                         int64_t nrhs, const T* b, int64_t ldb, T* x, int64_t ldx, \
                                         carya_report* report) {                                   \
    return guarded([&] { solve_factored(factorization, trans, nrhs, b, ldb, x, ldx, report); });   \
  }                                                                                                \
  carya_status carya_##t##apply(carya_factorization* factorization, char trans, int64_t nrhs,      \
                                const T* b, int64_t ldb, T* x, int64_t ldx) {                      \
    return guarded([&] {                                                                           \
      with_sides(                                                                                  \
          factorization, trans, nrhs, b, ldb, x, ldx,                                              \
          [](Factored<T>& factored, const auto&... sides) { factored.alone().apply(sides...); });  \
    });                                                                                            \
  }                                                                                                \
  carya_status carya_##t##log_determinant(const carya_factorization* factorization,                \
                                          double* log_modulus, T* sign) {                          \
    return guarded([&] {                                                                           \
      find_determinant(factorization, required(log_modulus, "log_modulus"),                        \
                       required(sign, "sign"));                                                    \
    });                                                                                            \
  }
CARYA_SOLVER_TYPES(CARYA_DEFINE)
