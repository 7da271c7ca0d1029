// SpMV's sums. A warp takes a group of adjacent rows. It reads their entries as they lie, a chunk
// at a time, and puts the products in shared memory, from where each row's lanes add them in order.
// A kernel before this one has summed the pieces of the long rows.
#pragma once

#include "common/rows.hpp"
#include "common/scalar_code.hpp"
#include "cuda/operands.cuh"
#include "cuda/several.cuh"

struct carya_csr_plan {  // NOLINT(readability-identifier-naming): the C interface names it.
  carya::backend::cuda::Buffer<carya::backend::Entries> pieces;
  carya::backend::cuda::Buffer<std::byte> piece_sums;
};

namespace carya::backend::cuda {

using Long = LongRows<256>;

constexpr int spmv_threads = 256;
constexpr int spmv_warps = spmv_threads / warp_size;
/// That share one reading of the matrix.
constexpr int spmv_vectors = 4;

/// The entries of a chunk that each lane has under way.
template <class T>
constexpr int spmv_batch = sizeof(T) > 8 ? 4 : 8;

/// A matrix times up to `Vectors` columns of x.
template <class T, int Vectors>
class Spmv {
  static constexpr int chunk = spmv_batch<T> * warp_size;

 public:
  using Row = Several<T, Vectors>;

  Spmv(const carya_csr& a, Block<const T> x, int vectors, bool is_conjugated)
      : a_(a), x_(x), vectors_(vectors), is_conjugated_(is_conjugated) {
    if (a.plan != nullptr && a.plan->pieces.size() > 0) {
      pieces_ = a.plan->pieces.data();
      piece_count_ = static_cast<int>(a.plan->pieces.size());
      piece_sums_ = reinterpret_cast<Row*>(a.plan->piece_sums.data());
    }
    // A group is about one chunk, unless that leaves its rows too few lanes for their sums.
    while (lane_bits_ < 5 &&
           (Index{a.entries} * warp_size >> lane_bits_) > Index{a.rows} * chunk * 2)
      ++lane_bits_;
    groups_ = static_cast<int>(ceil_div<Index>(a.rows, warp_size >> lane_bits_));
  }

  [[nodiscard]] unsigned blocks() const { return blocks_for(groups_, spmv_warps); }
  [[nodiscard]] unsigned piece_blocks() const { return blocks_for(piece_count_, spmv_warps); }

  /// One warp for each piece.
  __device__ void sum_pieces() const {
    const auto p = static_cast<int>(global_thread() / warp_size);
    if (p >= piece_count_) return;
    const Entries piece = pieces_[p];
    Row sum{};
    for (int done = 0; done < piece.size(); done += chunk) {
      const Chunk entries = load_chunk(piece.first + done, piece.size() - done);
#pragma unroll
      for (int k = 0; k < Vectors; ++k) {
#pragma unroll
        for (int b = 0; b < spmv_batch<T>; ++b) sum.of[k] += product(entries, b, k);
      }
    }
    sum = lane_sum(sum);
    if (lane_index() == 0) piece_sums_[Long::place(piece)] = sum;
  }

  /// The whole grid calls this, and then take(i, sums) for each row, unless the gate is shut.
  /// Returns whether it was open.
  template <class Take>
  __device__ bool for_rows(const carya_complex* gate, const Take& take) const {
    const int step = static_cast<int>(gridDim.x) * spmv_warps;
    int group = static_cast<int>(blockIdx.x) * spmv_warps + warp_index();
    Entries next = own_row(group);  // No kernel that may still be running writes the pattern.
    // The pieces' kernel has waited for x, and only a long row need wait for it.
    pieces_ == nullptr ? follow_previous_kernel() : admit_next_kernel();
    if (is_shut(gate)) return false;
    for (; group < groups_; group += step) {
      const Entries row = next;
      next = own_row(group + step);
      const Row sum = group_sums(row);
      const Index i = row_number(group);
      if (i < a_.rows && lane_index() % (1 << lane_bits_) == 0) take(i, sum);
    }
    return true;
  }

 private:
  struct Chunk {
    T value[spmv_batch<T>];
    int column[spmv_batch<T>];  ///< -1 beyond the end.
  };

  __device__ Index row_number(int group) const {
    return (Index{group} * warp_size + lane_index()) >> lane_bits_;
  }

  __device__ Entries own_row(int group) const {
    const Index i = row_number(group);
    return i < a_.rows ? row_of(a_, i) : Entries{a_.entries, a_.entries};
  }

  __device__ Chunk load_chunk(int first, int count) const {
    const T* const values = static_cast<const T*>(a_.values) + first + lane_index();
    const int* const column = a_.column + first + lane_index();
    Chunk entries;
#pragma unroll
    for (int b = 0; b < spmv_batch<T>; ++b) {
      const bool exists = b * warp_size + lane_index() < count;
      entries.column[b] = exists ? load_once(column + b * warp_size) : -1;
      entries.value[b] = exists ? load_once(values + b * warp_size) : T{};
    }
    return entries;
  }

  __device__ T product(const Chunk& entries, int b, int k) const {
    const bool exists = entries.column[b] >= 0 && (k == 0 || k < vectors_);
    return conj_if(is_conjugated_, entries.value[b]) * (exists ? x_(entries.column[b], k) : T{});
  }

  /// Gaps keep rows of an even length from meeting in one bank.
  __device__ static unsigned staged_at(unsigned e) { return e + e / warp_size; }

  /// Adds this lane's share of its row, as far as that lies in the chunk.
  __device__ void add_chunk(int first, int count, Entries row, Row& sum) const {
    __shared__ T staged_by_warp[spmv_warps][chunk + chunk / warp_size];
    T* const staged = staged_by_warp[warp_index()];
    const Chunk entries = load_chunk(first, count);
    const int lanes = 1 << lane_bits_;
    const int from = lesser(greater(row.first - first, 0), count) + (lane_index() & (lanes - 1));
    const int to = lesser(row.end - first, count);
    // The whole warp sums a row that would keep the others waiting.
    const bool is_heavy = shuffle(to - from, lane_index() & -lanes) > warp_size * lanes;
    const unsigned heavy = lanes_where(is_heavy && (lane_index() & (lanes - 1)) == 0);
#pragma unroll
    for (int k = 0; k < Vectors; ++k) {
      T products[spmv_batch<T>];
#pragma unroll
      for (int b = 0; b < spmv_batch<T>; ++b) products[b] = product(entries, b, k);
      __syncwarp();
#pragma unroll
      for (int b = 0; b < spmv_batch<T>; ++b)
        staged[b * (warp_size + 1) + lane_index()] = products[b];
      __syncwarp();
#pragma unroll 4
      for (int e = from; e < (is_heavy ? 0 : to); e += lanes) sum.of[k] += staged[staged_at(e)];
      for (unsigned left = heavy; left != 0; left &= left - 1) {
        const int owner = __ffs(static_cast<int>(left)) - 1;
        const int begin = shuffle(from, owner) - lane_index();
        const int end = shuffle(to, owner) - lane_index();
        T part{};
#pragma unroll
        for (int b = 0; b < spmv_batch<T>; ++b) {
          if (b * warp_size >= begin && b * warp_size < end) part += products[b];
        }
        part = lane_sum(part);
        if (lane_index() == owner) sum.of[k] += part;
      }
    }
  }

  __device__ Row long_row_sum(Entries row) const {
    follow_previous_kernel();
    return lane_sum(batched_sum<Vectors == 1 ? 4 : 1>(
        lane_index(), Long::pieces(row), warp_size,
        [&](int p) { return piece_sums_[Long::place(Long::piece(row, p))]; }));
  }

  /// Each row's sums, in its first lane.
  __device__ Row group_sums(Entries row) const {
    const bool leads = lane_index() % (1 << lane_bits_) == 0;
    unsigned long_rows = lanes_where(pieces_ != nullptr && leads && Long::pieces(row) > 0);
    Row sum{};
    for (int first = shuffle(row.first, 0);; long_rows &= long_rows - 1) {
      const int owner = long_rows != 0 ? __ffs(static_cast<int>(long_rows)) - 1 : warp_size - 1;
      const int end = shuffle(long_rows != 0 ? row.first : row.end, owner);
      for (int left = end - first; left > 0; left -= chunk)
        add_chunk(end - left, lesser(left, chunk), row, sum);
      if (long_rows == 0) break;
      first = shuffle(row.end, owner);
      const Row whole = long_row_sum({end, first});
      if (lane_index() == owner) sum = whole;
    }
    for (int distance = 1; distance < 1 << lane_bits_; distance *= 2)
      sum += shuffle_across(sum, distance);
    return sum;
  }

  carya_csr a_;
  Block<const T> x_;
  int vectors_;
  bool is_conjugated_;
  int lane_bits_ = 0;  ///< A row has 2 to this power of lanes.
  int groups_;
  const Entries* pieces_ = nullptr;
  int piece_count_ = 0;
  Row* piece_sums_ = nullptr;
};

template <class T, int Vectors>
__global__ void __launch_bounds__(spmv_threads)
    pieces_kernel(const __grid_constant__ Spmv<T, Vectors> product) {
  follow_previous_kernel();
  product.sum_pieces();
}

template <class T, int Vectors>
void sum_pieces(carya_queue& queue, const Spmv<T, Vectors>& product) {
  launch(queue, {product.piece_blocks(), spmv_threads, 0, true}, pieces_kernel<T, Vectors>,
         product);
}

}  // namespace carya::backend::cuda
