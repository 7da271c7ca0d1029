// Whichever BLAS this program is linked with, through the Fortran interface.
#include "contender.hpp"

template <class T>
using Routine = void(const char* triangle, const int* n, const T* alpha, const T* a, const int* lda,
                     const T* x, const int* incx, const T* beta, T* y, const int* incy,
                     std::size_t triangle_length);

// NOLINTBEGIN(readability-identifier-naming): Fortran's names.
extern "C" {
Routine<float> ssymv_;
Routine<double> dsymv_;
Routine<std::complex<float>> chemv_;
Routine<std::complex<double>> zhemv_;
}
// NOLINTEND(readability-identifier-naming)

namespace carya::bench {

std::vector<Contender> contenders(const Device& /*device*/) {
  const auto run = []<class T>(const Symv<T>& call) {
    const T one = 1;
    const T zero = 0;
    const int stride = 1;
    routine_for<T>(ssymv_, dsymv_, chemv_, zhemv_)(call.is_lower ? "L" : "U", &call.n, &one, call.a,
                                                   &call.n, call.x, &stride, &zero, call.y, &stride,
                                                   1);
  };
  return {{CARYA_PEER_NAME, for_any_type(run)}};
}

}  // namespace carya::bench
