// The end of a carya_pass on a GPU. The block that finishes last adds the blocks' sums in their
// order, so timing changes no bit, and runs the scalar code.
#pragma once

#include "common/scalar_code.hpp"
#include "cuda/operands.cuh"

namespace carya::backend::cuda {

constexpr int pass_threads = 256;
constexpr int pass_warps = pass_threads / warp_size;

template <class T>
struct PassEnd {
  Wide<T>* by_block;  ///< A row of the grid's size for each sum.
  int* arrivals;

  /// Adds the threads' `sums` over the block, and keeps `count` of them as those from `first` on.
  template <int Count>
  __device__ void put(Wide<T> (&sums)[Count], int first, int count) const {
    __shared__ Wide<T> by_warp[pass_warps][Count];
    constexpr int lanes = warp_size / Count;
    const Wide<T> of_warp = transposed_sum(sums);
    if (first > 0) __syncthreads();
    if (lane_index() % lanes == 0) by_warp[warp_index()][lane_index() / lanes] = of_warp;
    __syncthreads();
    if (const int k = thread_index(); k < count) {
      Wide<T> sum = by_warp[0][k];
#pragma unroll
      for (int w = 1; w < pass_warps; ++w) sum += by_warp[w][k];
      by_block[(first + k) * gridDim.x + blockIdx.x] = sum;
    }
  }

  /// Every thread calls this, once its block has put `count` sums.
  __device__ void finish(const carya_pass& pass, int count) const {
    __shared__ Number registers[CARYA_REGISTERS];
    __shared__ carya_instruction code[CARYA_PASS_CODE];
    const auto blocks = static_cast<int>(gridDim.x);
    auto* const all = reinterpret_cast<Number*>(pass.numbers);
    // Every block fetches these, so that the last need not wait for them.
    const int t = thread_index();
    const Number own = t < CARYA_REGISTERS ? all[t] : Number{};
    if (const int k = pass_threads - 1 - t; k < pass.instructions) code[k] = pass.code[k];
    if (!on_first_thread([&] { return arrive(*arrivals) == blocks; })) return;
    if (t < CARYA_REGISTERS) registers[t] = own;
    __syncthreads();

    const Numbers numbers(registers, all);
    bool is_finite = true;
    for (int k = warp_index(); k < count; k += pass_warps) {
      const Wide<T> sum = lane_sum(batched_sum<8>(lane_index(), blocks, warp_size,
                                                  [&](int b) { return by_block[k * blocks + b]; }));
      if (lane_index() == 0) is_finite &= numbers.take_sum(pass, k, sum);
    }
    is_finite = __syncthreads_and(is_finite ? 1 : 0) != 0;
    if (t == 0) {
      *arrivals = 0;
      numbers.run(code, pass.instructions, is_finite);
    }
    __syncthreads();
    if (t < CARYA_REGISTERS) all[t] = registers[t];
  }

  /// Both, for a pass whose sums are those that it lists.
  __device__ void put_and_finish(const carya_pass& pass,
                                 Wide<T> (&sums)[CARYA_PASS_SUMS + 1]) const {
    if (pass.sums > 0) put(sums, 0, pass.sums);
    if (pass.sums > 0 || pass.instructions > 0) finish(pass, pass.sums);
  }
};

}  // namespace carya::backend::cuda
