// SpMV, and with it the group "sparse" on a GPU.
#include "cuda/groups.hpp"
#include "cuda/sparse.cuh"

namespace carya::backend::cuda {
namespace {

/// `Lanes` lanes share a row, and add their parts in a fixed order.
template <class T, int Lanes>
__global__ void spmv_kernel(carya_csr a, T alpha, Block<const T> x, T beta, Block<T> y,
                            Index columns) {
  follow_previous_kernel();
  const Index i = global_thread() / Lanes;
  const int lane = thread_index() % Lanes;
  const Index first = i < a.rows ? a.row_start[i] : 0;
  const Index end = i < a.rows ? a.row_start[i + 1] : 0;
  for (Index j = blockIdx.y; j < columns; j += gridDim.y) {
    T sum{};
    for (Index e = first + lane; e < end; e += Lanes) {
      sum = multiply_add(static_cast<const T*>(a.values)[e], x(a.column[e], j), sum);
    }
    sum = lane_sum<Lanes>(sum);
    if (lane == 0 && i < a.rows) scale_into(y(i, j), alpha, sum, beta);
  }
}

void spmv(carya_queue* queue, const carya_csr* a, const void* alpha, const carya_block* x,
          const void* beta, const carya_block* y) {
  const DeviceScope scope(queue);
  constexpr int few = 4;
  constexpr int many = 16;
  const int lanes = a->entries > Index{2} * many * a->rows ? many : few;
  with_scalar(a->type, [&]<class T>() {
    launch(*queue, entrywise_shape(blocks_for(a->rows, entrywise_threads / lanes), y->columns),
           lanes == many ? spmv_kernel<T, many> : spmv_kernel<T, few>, *a, host_scalar<T>(alpha),
           checked_block<const T>(*x), host_scalar<T>(beta), checked_block<T>(*y), y->columns);
  });
}

}  // namespace

const carya_sparse_ops sparse_ops = SparseOps<Executor, spmv>::table;

}  // namespace carya::backend::cuda
