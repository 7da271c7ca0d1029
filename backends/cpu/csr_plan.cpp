#include "cpu/csr_plan.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

namespace carya::backend::cpu {
namespace {

// Costs are counted in entries that are read through an index.
constexpr Index row_cost = 5;
constexpr Index entries_in_simd = 3;
constexpr Index least_part_cost = 32000;  // Repays moving x and y between the caches.

}  // namespace

template <class T>
CsrPlan<T>::CsrPlan(const carya_queue& queue, const carya_csr& a)
    : a_(a), tiles_(ceil_div<Index>(a.rows, spmv_tile_rows)), bundles_(a.rows) {
  Team(queue, a.entries >= least_part_cost).for_runs(std::ssize(tiles_), [&](Index t) {
    find_diagonals(t);
    find_bundles(t);
  });
  Index size = 0;
  for (Tile& tile : tiles_) {
    tile.values_at = size;
    size += Index{tile.diagonals} * spmv_tile_rows;
  }
  by_diagonal_.reserve(size);
  cut_parts();
}

template <class T>
template <class Work>
void CsrPlan<T>::for_tiles(const carya_queue& queue, const Work& work) const {
  team(queue).for_runs(parts(), [&](Index part) {
    for (Index t = part_start_[part]; t < part_start_[part + 1]; ++t) work(t);
  });
}

template <class T>
void CsrPlan<T>::cut_parts() {
  std::vector<Index> cost_before{0};
  for (int i = 0, t = 0; i < a_.rows; ++t) {
    Index cost = cost_before.back() + Index{tiles_[t].diagonals} * spmv_tile_rows / entries_in_simd;
    for (; i < row_of_tile(t + 1); ++i) {
      const Entries row = row_of(a_, i);
      for (int p = 0; p < Long::pieces(row); ++p) pieces_.push_back(Long::piece(row, p));
      if (tiles_[t].diagonals == 0) cost += row_cost + (Long::pieces(row) > 0 ? 0 : row.size());
    }
    cost_before.push_back(cost);
  }
  const auto count = static_cast<Index>(std::bit_floor<std::uint64_t>(
      std::clamp<Index>(cost_before.back() / least_part_cost, 1, most_parts)));
  for (Index part = 0; part <= count; ++part) {
    part_start_.push_back(std::ranges::lower_bound(cost_before, cost_before.back() * part / count) -
                          cost_before.begin());
  }
}

template <class T>
void CsrPlan<T>::find_diagonals(Index t) {
  const int top = row_of_tile(t);
  if (row_of_tile(t + 1) - top < spmv_tile_rows) return;
  // Padding may take as much room as the indices did, and some more for the speed of SIMD.
  const Index entries = a_.row_start[top + spmv_tile_rows] - a_.row_start[top];
  const Index most = std::min<Index>(entries * 7 / 4 / spmv_tile_rows, Tile::most_diagonals);
  int* const offset = tiles_[t].offset;
  int count = 0;
  for (int i = top; i < top + spmv_tile_rows; ++i) {
    int k = 0;
    for (int e = a_.row_start[i]; e < a_.row_start[i + 1]; ++e, ++k) {
      const int own = a_.column[e] - i;
      while (k < count && offset[k] < own) ++k;
      if (k < count && offset[k] == own) continue;
      if (count == most || top + own < 0 || Index{top} + spmv_tile_rows + own > a_.columns) return;
      std::copy_backward(offset + k, offset + count, offset + count + 1);
      offset[k] = own;
      ++count;
    }
  }
  tiles_[t].diagonals = count;
}

template <class T>
void CsrPlan<T>::find_bundles(Index t) {
  constexpr int short_row = 16;
  const int top = row_of_tile(t);
  const int rows = row_of_tile(t + 1) - top;
  const auto columns = [&](int r) {
    return std::span(a_.column + a_.row_start[top + r], row_of(a_, top + r).size());
  };
  const auto kind = [&](Bundle bundle) {
    return bundle.count > 1 ? short_row : std::min(row_of(a_, top + bundle.row).size(), short_row);
  };
  const bool is_used = tiles_[t].diagonals == 0;
  std::array<Bundle, spmv_tile_rows> found{};
  std::array<int, short_row + 2> next{};
  int& size = tiles_[t].bundles;
  for (int r = 0, count = 1; r < rows; r += std::exchange(count, 1)) {
    if (Long::pieces(row_of(a_, top + r)) > 0) continue;
    while (is_used && count < most_twins && r + count < rows &&
           std::ranges::equal(columns(r), columns(r + count)))
      ++count;
    found[size] = {static_cast<std::uint8_t>(r), static_cast<std::uint8_t>(count)};
    if (is_used) ++next[kind(found[size]) + 1];
    ++size;
  }
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (int k = 0; k < size; ++k)
    bundles_.data()[top + (is_used ? next[kind(found[k])]++ : k)] = found[k];
}

template <class T>
void CsrPlan<T>::take_values(const carya_queue& queue) {
  for_tiles(queue, [&](Index t) {
    const Tile& tile = tiles_[t];
    for (int r = 0; r < spmv_tile_rows && tile.diagonals > 0; ++r) {
      const int i = row_of_tile(t) + r;
      T* const to = by_diagonal_.data() + tile.values_at +
                    r / diagonal_rows * diagonal_rows * tile.diagonals + r % diagonal_rows;
      Entries left = row_of(a_, i);
      for (int k = 0; k < tile.diagonals; ++k) {
        const bool exists = left.size() > 0 && a_.column[left.first] - i == tile.offset[k];
        to[k * diagonal_rows] = exists ? static_cast<const T*>(a_.values)[left.first++] : T{};
      }
    }
  });
}

template <class T>
void CsrPlan<T>::sum_pieces(const carya_queue& queue, Block<const T> x, Index columns) {
  if (pieces_.empty()) return;
  piece_sums_.resize(Long::places(a_) * columns);
  Team(queue, pieces_.size() > 1).for_each(std::ssize(pieces_), [&](Index p) {
    const Entries piece = pieces_[p];
    for (Index k = 0; k < columns; ++k) {
      piece_sums_[k * Long::places(a_) + Long::place(piece)] =
          kernels<T>().row_sum(static_cast<const T*>(a_.values) + piece.first,
                               a_.column + piece.first, piece.size(), &x(0, k));
    }
  });
}

template <class T>
void CsrPlan<T>::multiply_tile(int top, const T* x, Index k, T* y) const {
  const Kernels<T>& simd = kernels<T>();
  const Tile& tile = tiles_[top / spmv_tile_rows];
  if (tile.diagonals > 0 &&
      simd.by_diagonals({by_diagonal_.data() + tile.values_at, tile.offset, tile.diagonals},
                        x + top, y))
    return;
  const int end = row_of_tile(top / spmv_tile_rows + 1);
  simd.by_rows(a_, {bundles_.data() + top, bundles_.data() + top + tile.bundles}, top,
               a_.row_start[end] - a_.row_start[top], x, y);
  for (int i = top; i < end && !pieces_.empty(); ++i) {
    const Entries row = row_of(a_, i);
    if (Long::pieces(row) > 0) y[i - top] = T{};
    for (int p = 0; p < Long::pieces(row); ++p)
      y[i - top] += piece_sums_[k * Long::places(a_) + Long::place(Long::piece(row, p))];
  }
}

template class CsrPlan<float>;
template class CsrPlan<double>;
template class CsrPlan<Complex<float>>;
template class CsrPlan<Complex<double>>;

}  // namespace carya::backend::cpu
