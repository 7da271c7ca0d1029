// Launches the SYMV and HEMV kernels in a given shape.
#pragma once

#include "cuda/symv_kernels.cuh"

namespace carya::backend::cuda {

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

}  // namespace carya::backend::cuda
