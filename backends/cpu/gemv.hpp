// GEMV. A task makes a run of y from a part of x, in blocks whose vectors stay in the cache. The
// cuts depend on the sizes alone and the parts are added in order, so threads change no bit.
#pragma once

#include <bit>

#include "cpu/operands.hpp"
#include "cpu/team.hpp"

namespace carya::backend::cpu {

template <class S>
class Gemv {
  using T = Computed<S>;

  static constexpr Index block = 32768 / sizeof(T);
  static constexpr Index unit = 16;  // Keeps every kernel's groups and vectors whole.
  static constexpr Index most_tasks = 64;
  static constexpr Index least_task_bytes = Index{96} << 10;  // Repays starting a thread.
  static constexpr Index least_columns = 64;  // Beside these, a partial result costs little.

 public:
  static void run(carya_queue& queue, const carya_gemv& request) {
    const Outputs<S> y(request.product);
    if (*y.alpha == T{} || request.product.x.rows == 0) return scale_outputs(y, request.product.y);
    Gemv(request).multiply(queue);
  }

  static void reserve(carya_queue& queue) { queue.scratch<T>(most_tasks * block); }

 private:
  /// Columns are cut first, which leaves them long.
  explicit Gemv(const carya_gemv& request)
      : request_(request), outputs_(request.product.y.rows), inputs_(request.product.x.rows) {
    const Index by_bytes = outputs_ * inputs_ / (least_task_bytes / Index{sizeof(S)});
    const auto tasks = static_cast<Index>(
        std::bit_floor<std::uint64_t>(std::clamp<Index>(by_bytes, 1, most_tasks)));
    const bool is_transposed = request.is_transposed != 0;
    run_ = even_cut(outputs_, std::max(ceil_div(outputs_, block), is_transposed ? tasks : 1));
    runs_ = ceil_div(outputs_, run_);
    part_ = even_cut(
        inputs_,
        std::max<Index>(std::min(tasks / runs_, static_cast<Index>(std::bit_floor<std::uint64_t>(
                                                    inputs_ / least_columns))),
                        1));
    parts_ = ceil_div(inputs_, part_);
    is_shared_ = tasks > 1;
  }

  static Index even_cut(Index size, Index pieces) { return round_up(ceil_div(size, pieces), unit); }

  void multiply(carya_queue& queue) const {
    T* const partial = parts_ > 1 ? queue.scratch<T>(parts_ * runs_ * run_) : nullptr;
    const auto end_of = [&](Index r) { return std::min(outputs_, (r + 1) * run_); };
    Team(queue, is_shared_).for_each(runs_ * parts_, [&](Index task) {
      const Index r = task / parts_;
      alignas(64) T own[block];
      T* const sums = parts_ > 1 ? partial + task * run_ : own;
      accumulate(r * run_, end_of(r), task % parts_ * part_, sums);
      if (parts_ == 1) finish_product<S>(request_.product, r * run_, end_of(r), 0, sums);
    });
    if (parts_ == 1) return;
    constexpr Index piece = 512;
    const Index pieces = ceil_div(run_, piece);
    Team(queue, parts_ * outputs_ >= 32 * piece).for_each(runs_ * pieces, [&](Index item) {
      const Index r = item / pieces;
      const Index first = r * run_ + item % pieces * piece;
      const Index end = std::min(first + piece, end_of(r));
      T* const sums = partial + r * parts_ * run_ + item % pieces * piece;
      for (Index p = 1; p < parts_; ++p) add_into(sums, sums + p * run_, end - first);
      finish_product<S>(request_.product, first, end, 0, sums);
    });
  }

  /// The sums for the outputs [first, end), over the part of x from `start`.
  void accumulate(Index first, Index end, Index start, T* sums) const {
    constexpr int prefetch_bytes = 1024;
    const Block<const S> a(request_.product.a);
    const Block<const S> x(request_.product.x);
    alignas(64) T staged[block];
    std::fill_n(sums, run_, T{});
    const Index stop = std::min(inputs_, start + part_);
    for (Index k = start; k < stop; k += block) {
      const Index count = std::min(block, stop - k);
      stage(&x(k), x.row_stride, count, round_up(count, unit), staged);
      conjugate_if(request_.product.is_conjugated, staged, count);
      if (request_.is_transposed != 0) {
        vector_kernels<S>().panel({&a(k, first), a.column_stride, count, Region::transposed, false,
                                   0, end - first, staged, nullptr, sums, prefetch_bytes});
      } else {
        vector_kernels<S>().panel({&a(first, k), a.column_stride, end - first, Region::plain, false,
                                   0, count, staged, sums, nullptr, prefetch_bytes});
      }
    }
  }

  const carya_gemv& request_;
  Index outputs_, inputs_;
  Index run_, runs_;
  Index part_, parts_;
  bool is_shared_;
};

}  // namespace carya::backend::cpu
