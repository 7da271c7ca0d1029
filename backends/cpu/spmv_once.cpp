// SpMV without a plan: by Kokkos Kernels, unless the matrix is too small to repay the call. One
// thread sums each row, so the thread count changes no bit.
#include <omp.h>

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>
#include <future>

#include "cpu/space.hpp"
#include "cpu/sparse.hpp"

namespace carya::backend::cpu {
namespace {

using Memory = Kokkos::Device<Kokkos::OpenMP, Kokkos::HostSpace>;
using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;

template <class T>
using Array = Kokkos::View<T*, Kokkos::LayoutLeft, Memory, Unmanaged>;

template <class T>
void multiply_small(const carya_spmv& request) {
  const carya_csr& a = *request.a;
  const auto* const values = static_cast<const T*>(a.values);
  const T alpha = host_scalar<T>(request.alpha.address);
  const T beta = host_scalar<T>(request.beta.address);
  const Block<const T> x(request.x);
  const Block<T> y(request.y);
  for (Index j = 0; j < request.y.columns; ++j) {
    for (int i = 0; i < a.rows; ++i) {
      T sum{};
      for (int e = a.row_start[i]; e < a.row_start[i + 1]; ++e)
        sum += values[e] * x(a.column[e], j);
      scale_into(y(i, j), alpha, sum, beta);
    }
  }
}

template <class Value>
void multiply(int threads, const carya_csr& a, Value alpha, const Block<const Value>& x, Value beta,
              const Block<Value>& y, Index columns) {
  using Matrix = KokkosSparse::CrsMatrix<const Value, const int, Memory, Unmanaged, const int>;
  const typename Matrix::staticcrsgraph_type graph(Array<const int>(a.column, a.entries),
                                                   Array<const int>(a.row_start, a.rows + 1));
  const Matrix matrix("", a.columns, Array<const Value>(static_cast<Value*>(a.values), a.entries),
                      graph);
  const Space space(threads);
  for (Index j = 0; j < columns; ++j) {
    const Array<const Value> from(x.data + j * x.column_stride, a.columns);
    const Array<Value> to(y.data + j * y.column_stride, a.rows);
#if KOKKOS_VERSION >= 40000
    KokkosSparse::spmv(space.get(), "N", alpha, matrix, from, beta, to);
#else
    KokkosSparse::spmv("N", alpha, matrix, from, beta, to);
#endif
  }
}

}  // namespace

void spmv_once(const carya_queue& queue, const carya_spmv& request) {
  with_scalar(request.a->type, [&]<class T>() {
    if (request.a->entries < shared_pass_entries) return multiply_small<T>(request);
    using Value = std::conditional_t<is_complex<T>, Kokkos::complex<Real<T>>, T>;
    const auto scalar = [](const void* address) {
      const T value = host_scalar<T>(address);
      if constexpr (is_complex<T>) {
        return Value(value.re, value.im);
      } else {
        return value;
      }
    };
    const auto run = [&, threads = Team(queue, true).size()] {
      multiply<Value>(threads, *request.a, scalar(request.alpha.address),
                      Block<const Value>(request.x), scalar(request.beta.address),
                      Block<Value>(request.y), request.y.columns);
    };
    // Kokkos 5 aborts inside an OpenMP region, even for one thread. A new thread is outside all.
    KOKKOS_VERSION >= 40000 && omp_get_level() > 0 ? std::async(std::launch::async, run).get()
                                                   : run();
  });
}

}  // namespace carya::backend::cpu
