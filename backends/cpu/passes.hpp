// A carya_pass on the CPU. The vectors are cut into parts by their size, or by the matrix, and the
// parts' sums are added in order, so threads change no bit. Within a part, all statements and sums
// work on one block after another, which stays in the first-level cache.
#pragma once

#include <bit>

#include "common/scalar_code.hpp"
#include "cpu/csr_plan.hpp"

namespace carya::backend::cpu {

template <class T>
class Pass {
 public:
  static void run(carya_queue& queue, const carya_pass& pass) {
    if (is_shut(gate_of(pass))) return;
    const Pass own(queue, pass);
    if (pass.kind == CARYA_PRODUCT)
      CsrPlan<T>::of(*pass.a).sum_pieces(queue,
                                         Block<const T>({pass.vector[0], pass.size, 1, 1, 0}), 1);
    Team(queue, own.parts_ > 1)
        .for_runs(own.parts_, [&](Index part) { own.run_part(part); }, own.goes_back());
    own.finish();
  }

 private:
  static constexpr Index least_part_bytes = Index{512} << 10;  // Repays moving between the caches.
  static constexpr Index block_rows = 2048 / sizeof(T);
  /// The basis's columns stream through, and need long runs for that.
  static constexpr Index basis_block_rows = 16384 / sizeof(T);

  Pass(carya_queue& queue, const carya_pass& pass)
      : pass_(pass),
        columns_(static_cast<int>(pass.basis.columns)),
        sums_(pass.kind == CARYA_PROJECT ? columns_ : pass.sums),
        parts_(count_parts()),
        stride_(round_up<Index>(sums_ + columns_, line_items<Wide<T>>)),
        room_(queue.scratch<Wide<T>>(parts_ * stride_)) {}

  [[nodiscard]] Index count_parts() const {
    const Index of_matrix = pass_.a != nullptr ? CsrPlan<T>::of(*pass_.a).parts() : 1;
    if (pass_.kind == CARYA_PRODUCT) return of_matrix;
    // All passes of a method must share alike, or its vectors would move between the caches.
    constexpr Index usual_vectors = 6;
    const Index by_bytes =
        pass_.size * (usual_vectors + columns_) * Index{sizeof(T)} / least_part_bytes;
    const Index count = std::max(by_bytes, std::min(of_matrix, pass_.size / block_rows));
    return static_cast<Index>(
        std::bit_floor<std::uint64_t>(std::clamp<Index>(count, 1, most_parts)));
  }

  /// The projection before has left the basis's last rows in the cache.
  [[nodiscard]] bool goes_back() const { return pass_.kind == CARYA_UPDATE && columns_ > 0; }

  [[nodiscard]] Index first_row(Index part) const {
    if (pass_.kind == CARYA_PRODUCT) return CsrPlan<T>::of(*pass_.a).first_row(part);
    return std::min<Index>(round_up<Index>(pass_.size * part / parts_, 64), pass_.size);
  }

  [[nodiscard]] T* vector(int v, Index first) const {
    return static_cast<T*>(pass_.vector[v]) + first;
  }

  void run_part(Index part) const {
    Wide<T>* const sums = room_ + part * stride_;
    T* const by_column = reinterpret_cast<T*>(sums + sums_);
    std::fill_n(sums, sums_, Wide<T>{});
    const Index step = pass_.kind == CARYA_PRODUCT ? spmv_tile_rows
                                                   : (columns_ > 0 ? basis_block_rows : block_rows);
    const Index top = first_row(part);
    const Index end = first_row(part + 1);
    for (Index b = 0, blocks = ceil_div(end - top, step); b < blocks; ++b) {
      const Index first = top + (goes_back() ? blocks - 1 - b : b) * step;
      const Index rows = std::min(step, end - first);
      if (pass_.kind == CARYA_PROJECT) {
        project(first, rows, by_column, sums);
        continue;
      }
      if (pass_.kind == CARYA_PRODUCT)
        CsrPlan<T>::of(*pass_.a).multiply_tile(static_cast<int>(first), vector(0, 0), 0,
                                               vector(1, first));
      for (int s = 0; s < pass_.statements; ++s) update(pass_.statement[s], first, rows, by_column);
      for (int k = 0; k < pass_.sums; ++k)
        sums[k] += inner(rows, vector(pass_.sum[k].a, first), vector(pass_.sum[k].b, first));
    }
  }

  [[nodiscard]] Product<T> with_basis(Index first, Index rows, T* by_column, T* by_row) const {
    return {
        {static_cast<T*>(pass_.basis.data) + first, static_cast<int>(pass_.basis.column_stride)},
        static_cast<int>(rows),
        columns_,
        by_column,
        by_row,
        0,
        1,
        true};
  }

  void project(Index first, Index rows, T* by_column, Wide<T>* sums) const {
    std::fill_n(by_column, columns_, T{});
    simd_.subtract_transposed(with_basis(first, rows, by_column, vector(0, first)));
    for (int k = 0; k < columns_; ++k) sums[k] -= converted<Wide<T>>(by_column[k]);
  }

  void update(const carya_statement& statement, Index first, Index rows, T* by_column) const {
    T* const to = vector(statement.to, first);
    if (statement.kind == CARYA_EXPAND) {
      for (int k = 0; k < columns_; ++k)
        by_column[k] = coefficient<T>(pass_, statement.term[0].number + k);
      return simd_.subtract_product(with_basis(first, rows, by_column, to));
    }
    T factor[CARYA_STATEMENT_TERMS];
    const T* from[CARYA_STATEMENT_TERMS];
    for (int t = 0; t < statement.terms; ++t) {
      factor[t] = coefficient<T>(pass_, statement.term[t].number, statement.term[t].sign);
      from[t] = vector(statement.term[t].vector, first);
    }
    statement.kind == CARYA_COMBINE ? simd_.combine(rows, statement.terms, factor, from, to)
                                    : simd_.multiply_entries(rows, from[0], from[1], to);
  }

  /// In single precision a block is done again in double if it may have left the range.
  [[nodiscard]] Wide<T> inner(Index rows, const T* a, const T* b) const {
    auto sum = converted<Wide<T>>(vector_kernels<T>().dot(rows, a, b, true));
    if (std::is_same_v<T, Wide<T>> ||
        (magnitude(sum) >= Norm<float>::least_sum && magnitude(sum) < HUGE_VAL))
      return sum;
    sum = {};
    for (Index i = 0; i < rows; ++i) sum = add_inner(a[i], b[i], sum);
    return sum;
  }

  void finish() const {
    auto* const all = reinterpret_cast<Number*>(pass_.numbers);
    const Numbers numbers(all, all);
    bool is_finite = true;
    for (int k = 0; k < sums_; ++k) {
      Wide<T> sum{};
      for (Index part = 0; part < parts_; ++part) sum += room_[part * stride_ + k];
      is_finite &= numbers.take_sum(pass_, k, sum);
    }
    numbers.run(pass_.code, pass_.instructions, is_finite);
  }

  const Kernels<T>& simd_ = kernels<T>();
  const carya_pass& pass_;
  int columns_, sums_;
  Index parts_;
  Index stride_;
  Wide<T>* room_;  ///< For each part, its sums and a number for each column of the basis.
};

}  // namespace carya::backend::cpu
