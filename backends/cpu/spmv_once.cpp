// SpMV without a plan, by Kokkos Kernels. One thread sums each row, so the thread count changes no
// bit.
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>

#include "cpu/space.hpp"
#include "cpu/sparse.hpp"

namespace carya::backend::cpu {
namespace {

using Memory = Kokkos::Device<Kokkos::OpenMP, Kokkos::HostSpace>;
using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;

template <class T>
using Array = Kokkos::View<T*, Kokkos::LayoutLeft, Memory, Unmanaged>;

template <class Value>
void multiply(const carya_queue& queue, const carya_csr& a, Value alpha,
              const Block<const Value>& x, Value beta, const Block<Value>& y, Index columns) {
  using Matrix = KokkosSparse::CrsMatrix<const Value, const int, Memory, Unmanaged, const int>;
  const typename Matrix::staticcrsgraph_type graph(Array<const int>(a.column, a.entries),
                                                   Array<const int>(a.row_start, a.rows + 1));
  const Matrix matrix("", a.columns, Array<const Value>(static_cast<Value*>(a.values), a.entries),
                      graph);
  const Space space(Team(queue, a.entries >= shared_pass_entries).size());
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
    using Value = std::conditional_t<is_complex<T>, Kokkos::complex<Real<T>>, T>;
    const auto scalar = [](const void* address) {
      const T value = host_scalar<T>(address);
      if constexpr (is_complex<T>) {
        return Value(value.re, value.im);
      } else {
        return value;
      }
    };
    multiply<Value>(queue, *request.a, scalar(request.alpha.address), Block<const Value>(request.x),
                    scalar(request.beta.address), Block<Value>(request.y), request.y.columns);
  });
}

}  // namespace carya::backend::cpu
