// SYMV and HEMV on a GPU: picks a kernel and its shape by the size of the matrix.
#include "cuda/groups.hpp"
#include "cuda/sparse.cuh"
#include "cuda/symv.cuh"

namespace carya::backend::cuda {
namespace {

template <class T>
struct ScaleEntry {
  Block<T> y;
  T beta;

  __device__ void operator()(Index i, Index /*column*/) const { scale_into(y(i), T{}, T{}, beta); }
};

template <class T>
void run(carya_queue& queue, const Symv<T>& p) {
  if (p.n <= 1024) return run_direct<T, 8>(queue, p);
  if (p.n <= 4096) return run_tiled<T, 4, 4>(queue, p, 64);
  run_tiled<T, 8, 2>(queue, p, 128);
}

void symv(carya_queue* queue, const carya_symv* request) {
  const DeviceScope scope(queue);
  with_scalar(request->type, [&]<class T>() {
    const Symv<T> p{checked_block<const T>(request->a).data,
                    request->a.column_stride,
                    static_cast<int>(request->a.rows),
                    request->triangle == CARYA_LOWER,
                    request->symmetry == CARYA_HERMITIAN,
                    host_scalar<T>(request->alpha),
                    host_scalar<T>(request->beta),
                    checked_block<const T>(request->x),
                    checked_block<T>(request->y)};
    if (p.alpha == T{}) return Executor(queue).for_each(p.n, 1, ScaleEntry<T>{p.y, p.beta});
    run(*queue, p);
  });
}

}  // namespace

const carya_dense_ops dense_ops{entry<symv>};

}  // namespace carya::backend::cuda
