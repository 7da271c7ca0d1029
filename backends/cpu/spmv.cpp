// SpMV, with any strides, and its plans. One thread sums each row or piece of one, so the thread
// count changes no bit.
#include "cpu/csr_plan.hpp"
#include "cpu/operands.hpp"
#include "cpu/sparse.hpp"

namespace carya::backend::cpu {
namespace {

/// conj(A) x = conj(A conj(x)).
template <class T>
Block<const T> packed_input(carya_queue& queue, const carya_spmv& request, bool conjugates) {
  const Block<const T> given(request.x);
  if (given.row_stride == 1 && !conjugates) return given;
  const Index rows = request.x.rows;
  const carya_block packed{queue.scratch<T>(rows * request.x.columns), rows, request.x.columns, 1,
                           rows};
  Executor(&queue).for_each(
      rows, request.x.columns,
      GatherEntry<T>{given, Block<T>(packed), nullptr, nullptr, nullptr, 1, conjugates, false});
  return Block<const T>(packed);
}

template <class T>
void multiply(carya_queue& queue, const carya_spmv& request) {
  const Outputs<T> y(request);
  if (*y.alpha == T{}) return scale_outputs(y, request.y);
  const bool conjugates = is_complex<T> && request.is_conjugated != 0;
  const bool is_bare =
      *y.alpha == from_real<T>(1) && *y.beta == T{} && y.y.row_stride == 1 && !conjugates;
  const Block<const T> x = packed_input<T>(queue, request, conjugates);
  CsrPlan<T>& plan = CsrPlan<T>::of(*request.a);
  plan.sum_pieces(queue, x, request.x.columns);
  plan.team(queue).for_runs(plan.parts(), [&](Index part) {
    alignas(64) T sums[spmv_tile_rows];
    for (Index top = plan.first_row(part); top < plan.first_row(part + 1); top += spmv_tile_rows) {
      for (Index k = 0; k < request.x.columns; ++k) {
        plan.multiply_tile(static_cast<int>(top), x.data + k * x.column_stride, k,
                           is_bare ? &y.y(top, k) : sums);
        if (is_bare) continue;
        const Index rows = std::min<Index>(spmv_tile_rows, request.y.rows - top);
        finish_product<T>(request, top, top + rows, k, sums);
      }
    }
  });
}

}  // namespace

void plan_spmv(carya_queue* queue, carya_csr* a) {
  with_scalar(a->type, [&]<class T>() {
    if (a->plan == nullptr) a->plan = new CsrPlan<T>(*queue, *a);
    CsrPlan<T>::of(*a).take_values(*queue);
  });
}

void destroy_spmv_plan(carya_queue* /*queue*/, carya_csr_plan* plan) { delete plan; }

void spmv(carya_queue* queue, const carya_spmv* request) {
  if (request->a->plan == nullptr) {
    spmv_once(*queue, *request);
    return;
  }
  with_scalar(request->a->type, [&]<class T>() { multiply<T>(*queue, *request); });
}

}  // namespace carya::backend::cpu
