// The public face of the driver, with the conveniences for data on the host.
#include <array>
#include <carya/factorization.hpp>

#include "direct/driver.hpp"
#include "instantiate.hpp"
#include "message.hpp"

namespace carya {

const char* to_string(Method method) {
  constexpr std::array names{"auto", "cholesky"};
  return names.at(static_cast<std::size_t>(method));
}

template <Scalar T>
Factorization<T>::Factorization(Method method, const Device& device, const Analysis& analysis)
    : driver_(std::make_unique<detail::Driver<T>>(method, device, analysis)) {}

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
  return driver().system().device();
}

template <Scalar T>
const Analysis& Factorization<T>::analysis() const {
  return driver().system().analysis();
}

template <Scalar T>
void Factorization<T>::refactor(const Input<T>& values) {
  driver().factor(values);
}

template <Scalar T>
void Factorization<T>::refactor(std::span<const T> values) {
  if (device().info().is_host) {
    refactor(vector_view(device(), values.data(), std::ssize(values)));
  } else {
    const View<T> staged = driver().staging(std::ssize(values), 1);
    staged.upload(values);
    refactor(staged);
  }
}

template <Scalar T>
void Factorization<T>::refactor(const SparseMatrix<T>& a) {
  const detail::Pattern& ours = analysis().pattern().data();
  const detail::Pattern& theirs = a.pattern().data();
  if (&ours != &theirs && ours != theirs) {
    detail::fail(
        "the matrix does not have the analysed pattern, with its entries in the same order; ",
        "analyse it anew");
  }
  refactor(a.values());
}

template <Scalar T>
Accuracy Factorization<T>::solve(const Input<T>& b, const Output<T>& x) {
  return driver().solve(b, x);
}

template <Scalar T>
Accuracy Factorization<T>::solve(std::span<const T> b, std::span<T> x) {
  const Index n = driver().system().size();
  const Index columns = n == 0 ? 0 : std::ssize(b) / n;
  if (std::ssize(b) != n * columns || x.size() != b.size()) {
    detail::fail("b has ", b.size(), " values and x has ", x.size(),
                 "; they must have the same number of whole columns of ", n, " rows");
  }
  if (device().info().is_host) {
    const Accuracy accuracy = solve(matrix_view(device(), b.data(), n, columns, n),
                                    matrix_view(device(), x.data(), n, columns, n));
    device().synchronize();
    return accuracy;
  }
  const View<T> staged = driver().staging(n, columns);
  staged.upload(b);
  const Accuracy accuracy = solve(staged, staged);
  staged.download(x);
  return accuracy;
}

template <Scalar T>
void Factorization<T>::apply(const Input<T>& b, const Output<T>& x) {
  driver().apply(b, x);
}

template <Scalar T>
double Factorization<T>::condition() {
  return driver().condition().estimate;
}

#define CARYA_INSTANTIATE(T) template class Factorization<T>;
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya
