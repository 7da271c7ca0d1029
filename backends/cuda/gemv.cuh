// GEMV on a GPU. One kernel serves A and its transpose: only the threads' places differ.
#pragma once

#include <algorithm>
#include <bit>

#include "cuda/operands.cuh"

namespace carya::backend::cuda {

constexpr int most_gemv_threads = 1024;

/// A block has `span` threads side by side in y, each `parts` times over to share x. Those that
/// run down A's columns are adjacent. Each row of the grid takes `run` entries of x.
template <class S>
struct Gemv : MatrixProduct<S> {
  Index outputs, inputs;
  int span = 0, parts = 0;
  Index run = 0;
  Computed<S>* partial = nullptr;  ///< For each row of the grid, if there are several.

  [[nodiscard]] CARYA_SHARED int parts_in_warp(bool is_transposed) const {
    return is_transposed ? lesser(parts, warp_size) : greater(warp_size / span, 1);
  }
};

/// One thread's part of `Outputs` entries of y, with up to 128 bytes of loads under way.
template <class S, bool Transposed, int Outputs>
class GemvPart {
  using T = Computed<S>;

  static constexpr int batch = greater<int>((Outputs == 1 ? 64 : 128) / sizeof(T) / Outputs, 1);

 public:
  __device__ explicit GemvPart(const Gemv<S>& p)
      : p_(p),
        place_(Transposed ? thread_index() / p.parts : thread_index() % p.span),
        part_(Transposed ? thread_index() % p.parts : thread_index() / p.span),
        first_(Index{blockIdx.x} * p.span * Outputs),
        end_(lesser(p.inputs, (blockIdx.y + 1) * p.run)) {
#pragma unroll
    for (int o = 0; o < Outputs; ++o)
      lines_[o] =
          p.a + lesser(first_ + o * p.span + place_, p.outputs - 1) * (Transposed ? p.leading : 1);
  }

  __device__ void multiply() {
    Index k = blockIdx.y * p_.run + part_;
    for (; k + (batch - 1) * p_.parts < end_; k += batch * p_.parts) take<true>(k);
    if (k < end_) take<false>(k);
  }

  /// The parts are added within each warp, and then across the warps.
  __device__ void finish() {
    const int in_warp = p_.parts_in_warp(Transposed);
    T* const by_warp = dynamic_shared<T>();
#pragma unroll
    for (int o = 0; o < Outputs; ++o) {
      for (int distance = 1; distance < in_warp; distance *= 2)
        sums_[o] += shuffle_across(sums_[o], Transposed ? distance : distance * p_.span);
      if (part_ % in_warp == 0)
        by_warp[(part_ / in_warp * Outputs + o) * p_.span + place_] = sums_[o];
    }
    __syncthreads();
    for (int i = thread_index(); i < p_.span * Outputs && first_ + i < p_.outputs;
         i += thread_count()) {
      T sum = by_warp[i];
      for (int w = 1; w < p_.parts / in_warp; ++w) sum += by_warp[w * Outputs * p_.span + i];
      sum = p_.turned(sum);
      gridDim.y == 1 ? p_.y.set(first_ + i, 0, sum)
                     : void(p_.partial[blockIdx.y * p_.outputs + first_ + i] = sum);
    }
  }

 private:
  template <bool Whole>
  __device__ void take(Index start) {
    S a[batch][Outputs];
    S x[batch];
#pragma unroll
    for (int b = 0; b < batch; ++b) {
      const Index k = start + b * p_.parts;
      const bool exists = Whole || k < end_;
#pragma unroll
      for (int o = 0; o < Outputs; ++o)
        a[b][o] = exists ? load_once(lines_[o] + k * (Transposed ? 1 : p_.leading)) : S{};
      x[b] = exists ? p_.x(k) : S{};
    }
#pragma unroll
    for (int b = 0; b < batch; ++b) {
      const T factor = p_.turned(widened(x[b]));
#pragma unroll
      for (int o = 0; o < Outputs; ++o) sums_[o] = multiply_add(widened(a[b][o]), factor, sums_[o]);
    }
  }

  const Gemv<S>& p_;
  int place_, part_;
  Index first_, end_;
  const S* lines_[Outputs];
  T sums_[Outputs]{};
};

template <class S, bool Transposed, int Outputs>
__global__ void __launch_bounds__(most_gemv_threads / Outputs)
    gemv_kernel(const __grid_constant__ Gemv<S> p) {
  GemvPart<S, Transposed, Outputs> part(p);
  follow_previous_kernel();
  part.multiply();
  part.finish();
}

constexpr int gemv_gather_lanes = 8;

/// Adds the runs' results, with a few lanes for each entry of y.
template <class S>
__global__ void gemv_gather(Gemv<S> p, int runs) {
  constexpr int lanes = gemv_gather_lanes;
  const Index i = global_thread() / lanes;
  follow_previous_kernel();
  auto sum = batched_sum<4>(thread_index() % lanes, i < p.outputs ? runs : 0, lanes,
                            [&](int r) { return p.partial[r * p.outputs + i]; });
  sum = lane_sum<lanes>(sum);
  if (thread_index() % lanes == 0 && i < p.outputs) p.y.set(i, 0, sum);
}

/// The shapes that won a search on an H100. Where there are too few blocks, x is cut into runs.
template <class S>
struct GemvShape {
  static constexpr Index most_partial = 1 << 18;

  GemvShape(const carya_queue& queue, bool is_transposed, Index outputs, Index inputs) {
    const auto power = [](Index value, int least, int most) {
      return static_cast<int>(std::bit_floor<std::uint64_t>(std::clamp<Index>(value, least, most)));
    };
    constexpr Index size = sizeof(Computed<S>);
    Index blocks = queue.processors;
    if (is_transposed) {
      // A thread takes a few batches, unless that leaves processors without blocks.
      const Index by_length = std::max(
          {inputs * size / 256, std::min<Index>(inputs * size / 128, warp_size), 16 / size});
      parts =
          power(std::max(by_length, std::min(inputs, 4 * blocks * threads / outputs)), 1, threads);
      blocks *= 8;
    } else if (outputs > 20000 || (outputs >= 1024 && outputs * inputs * size > Index{300} << 20)) {
      each = 2;
      parts = power(inputs * size / (size > 8 ? 256 : 64), 1, 8);
      blocks = std::min<Index>(4096, outputs / 4);
    } else {
      // One block for each processor, with at least 64 bytes of each column.
      each = size == 8 ? 2 : 1;
      threads = most_gemv_threads / each;
      const int least_span =
          power(outputs * 11 / (10 * blocks * each), size == 4 ? 16 : 8, threads / 8);
      parts = power(inputs / 2, 1, threads / least_span);
    }
    const Index by_blocks = blocks / ceil_div(outputs, Index{threads} / parts * each);
    const Index by_length = inputs * size / (Index{parts} * 256);
    runs = static_cast<int>(
        std::max<Index>(std::min({by_blocks < (is_transposed ? 6 : 3) ? 1 : by_blocks, by_length,
                                  most_partial / outputs}),
                        1));
  }

  int each = 1;
  int threads = 256;
  int parts;
  int runs;
};

template <class S>
void gemv(carya_queue& queue, const carya_gemv& request) {
  using T = Computed<S>;
  Gemv<S> p{MatrixProduct<S>(request.product), request.product.y.rows, request.product.x.rows};
  if (p.y.ignores_product() || p.inputs == 0)
    return Executor(&queue).for_each(p.outputs, 1, ScaleOutput<S>{p.y});
  const bool is_transposed = request.is_transposed != 0;
  const GemvShape<S> shape(queue, is_transposed, p.outputs, p.inputs);
  p.parts = shape.parts;
  p.span = shape.threads / p.parts;
  p.run = round_up(ceil_div(p.inputs, shape.runs), warp_size);
  const auto runs = static_cast<int>(ceil_div(p.inputs, p.run));
  if (runs > 1) p.partial = queue.scratch<T>(runs * p.outputs);
  const auto kernel = is_transposed
                          ? gemv_kernel<S, true, 1>
                          : (shape.each == 1 ? gemv_kernel<S, false, 1> : gemv_kernel<S, false, 2>);
  launch(queue,
         {{blocks_for(p.outputs, Index{p.span} * shape.each), blocks_for(runs)},
          blocks_for(shape.threads),
          sizeof(T) * shape.threads / p.parts_in_warp(is_transposed) * shape.each,
          true},
         kernel, p);
  if (runs > 1) {
    launch(
        queue,
        {blocks_for(p.outputs * gemv_gather_lanes, entrywise_threads), entrywise_threads, 0, true},
        gemv_gather<S>, p, runs);
  }
}

template <class S>
void reserve_gemv(carya_queue& queue) {
  queue.scratch<Computed<S>>(GemvShape<S>::most_partial);
  load_kernels(gemv_kernel<S, true, 1>, gemv_kernel<S, false, 1>, gemv_kernel<S, false, 2>,
               gemv_gather<S>);
}

}  // namespace carya::backend::cuda
