// SpMV and its plans, and with them the group "sparse" on a GPU.
#include <climits>
#include <memory>

#include "cuda/groups.hpp"
#include "cuda/spmv.cuh"

namespace carya::backend::cuda {
namespace {

constexpr unsigned spmv_blocks = 4;  // On each processor.

template <class T, int Vectors>
__global__ void __launch_bounds__(spmv_threads, Vectors == 1 ? spmv_blocks : 1)
    spmv_kernel(const __grid_constant__ Spmv<T, Vectors> product, Outputs<T> y, int vectors) {
  product.for_rows(nullptr, [&](Index i, const Several<T, Vectors>& sums) {
#pragma unroll
    for (int k = 0; k < Vectors; ++k) {
      if (k == 0 || k < vectors) y.set(i, k, sums.of[k]);
    }
  });
}

template <class T, int Vectors>
void multiply(carya_queue& queue, const carya_spmv& request) {
  Block<const T> x = checked_block<const T>(request.x);
  Outputs<T> y = checked_outputs<T>(request);
  for (Index first = 0; first < request.y.columns; first += Vectors) {
    const auto vectors = static_cast<int>(lesser<Index>(Vectors, request.y.columns - first));
    const Spmv<T, Vectors> product(*request.a, x, vectors, request.is_conjugated != 0);
    sum_pieces(queue, product);
    // Blocks that stay gain by asking ahead, and new ones even out uneven rows.
    const unsigned most_blocks =
        product.piece_blocks() > 0 ? UINT_MAX : spmv_blocks * queue.processors;
    launch(queue, {lesser(product.blocks(), most_blocks), spmv_threads, 0, true},
           spmv_kernel<T, Vectors>, product, y, vectors);
    x.data += Vectors * x.column_stride;
    y.y.data += Vectors * y.y.column_stride;
  }
}

void spmv(carya_queue* queue, const carya_spmv* request) {
  const DeviceScope scope(queue);
  with_scalar(request->a->type, [&]<class T>() {
    request->y.columns == 1 ? multiply<T, 1>(*queue, *request)
                            : multiply<T, spmv_vectors>(*queue, *request);
  });
}

/// Counts the pieces, and lists them in any order if there is a list.
struct ListPieces {
  carya_csr a;
  int* count;
  Entries* list;

  __device__ void operator()(Index i, Index /*column*/) const {
    const Entries row = row_of(a, i);
    const int pieces = Long::pieces(row);
    if (pieces == 0) return;
    const int first = atomicAdd(count, pieces);
    for (int p = 0; p < pieces && list != nullptr; ++p) list[first + p] = Long::piece(row, p);
  }
};

void plan(carya_queue* queue, carya_csr* a) {
  if (a->plan != nullptr) return;
  const Executor executor(queue);
  queue->refuse_capture();
  int* const count = queue->scratch<int>(1);
  const auto list = [&](Entries* into) {
    queue->fill(count, 0, sizeof(int));
    executor.for_each(a->rows, 1, ListPieces{*a, count, into});
    int pieces = 0;
    queue->download(&pieces, count, 1);
    return pieces;
  };
  auto made = std::make_unique<carya_csr_plan>();
  if (const int pieces = list(nullptr); pieces > 0) {
    list(made->pieces.reserve(pieces));
    made->piece_sums.reserve(Long::places(*a) * Index{sizeof(Complex<double>)} * spmv_vectors);
  }
  a->plan = made.release();
}

void destroy_plan(carya_queue* queue, carya_csr_plan* plan) {
  const DeviceScope scope(queue);
  delete plan;
}

}  // namespace

const carya_sparse_ops sparse_ops = SparseOps<Executor, plan, destroy_plan, spmv>::table;

}  // namespace carya::backend::cuda
