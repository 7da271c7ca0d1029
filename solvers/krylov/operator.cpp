// Each kind of Operator as a LinearMap.
#include <carya/blas.hpp>
#include <carya/operator.hpp>

#include "instantiate.hpp"
#include "krylov/approximation.hpp"
#include "krylov/linear_map.hpp"

namespace carya {
namespace detail {
namespace {

using Queueing = LinearMap::Queueing;

LinearMap square_map(const Device& device, Index rows, Index columns) {
  check_sparse_sizes(rows, columns, 0);
  if (rows != columns)
    fail("the matrix is ", rows, " x ", columns, ", but an iterative solver needs a square one");
  return {device, rows};
}

/// `multiply` takes two views and the gate.
template <Scalar T, class Multiply>
LinearMap with_function(LinearMap map, Queueing queueing, Multiply multiply) {
  map.queueing = queueing;
  map.function = [device = map.device, size = map.size, multiply = std::move(multiply)](
                     const void* from, void* to, const carya_complex* gate) {
    multiply(vector_view(device, static_cast<const T*>(from), size),
             vector_view(device, static_cast<T*>(to), size), gate);
  };
  return map;
}

std::shared_ptr<const LinearMap> shared(LinearMap map, bool is_fixed = true) {
  map.is_fixed = is_fixed;
  return std::make_shared<const LinearMap>(std::move(map));
}

template <class From, class To>
void convert(const View<From>& from, const View<To>& to) {
  const carya_block source = block_of(from);
  const carya_block target = block_of(to);
  Queue& queue = to.device().queue();
  queue.call(queue.krylov().convert, scalar_code<std::remove_const_t<From>>, &source, &target);
}

}  // namespace
}  // namespace detail

template <Scalar T>
Operator<T>::Operator(const CsrMatrix<T>& a) {
  detail::LinearMap map = detail::square_map(a.device(), a.rows(), a.columns());
  map.matrix = &a.data().csr();
  map.owner = std::make_shared<CsrMatrix<T>>(a);
  data_ = detail::shared(std::move(map));
}

template <Scalar T>
Operator<T>::Operator(const Preconditioner<T>& m) {
  const auto& own = m.data();
  detail::LinearMap map =
      detail::square_map(own->matrix().device(), own->matrix().rows(), own->matrix().columns());
  map.require_ready = [own] { own->require_ready(); };
  if (own->diagonals().size() > 0) {
    map.diagonal = own->diagonals().data();
    map.positive_diagonal = own->diagonals().column(1).data();
  } else if (own->has_factors()) {
    map =
        detail::with_function<T>(std::move(map), detail::Queueing::gated,
                                 [own](const View<const T>& r, const View<T>& z,
                                       const carya_complex* gate) { own->substitute(r, z, gate); });
  }
  data_ = detail::shared(std::move(map));
}

template <Scalar T>
Operator<T>::Operator(const View<const T>& hermitian, bool is_lower)
    : data_(detail::shared(detail::with_function<T>(
          detail::square_map(hermitian.device(), hermitian.rows(), hermitian.columns()),
          detail::Queueing::own,
          [a = Triangle<const T>{hermitian, is_lower}](const View<const T>& x, const View<T>& y,
                                                       auto /*gate*/) { hemv(1, a, x, 0, y); }))) {}

template <Scalar T>
template <Scalar Other>
Operator<T>::Operator(Factorization<Other>& factors, Inverse /*tag*/) {
  const SparsePattern& pattern = factors.analysis().pattern();
  detail::LinearMap map = detail::square_map(factors.device(), pattern.rows(), pattern.columns());
  const auto room =
      std::make_shared<Vector<Other>>(factors.device(), std::same_as<Other, T> ? 0 : map.size);
  const auto apply = [&factors, room](const View<const T>& r, const View<T>& z, auto /*gate*/) {
    if constexpr (std::same_as<Other, T>) {
      factors.apply(r, z);
    } else {
      detail::convert(r, *room);
      factors.apply(*room, *room);
      detail::convert(*room, z);
    }
  };
  data_ =
      detail::shared(detail::with_function<T>(std::move(map), detail::Queueing::own, apply), false);
}

template <Scalar T>
Operator<T>::Operator(const Device& device, Index size,
                      std::function<void(const View<const T>& x, const View<T>& y)> multiply,
                      Replay replay) {
  if (!multiply) detail::fail("the operator's function is empty");
  data_ = detail::shared(
      detail::with_function<T>(
          detail::square_map(device, size, size),
          replay == Replay::allowed ? detail::Queueing::foreign : detail::Queueing::direct,
          [multiply = std::move(multiply)](const View<const T>& x, const View<T>& y,
                                           auto /*gate*/) { multiply(x, y); }),
      false);
}

template <Scalar T>
Operator<T> Operator<T>::on_host(
    const Device& device, Index size,
    std::function<void(std::span<const T> x, std::span<T> y)> multiply) {
  if (!multiply) detail::fail("the operator's function is empty");
  return {device, size, [multiply = std::move(multiply)](const View<const T>& x, const View<T>& y) {
            if (x.device().info().is_host) {
              x.device().synchronize();
              return multiply(std::span(x.data(), x.rows()), std::span(y.data(), y.rows()));
            }
            std::vector<T> result(y.rows());
            multiply(x.download(), result);
            y.upload(result);
          }};
}

template <Scalar T>
Operator<T> Operator<T>::shared_by(
    const std::shared_ptr<Collective>& processes, const Device& device, Index own_size, Index size,
    std::function<void(const View<const T>& x, const View<T>& y)> multiply) {
  Operator made(device, own_size, std::move(multiply));
  detail::LinearMap map = made.data();
  map.processes = processes;
  map.others_size = size - own_size;
  made.data_ = detail::shared(std::move(map));
  return made;
}

#define CARYA_INSTANTIATE(T) template class Operator<T>;
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

#define CARYA_INSTANTIATE_INVERSES(Single, Double)                      \
  template Operator<Single>::Operator(Factorization<Single>&, Inverse); \
  template Operator<Single>::Operator(Factorization<Double>&, Inverse); \
  template Operator<Double>::Operator(Factorization<Single>&, Inverse); \
  template Operator<Double>::Operator(Factorization<Double>&, Inverse);
CARYA_INSTANTIATE_INVERSES(float, double)
CARYA_INSTANTIATE_INVERSES(std::complex<float>, std::complex<double>)

}  // namespace carya
