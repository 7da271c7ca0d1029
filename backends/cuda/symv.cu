// SYMV and HEMV on a GPU: picks a kernel and its shape by the size of the matrix.
#include "cuda/groups.hpp"
#include "cuda/sparse.cuh"
#include "cuda/symv_kernels.cuh"

namespace carya::backend::cuda {
namespace {

template <class T>
struct ScaleEntry {
  Block<T> y;
  T beta;

  __device__ void operator()(Index i, Index /*column*/) const { scale_into(y(i), T{}, T{}, beta); }
};

template <class T, int Rows>
void run_direct(carya_queue& queue, const Symv<T>& p) {
  launch(queue, {blocks_for(p.n, Rows), symv_direct_warps * warp_size, 0, true},
         symv_direct<T, Rows>, p);
}

template <class T, int Rows, int Columns>
void run_tiled(carya_queue& queue, const Symv<T>& p, int width) {
  constexpr int height = Rows * warp_size;
  const dim3 grid(blocks_for(p.n, height), blocks_for(p.n, width));
  const Index stride = Index{grid.x} * height;
  T* const sums = queue.scratch<T>((grid.x + grid.y) * stride);
  const SymvTiles<T> tiles{height, width, stride, sums, sums + grid.y * stride};
  launch(queue, {grid, symv_warps * warp_size, 0, true}, symv_tiles<T, Rows, Columns>, p, tiles);
  launch(queue, {blocks_for(p.n, warp_size), symv_gather_warps * warp_size, 0, true},
         symv_gather<T>, p, tiles);
}

/// The shapes that won a search on an H100. Small tiles keep a small matrix on all multiprocessors;
/// large ones keep a large matrix's partial results to about 1% of its traffic.
template <class T>
void run(carya_queue& queue, const Symv<T>& p) {
  constexpr bool is_wide = sizeof(T) > sizeof(double);
  constexpr int columns = is_wide ? 2 : 4;
  const Index megabytes = Index{p.n} * p.n * Index{sizeof(T)} / 2 >> 20;
  if (p.n <= 1024) return run_direct<T, sizeof(T) == sizeof(float) ? 8 : 4>(queue, p);
  if (megabytes < 200) return run_tiled<T, 2, columns>(queue, p, megabytes < 40 ? 32 : 64);
  if (megabytes < 1000) return run_tiled<T, 4, columns>(queue, p, is_wide ? 128 : 64);
  if (megabytes < 2000) return run_tiled<T, 4, columns>(queue, p, 512);
  run_tiled<T, 8, 2>(queue, p, 512);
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
