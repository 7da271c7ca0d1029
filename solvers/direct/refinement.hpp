// Solves for a block of right-hand sides, measures each, and refines those that need it.
#pragma once

#include <algorithm>
#include <array>
#include <carya/factorization.hpp>

#include "direct/factors.hpp"

namespace carya::detail {

constexpr Index most_block_columns = 64;

/// Right-hand sides solved together. It bounds the workspace. A host wants them in its cache, and
/// an accelerator wants enough to fill it.
template <Scalar T>
Index block_columns(const Factors<T>& factors) {
  constexpr Index least = 16;
  constexpr Index accelerator_bytes = Index{1} << 27;
  if (factors.device().info().is_host) return least;
  const Index fitting = accelerator_bytes / (least * (factors.work_rows() + 1) * Index{sizeof(T)});
  return std::clamp(least * fitting, least, most_block_columns);
}

Accuracy accuracy_of(const carya_residual_norms& norms, double matrix_norm);
void keep_worst(Accuracy& worst, Accuracy other);

/// The equal blocks of a block-diagonal matrix, each a system of its own.
struct Blocks {
  std::span<carya_residual_norms> norms;
  std::span<const char> is_ignored;
};

template <Scalar T>
class Refinement {
 public:
  /// With `least_squares`, a column also counts as solved if its residual is orthogonal to F.
  Refinement(Factors<T>& factors, bool transposed, bool least_squares, Index columns);

  /// For one column, which is refined for as long as its worst block needs it.
  Refinement(Factors<T>& factors, bool transposed, const Blocks& blocks)
      : Refinement(factors, transposed, false, 1) {
    blocks_ = blocks;
  }

  void solve(const View<const T>& b, bool conjugate, int most_steps);

  [[nodiscard]] View<T> solution() const { return part(Part::solution, 0, count_); }
  [[nodiscard]] Accuracy accuracy(Index c) const;
  /// What refinement drives down: the backward error row by row, or the least-squares error.
  [[nodiscard]] double error(Index c) const;

 private:
  enum class Part : std::uint8_t { work, rhs, residual, solution, gradient };

  [[nodiscard]] View<T> part(Part which, Index first, Index count) const;
  void measure(Index first, Index count);
  void measure_blocks(const View<T>& r, const View<T>& x, const View<T>& b);
  [[nodiscard]] double gradient_scale() const;
  void project_residual(Index first, Index count);

  Factors<T>& factors_;
  bool is_transposed_;
  const DeviceMatrix<T>& matrix_;
  const DeviceMatrix<T>* other_;  ///< The transpose of `matrix_`, for least squares.
  Index count_;
  Blocks blocks_;
  View<T> room_;
  std::array<carya_residual_norms, most_block_columns> norms_{};
  std::array<carya_residual_norms, most_block_columns> gradient_norms_{};
  std::array<int, most_block_columns> steps_{};
};

}  // namespace carya::detail
