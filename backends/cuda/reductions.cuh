// DOT, NRM2, ASUM and IAMAX on a GPU, each in one launch. The block that finishes last adds the
// blocks' results in their order, so timing changes no bit.
#pragma once

#include <algorithm>
#include <climits>

#include "cuda/operands.cuh"

namespace carya::backend::cuda {

// A total starts as zeros, takes entries in rising order, joins others with +=, and gives a result.

template <class T, bool Conjugate>
struct DotTotal {
  static constexpr bool reads_y = true;
  T sum;

  __device__ void take(T x, T y, Index /*i*/) { sum = multiply_add(conj_if(Conjugate, x), y, sum); }
  __device__ void operator+=(const DotTotal& other) { sum += other.sum; }
  __device__ T result() const { return sum; }
};

template <class T>
struct AsumTotal {
  static constexpr bool reads_y = false;
  Real<T> sum;

  __device__ void take(T x, T /*y*/, Index /*i*/) { sum += magnitude(x); }
  __device__ void operator+=(const AsumTotal& other) { sum += other.sum; }
  __device__ Real<T> result() const { return sum; }
};

/// All three sums that Norm may ask for, which costs less than a second pass would.
template <class T>
struct NormTotal {
  using R = Real<T>;
  static constexpr bool reads_y = false;
  R plain, down, up;

  __device__ void take(T x, T /*y*/, Index /*i*/) {
    take_part(real(x));
    if constexpr (is_complex<T>) take_part(x.im);
  }

  __device__ void take_part(R part) {
    const auto add = [](R& sum, R value) { sum = multiply_add(value, value, sum); };
    add(plain, part);
    add(down, Norm<R>::times(part, Norm<R>::down));
    add(up, Norm<R>::times(part, Norm<R>::up));
  }

  __device__ void operator+=(const NormTotal& other) {
    plain += other.plain;
    down += other.down;
    up += other.up;
  }

  __device__ R result() const {
    return Norm<R>::from([&](auto scale) { return scale == 1 ? plain : (scale < 1 ? down : up); });
  }
};

template <class T>
struct IamaxTotal {
  static constexpr bool reads_y = false;
  Real<T> most;
  Index after;  ///< The position plus 1, or 0 for none.

  __device__ void take(T x, T /*y*/, Index i) {
    const Real<T> size = ranking(x);
    if (after == 0 || size > most) *this = {size, i + 1};
  }

  __device__ void operator+=(const IamaxTotal& other) {
    if (other.after > 0 &&
        (after == 0 || other.most > most || (other.most == most && other.after < after)))
      *this = other;
  }

  __device__ Index result() const { return after - 1; }
};

constexpr int reduction_threads = 256;
// Blocks for each processor. Between these, blocks that start early settle on the processors
// unevenly.
constexpr int few_reduction_blocks = 2;
constexpr int many_reduction_blocks = 8;

/// The entries of each vector that a thread has under way.
template <class S, class Total>
constexpr int reduction_batch = greater<int>((Total::reads_y ? 32 : 64) / sizeof(Computed<S>), 1);

/// The block's total, on its first thread.
template <class Total>
__device__ Total block_total(Total total) {
  constexpr int warps = reduction_threads / warp_size;
  __shared__ Total by_warp[warps];
  total = lane_sum(total);
  if (lane_index() == 0) by_warp[warp_index()] = total;
  __syncthreads();
  return lane_sum<warps>(by_warp[lane_index() % warps]);
}

template <class S, class Total>
__global__ void __launch_bounds__(reduction_threads)
    reduction_kernel(Block<const S> x, Block<const S> y, Index n, void* room, int* arrivals,
                     void* result) {
  constexpr int batch = reduction_batch<S, Total>;
  constexpr Index tile = Index{batch} * reduction_threads;
  follow_previous_kernel();
  Total total{};
  const auto take = [&]<bool Whole>(Index first) {
    S from_x[batch];
    S from_y[batch]{};
#pragma unroll
    for (int b = 0; b < batch; ++b) {
      const Index i = first + b * reduction_threads;
      if (Whole || i < n) from_x[b] = load(&x(i));
      if (Total::reads_y && (Whole || i < n)) from_y[b] = load(&y(i));
    }
#pragma unroll
    for (int b = 0; b < batch; ++b) {
      const Index i = first + b * reduction_threads;
      if (Whole || i < n) total.take(widened(from_x[b]), widened(from_y[b]), i);
    }
  };
  Index first = blockIdx.x * tile;
  for (; first + tile <= n; first += gridDim.x * tile)
    take.template operator()<true>(first + thread_index());
  if (first < n) take.template operator()<false>(first + thread_index());
  total = block_total(total);

  if (const auto blocks = static_cast<int>(gridDim.x); blocks > 1) {
    auto* const by_block = static_cast<Total*>(room);
    const bool is_last = on_first_thread([&] {
      by_block[blockIdx.x] = total;
      return arrive(*arrivals) == blocks;
    });
    if (!is_last) return;
    total = block_total(batched_sum<4>(thread_index(), blocks, reduction_threads,
                                       [&](int b) { return by_block[b]; }));
    if (thread_index() == 0) *arrivals = 0;
  }
  if (thread_index() == 0) *static_cast<decltype(total.result())*>(result) = total.result();
}

/// Calls work.operator()<Total>().
template <class T, class Work>
void with_total(carya_reduction_kind kind, const Work& work) {
  if (kind == CARYA_DOT) return work.template operator()<DotTotal<T, false>>();
  if (kind == CARYA_DOTC) return work.template operator()<DotTotal<T, is_complex<T>>>();
  if (kind == CARYA_NRM2) return work.template operator()<NormTotal<T>>();
  if (kind == CARYA_ASUM) return work.template operator()<AsumTotal<T>>();
  work.template operator()<IamaxTotal<T>>();
}

template <class S>
void reduce(carya_queue& queue, const carya_reduction& request) {
  with_total<Computed<S>>(request.kind, [&]<class Total>() {
    using Result = decltype(Total{}.result());
    const bool stays = request.result.is_on_device != 0;
    if (stays) require_aligned<Result>(request.result.address);
    void* const result = stays ? request.result.address : queue.mailbox();
    const unsigned tiles = blocks_for(std::min<Index>(request.x.rows, INT_MAX),
                                      reduction_batch<S, Total> * reduction_threads);
    const unsigned most =
        queue.processors *
        (request.x.rows * sizeof(S) < 24 << 20 ? few_reduction_blocks : many_reduction_blocks);
    launch(queue, {std::clamp(tiles, 1U, most), reduction_threads, 0, true},
           reduction_kernel<S, Total>, checked_block<const S>(request.x),
           checked_block<const S>(request.y), request.x.rows, queue.scratch<Total>(most),
           queue.arrivals.data(), result);
    if (stays) return;
    queue.wait();
    std::memcpy(request.result.address, result, sizeof(Result));
  });
}

template <class S>
void reserve_reductions(carya_queue& queue) {
  for (const auto kind : {CARYA_DOT, CARYA_DOTC, CARYA_NRM2, CARYA_ASUM, CARYA_IAMAX}) {
    with_total<Computed<S>>(kind, [&]<class Total>() {
      load_kernels(reduction_kernel<S, Total>);
      queue.scratch<Total>(Index{many_reduction_blocks} * queue.processors);
    });
  }
  queue.mailbox();
}

}  // namespace carya::backend::cuda
