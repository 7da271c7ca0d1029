// Sparse matrices, the solve in one call, and the factorizations.
#include "native.hpp"

namespace carya::python {
namespace {

using namespace nb::literals;
using HostVector = nb::ndarray<nb::ro, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T>
std::span<const T> span_of(const HostVector& array) {
  return {static_cast<const T*>(array.data()), array.size()};
}

Indices indices_of(const HostVector& array) {
  if (array.dtype() == nb::dtype<std::int32_t>()) return span_of<std::int32_t>(array);
  if (array.dtype() == nb::dtype<std::int64_t>()) return span_of<std::int64_t>(array);
  throw InvalidArgument("indices must be int32 or int64");
}

template <Scalar T, Scalar... Others>
AnyMatrix with_values(const SparsePattern& pattern, const HostVector& values) {
  const std::span<const T> given = span_of<T>(values);
  if (values.dtype() == nb::dtype<T>())
    return {SparseMatrix<T>(pattern, {given.begin(), given.end()})};
  if constexpr (sizeof...(Others) > 0) return with_values<Others...>(pattern, values);
  throw InvalidArgument("values must be float32, float64, complex64 or complex128");
}

/// Calls make() interruptibly.
template <class Make>
auto made_by(const Make& make) {
  std::optional<decltype(make())> made;
  interruptibly([&] { made.emplace(make()); });
  return std::move(made).value();  // NOLINT(bugprone-unchecked-optional-access): or it has thrown.
}

AnyMatrix make_matrix(std::string_view format, Index rows, Index columns, const HostVector& first,
                      const HostVector& second, const HostVector& values,
                      std::string_view symmetry) {
  const auto pattern_of = format == "csr"
                              ? SparsePattern::csr
                              : (format == "csc" ? SparsePattern::csc : SparsePattern::coo);
  const Storage storage{named(symmetry, Symmetry::skew_symmetric, "symmetry")};
  return made_by([&] {
    return with_values<float, double, std::complex<float>, std::complex<double>>(
        pattern_of(rows, columns, indices_of(first), indices_of(second), storage), values);
  });
}

/// On the host b and x are packed by columns.
template <Scalar T>
Report solve_once(const SparseMatrix<T>& a, const Readable& b, const Writable& x,
                  const SolveOptions& options) {
  if (b.device_type() != nb::device::cpu::value) {
    const Device device = Device::open(options.device);
    return solve(a, view_of<const T>(device, b), view_of<T>(device, x), options);
  }
  const detail::Layout shape = layout_of(b);
  const auto* const first = static_cast<const T*>(b.data());
  auto [result, report] =
      solve(a, HostMatrix<T>{shape.rows, shape.columns, {first, first + b.size()}}, options);
  std::ranges::copy(result.values, static_cast<T*>(x.data()));
  return std::move(report);
}

Report solve_with(const AnyMatrix& a, const Readable& b, const Writable& x,
                  const std::string& device, std::string_view method, std::string_view ordering,
                  std::string_view preconditioner, std::optional<double> tolerance,
                  Index max_iterations, int threads) {
  const SolveOptions options{
      .device = device,
      .method = method_named(method),
      .ordering = ordering_named(ordering),
      .preconditioning = preconditioning_named(preconditioner),
      .iteration = {.tolerance = tolerance, .max_iterations = max_iterations},
      .threads = threads};
  return made_by([&] {
    return std::visit([&](const auto& matrix) { return solve_once(matrix, b, x, options); },
                      a.value);
  });
}

AnyFactorization factorize(const Device& device, std::string_view method, const AnyMatrix& a,
                           std::string_view ordering, std::vector<Index> permutation,
                           std::optional<double> singular_tolerance,
                           std::vector<double> regularization, std::optional<int> refinements,
                           int threads) {
  const AnalysisOptions wishes{.ordering = ordering_named(ordering),
                               .permutation = std::move(permutation),
                               .for_accelerator = !device.info().is_host,
                               .threads = threads};
  const FactorOptions options{singular_tolerance, std::move(regularization), refinements};
  const auto make = [&]<Scalar T>(const SparseMatrix<T>& matrix) {
    Factorization<T> factors(device, Analysis(method_named(method), matrix, wishes), options);
    factors.refactor(matrix);
    return AnyFactorization{std::move(factors)};
  };
  return made_by([&] { return std::visit(make, a.value); });
}

template <class Work>
auto on_factors(AnyFactorization& factors, const Work& work) {
  return made_by([&] { return std::visit(work, factors.value); });
}

template <Scalar T>
Report report_on(const Factorization<T>& factors, const Accuracy& accuracy = {}) {
  Report report;
  report.device = factors.device().info().id;
  report.describe(factors.analysis());
  report.status = factors.status();
  report.accuracy = accuracy;
  return report;
}

Report refactor_matrix(AnyFactorization& self, const AnyMatrix& a) {
  return on_factors(self, [&]<Scalar T>(Factorization<T>& factors) {
    factors.refactor(std::get<SparseMatrix<T>>(a.value));
    return report_on(factors);
  });
}

Report refactor_values(AnyFactorization& self, const Readable& values) {
  return on_factors(self, [&]<Scalar T>(Factorization<T>& factors) {
    factors.refactor(OnDevice(view_of<const T>(factors.device(), values)).view());
    factors.device().synchronize();
    return report_on(factors);
  });
}

Report solve_factored(AnyFactorization& self, const Readable& b, const Writable& x, int transpose) {
  return on_factors(self, [&]<Scalar T>(Factorization<T>& factors) {
    const OnDevice rhs(view_of<const T>(factors.device(), b));
    const OnDevice result(view_of<T>(factors.device(), x), false);
    const Accuracy accuracy =
        factors.solve(rhs.view(), result.view(), static_cast<Transpose>(transpose));
    result.write_back();
    factors.device().synchronize();
    return report_on(factors, accuracy);
  });
}

std::pair<std::complex<double>, double> log_determinant(AnyFactorization& self) {
  return on_factors(self, [](const auto& factors) {
    const auto found = factors.log_determinant();
    return std::pair(std::complex<double>(found.sign), found.log_modulus);
  });
}

}  // namespace

void add_direct(nb::module_& module) {
  nb::class_<AnyMatrix>(module, "Matrix").def_static("make", make_matrix);
  module.def("solve", solve_with, "a"_a, "b"_a, "x"_a, "device"_a, "method"_a, "ordering"_a,
             "preconditioner"_a, "tolerance"_a.none(), "max_iterations"_a, "threads"_a);
  nb::class_<AnyFactorization>(module, "Factorization")
      .def_static("make", factorize, "device"_a, "method"_a, "a"_a, "ordering"_a, "permutation"_a,
                  "singular_tolerance"_a.none(), "regularization"_a, "refinements"_a.none(),
                  "threads"_a)
      .def("report",
           [](const AnyFactorization& self) {
             return std::visit([](const auto& factors) { return report_on(factors); }, self.value);
           })
      .def("refactor_matrix", refactor_matrix)
      .def("refactor_values", refactor_values)
      .def("solve", solve_factored)
      .def("condition",
           [](AnyFactorization& self) {
             return on_factors(self, [](auto& factors) { return factors.condition(); });
           })
      .def("log_determinant", log_determinant);
}

}  // namespace carya::python
