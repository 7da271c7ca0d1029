// The public face of the driver, with the conveniences for data on the host.
#include <carya/factorization.hpp>

#include "direct/driver.hpp"
#include "direct/pivots.hpp"
#include "direct/shape.hpp"
#include "instantiate.hpp"
#include "message.hpp"

namespace carya {

template <Scalar T>
Index Analysis::memory(const Device& device) const {
  return detail::Factors<T>::bytes(device, *data());
}

template <Scalar T>
Factorization<T>::Factorization(const Device& device, const Analysis& analysis,
                                const FactorOptions& options)
    : driver_(std::make_unique<detail::Driver<T>>(device, analysis, options)) {}

template <Scalar T>
Factorization<T>::Factorization(Factorization&&) noexcept = default;
template <Scalar T>
Factorization<T>& Factorization<T>::operator=(Factorization&&) noexcept = default;
template <Scalar T>
Factorization<T>::~Factorization() = default;

template <Scalar T>
detail::Driver<T>& Factorization<T>::driver() const {
  if (!driver_) detail::fail("this factorization has been moved from");
  return *driver_;
}

template <Scalar T>
const Device& Factorization<T>::device() const {
  return driver().device();
}

template <Scalar T>
const Analysis& Factorization<T>::analysis() const {
  return driver().analysis();
}

template <Scalar T>
Analysis Factorization<T>::analysis_for(Method method, const Analysis& analysis) {
  if (analysis.method() != method)
    detail::fail("the analysis is for ", to_string(analysis.method()), ", not for ",
                 to_string(method));
  return analysis;
}

template <Scalar T>
AnalysisOptions Factorization<T>::aimed_at(const Device& device, AnalysisOptions options) {
  options.for_accelerator = options.for_accelerator.value_or(!device.info().is_host);
  return options;
}

template <Scalar T>
void Factorization<T>::set_options(const FactorOptions& options) {
  driver().set_options(options);
}

template <Scalar T>
const FactorStatus& Factorization<T>::status() const {
  return driver().status();
}

template <Scalar T>
View<const T> Factorization<T>::on_device(std::span<const T> values) const {
  if (device().info().is_host) return vector_view(device(), values.data(), std::ssize(values));
  const View<T> staged = driver().staging(std::ssize(values));
  staged.upload(values);
  return staged;
}

template <Scalar T>
FactorStatus Factorization<T>::try_refactor(const Input<T>& values) {
  driver().factor(values, true);
  return status();
}

template <Scalar T>
FactorStatus Factorization<T>::try_refactor(std::span<const T> values) {
  return try_refactor(on_device(values));
}

template <Scalar T>
void Factorization<T>::refactor(const Input<T>& values) {
  driver().factor(values, false);
}

template <Scalar T>
void Factorization<T>::refactor(std::span<const T> values) {
  refactor(on_device(values));
}

template <Scalar T>
void Factorization<T>::refactor(const SparseMatrix<T>& a) {
  if (a.pattern() != analysis().pattern()) {
    detail::fail(
        "the matrix does not have the analysed pattern, with its entries in the same order; ",
        "analyse it anew");
  }
  refactor(a.values());
}

template <Scalar T>
Accuracy Factorization<T>::solve(const Input<T>& b, const Output<T>& x, Transpose transpose) {
  return driver().solve(b, x, transpose);
}

template <Scalar T>
Accuracy Factorization<T>::solve(std::span<const T> b, std::span<T> x, Transpose transpose) {
  const auto [m, n] = detail::shape_of(analysis(), transpose);
  const Index count = detail::common_multiple(std::ssize(b), std::ssize(x), m, n);
  if (device().info().is_host) {
    const Accuracy accuracy = solve(matrix_view(device(), b.data(), m, count, m),
                                    matrix_view(device(), x.data(), n, count, n), transpose);
    device().synchronize();
    return accuracy;
  }
  const Index leading = std::max(m, n);
  const auto staged =
      matrix_view(device(), driver().staging(leading * count).data(), leading, count, leading);
  staged.block(0, 0, m, count).upload(b);
  const Accuracy accuracy =
      solve(staged.block(0, 0, m, count), staged.block(0, 0, n, count), transpose);
  staged.block(0, 0, n, count).download(x);
  return accuracy;
}

template <Scalar T>
void Factorization<T>::apply(const Input<T>& b, const Output<T>& x, Transpose transpose) {
  driver().apply(b, x, transpose);
}

template <Scalar T>
double Factorization<T>::condition() {
  const bool is_singular = status().outcome == Outcome::singular;
  return is_singular ? std::numeric_limits<double>::infinity() : driver().condition().estimate;
}

template <Scalar T>
LogDeterminant<T> Factorization<T>::log_determinant() const {
  return detail::log_determinant(driver().factors());
}

template <Scalar T>
PivotOrder Factorization<T>::pivot_order() const {
  return detail::pivot_order(driver().factors());
}

template <Scalar T>
std::vector<double> Factorization<T>::diagonal() const {
  return detail::diagonal(driver().factors());
}

#define CARYA_INSTANTIATE(T)       \
  template class Factorization<T>; \
  template Index Analysis::memory<T>(const Device&) const;
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya
