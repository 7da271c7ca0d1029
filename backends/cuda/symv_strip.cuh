// One warp's work in SYMV and HEMV: it uses each entry for its row and for its column.
#pragma once

#include "cuda/several.cuh"
#include "cuda/symv_direct.cuh"

namespace carya::backend::cuda {

/// A lane's `Rows` entries out of a warp's run down one column. Entry r is offset(r) below the
/// lane's first, which is `spacing` below that of the lane before. Those from `rows` on are 0.
template <class S, int Rows>
struct ColumnPart {
  static constexpr int spacing = 1;
  __device__ static int offset(int r) { return r * warp_size; }

  __device__ void load(const S* first, int /*lane*/, int rows) {
#pragma unroll
    for (int r = 0; r < Rows; ++r)
      entries[r] = offset(r) < rows ? load_once(first + offset(r)) : S{};
  }

  /// Between `load` and `take`.
  __device__ void settle(int /*lane*/) {}
  __device__ S take(int r, int /*rows*/) const { return entries[r]; }

  S entries[Rows];
};

/// A column that starts in the middle of a word gets each second half from the next lane. The
/// halves before and after its run are loaded too, and away from the diagonal they exist.
template <int Rows>
struct ColumnPart<Half, Rows> {
  static constexpr int spacing = 2;
  static constexpr int pairs = Rows / 2;
  __device__ static int offset(int r) { return r / 2 * 2 * warp_size + r % 2; }

  __device__ void load(const Half* first, int lane, int rows) {
    shift = static_cast<int>(reinterpret_cast<std::uintptr_t>(first) / 2 % 2);
    const auto* const from = reinterpret_cast<const unsigned*>(first - shift);
#pragma unroll
    for (int p = 0; p <= pairs; ++p) {
      const bool is_needed = offset(2 * p) < rows || (offset(2 * p) == rows && shift == 1);
      words[p] = 0;
      if (is_needed && (p < pairs || (shift == 1 && lane == 0)))
        words[p] = __ldcs(from + p * warp_size);
    }
  }

  __device__ void settle(int lane) {
    if (shift == 0) return;
#pragma unroll
    for (int p = 0; p < pairs; ++p)
      words[p] =
          __funnelshift_r(words[p], shuffle(lane == 0 ? words[p + 1] : words[p], lane + 1), 16);
  }

  __device__ float take(int r, int rows) const {
    const auto pair = reinterpret_cast<const __half2&>(words[r / 2]);
    if (offset(r) >= rows) return 0;
    return r % 2 == 0 ? __low2float(pair) : __high2float(pair);
  }

  unsigned words[pairs + 1];
  int shift;
};

/// A warp's share of a tile: `Rows` rows for each lane, by `Columns` columns at a time.
template <class S, int Rows, int Columns, int Vectors>
class SymvStrip {
  using T = Computed<S>;
  using Row = Several<T, Vectors>;
  using Part = ColumnPart<S, Rows>;

 public:
  static constexpr int height = Rows * warp_size;

  __device__ SymvStrip(const Symv<S>& p, int top) : p_(p), top_(top) {}

  /// Asks for the columns from j. The kernel before may still be writing them.
  __device__ void prefetch(int j) const {
    if (lane_ < Columns && is_inner(j))
      prefetch_early(p_.a + (j + lane_) * p_.leading + top_, height * sizeof(S));
  }

  /// Before the first `take`.
  __device__ void start() {
#pragma unroll
    for (int r = 0; r < Rows; ++r)
      x_[r] = top_ + row(r) < p_.n ? conjugated(x(top_ + row(r))) : Row{};
  }

  /// Takes in the columns from j, and returns their sums as transposed_sum does.
  __device__ Row take(int j) {
    if (is_inner(j)) return take_inner<false>(j);
    if constexpr (Vectors == 1) {
      if (p_.is_lower && j + Columns <= top_ && top_ < p_.n) return take_inner<true>(j);
    }
    return top_ >= p_.n || (p_.is_lower ? j >= top_ + height : j + Columns <= top_) ? Row{}
                                                                                    : take_edge(j);
  }

  /// Calls visit(row, sum) for this lane's rows.
  template <class Visit>
  __device__ void for_sums(const Visit& visit) const {
#pragma unroll
    for (int r = 0; r < Rows; ++r) visit(row(r), sums_[r]);
  }

 private:
  __device__ int row(int r) const { return Part::spacing * lane_ + Part::offset(r); }

  __device__ bool is_inner(int j) const {
    const int bottom = top_ + height;
    return p_.is_lower ? j + Columns <= top_ && bottom <= p_.n : bottom <= j && j + Columns <= p_.n;
  }

  __device__ Row x(int i) const {
    return Row::each(
        [&](int k) { return p_.turned(widened(p_.x(i, k == 0 ? 0 : min(k, p_.vectors - 1)))); });
  }

  /// conj(a) x = conj(a conj(x)), which keeps the conjugation out of the loops.
  __device__ Row conjugated(const Row& row) const {
    return Row::each([&](int k) { return conj_if(p_.is_hermitian, row.of[k]); });
  }

  /// For columns away from the diagonal. A ragged strip reaches below the matrix, where its x is 0.
  template <bool Ragged>
  __device__ Row take_inner(int j) {
    Part parts[Columns];
    const S* const corner = p_.a + j * p_.leading + (top_ + row(0));
    const int rows = Ragged ? p_.n - top_ - row(0) : 2 * height;
#pragma unroll
    for (int c = 0; c < Columns; ++c) parts[c].load(corner + c * p_.leading, lane_, rows);
    Row factors[Columns];
#pragma unroll
    for (int c = 0; c < Columns && Vectors == 1; ++c) factors[c] = x(j + c);
    Row dots[Columns]{};
#pragma unroll
    for (int c = 0; c < Columns; ++c) {
      parts[c].settle(lane_);
      const Row factor = Vectors == 1 ? factors[c] : x(j + c);
#pragma unroll
      for (int r = 0; r < Rows; ++r) {
        const T a = parts[c].take(r, rows);
        sums_[r] = multiply_add(a, factor, sums_[r]);
        dots[c] = multiply_add(a, x_[r], dots[c]);
      }
    }
    return conjugated(transposed_sum(dots, lane_));
  }

  /// For columns in which the strip meets the diagonal or the end of the matrix.
  __device__ Row take_edge(int j) {
    const auto is_stored = [&](int r, int c) {
      const int i = top_ + row(r);
      return p_.is_lower ? j + c <= i && i < p_.n : i <= j + c && j + c < p_.n;
    };
    constexpr int batch =
        sizeof(S) < 4 ? (Columns + 1) / 2 : Columns;  // A half takes a register here.
    Row dots[Columns]{};
    S stored[batch][Rows];
#pragma unroll
    for (int c = 0; c < Columns; ++c) {
#pragma unroll
      for (int b = 0; b < batch && c % batch == 0; ++b) {
        const S* const column = p_.a + (j + c + b) * p_.leading + (top_ + row(0));
#pragma unroll
        for (int r = 0; r < Rows; ++r)
          stored[b][r] = is_stored(r, c + b) ? load_once(column + Part::offset(r)) : S{};
      }
      const Row factor = x(min(j + c, p_.n - 1));
#pragma unroll
      for (int r = 0; r < Rows; ++r) {
        const bool is_diagonal = top_ + row(r) == j + c;
        T a = widened(stored[c % batch][r]);
        if (is_diagonal && p_.is_hermitian) a = from_real<T>(real(a));
        if (is_stored(r, c)) sums_[r] = multiply_add(a, factor, sums_[r]);
        if (is_stored(r, c) && !is_diagonal) dots[c] = multiply_add(a, x_[r], dots[c]);
      }
    }
    return conjugated(transposed_sum(dots, lane_));
  }

  const Symv<S>& p_;
  int top_;
  int lane_ = lane_index();
  Row x_[Rows];
  Row sums_[Rows]{};
};

}  // namespace carya::backend::cuda
