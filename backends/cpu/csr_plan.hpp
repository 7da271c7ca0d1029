// SpMV with a plan. The rows are cut into tiles. A tile whose entries lie on few diagonals, as on a
// grid, has a copy of its values by diagonal, which needs no indices and no gathering. In the
// others, adjacent rows with the same columns, as of one node, are summed together, and short rows
// are taken by length, so that the processor can predict their ends.
#pragma once

#include <vector>

#include "cpu/kernels.hpp"
#include "cpu/team.hpp"

struct carya_csr_plan {  // NOLINT(readability-identifier-naming): the C interface names it.
  carya_csr_plan() = default;
  carya_csr_plan(const carya_csr_plan&) = delete;
  carya_csr_plan& operator=(const carya_csr_plan&) = delete;
  virtual ~carya_csr_plan() = default;
};

namespace carya::backend::cpu {

template <class T>
class CsrPlan : public carya_csr_plan {
 public:
  CsrPlan(const carya_queue& queue, const carya_csr& a);

  static CsrPlan& of(const carya_csr& a) { return static_cast<CsrPlan&>(*a.plan); }

  void take_values(const carya_queue& queue);

  /// Runs of tiles with about equal work, which depend on the matrix alone.
  [[nodiscard]] Index parts() const { return std::ssize(part_start_) - 1; }
  [[nodiscard]] int first_row(Index part) const { return row_of_tile(part_start_[part]); }
  [[nodiscard]] Team team(const carya_queue& queue) const { return {queue, parts() > 1}; }

  /// Comes first, for each of x's columns.
  void sum_pieces(const carya_queue& queue, Block<const T> x, Index columns);
  /// The tile that starts at that row, times column k of the same x.
  void multiply_tile(int top, const T* x, Index k, T* y) const;

 private:
  using Long = LongRows<4096>;

  struct Tile {
    static constexpr int most_diagonals = 28;

    int bundles = 0;
    int diagonals = 0;
    int offset[most_diagonals];
    Index values_at = 0;
  };

  [[nodiscard]] int row_of_tile(Index tile) const {
    return static_cast<int>(std::min<Index>(tile * spmv_tile_rows, a_.rows));
  }

  template <class Work>
  void for_tiles(const carya_queue& queue, const Work& work) const;
  /// And lists the long rows' pieces.
  void cut_parts();
  void find_diagonals(Index t);
  void find_bundles(Index t);

  carya_csr a_;
  std::vector<Index> part_start_;
  std::vector<Tile> tiles_;
  Buffer<T> by_diagonal_;
  Buffer<Bundle> bundles_;
  std::vector<Entries> pieces_;
  std::vector<T> piece_sums_;
};

}  // namespace carya::backend::cpu
