// Level 1. Vectors are cut into parts by their size alone and the parts' results are added in
// order, so threads change no bit. Strided entries pass through a small packed copy.
#pragma once

#include <array>
#include <bit>

#include "cpu/operands.hpp"
#include "cpu/team.hpp"

namespace carya::backend::cpu {

template <class S>
class Level1 {
  using T = Computed<S>;
  using R = Real<T>;

 public:
  [[gnu::flatten]] static void map(carya_queue& queue, const carya_map& request) {
    const VectorKernels<S>& kernels = vector_kernels<S>();
    const T alpha = *Coefficient<T>(request.alpha);
    const carya_map_kind kind = request.kind;
    if ((kind == CARYA_AXPY && alpha == T{}) ||
        (kind >= CARYA_COPY && request.x.data == request.y.data))
      return;
    const Level1 vectors(request.x, request.y);
    const auto update = [&](Index /*first*/, Index n, S* x, S* y) {
      if (kind == CARYA_AXPY) return kernels.axpy(n, alpha, x, y);
      if (kind == CARYA_SCAL) return kernels.scal(n, alpha, y);
      kind == CARYA_SWAP ? kernels.swap(n, x, y) : void(std::copy_n(x, n, y));
    };
    if (vectors.is_short()) return update(0, vectors.n_, vectors.x_.data, vectors.y_.data);
    vectors.for_parts(queue, [&](Index /*part*/, const Run& run) {
      kind >= CARYA_COPY && !vectors.is_packed() ? vectors.move_strided(run, kind == CARYA_SWAP)
                                                 : vectors.for_packed(run, update, true);
    });
  }

  [[gnu::flatten]] static void reduce(carya_queue& queue, const carya_reduction& request) {
    const VectorKernels<S>& kernels = vector_kernels<S>();
    const Level1 vectors(request.x, request.y);
    const auto give = [&](auto result) {
      std::memcpy(request.result.address, &result, sizeof result);
    };
    if (request.kind == CARYA_IAMAX) return give(vectors.iamax(queue));
    if (request.kind == CARYA_ASUM)
      return give(
          vectors.total<R>(queue, [&](Index, Index n, S* x, S*) { return kernels.asum(n, x); }));
    if (request.kind == CARYA_NRM2) {
      return give(Norm<R>::from([&](R scale) {
        return vectors.total<R>(
            queue, [&](Index, Index n, S* x, S*) { return kernels.squares(n, x, scale); });
      }));
    }
    give(vectors.total<T>(queue, [&](Index, Index n, S* x, S* y) {
      return kernels.dot(n, x, y, request.kind == CARYA_DOTC);
    }));
  }

 private:
  static constexpr Index least_part_entries =
      (Index{64} << 10) / sizeof(S);  // Repays starting a thread.
  /// Longer runs would lengthen a sum's chain of roundings.
  static constexpr Index longest_run = (Index{1} << 20) / sizeof(S);
  static constexpr Index copied_run = 4096 / sizeof(S);

  struct Run {
    Index first, end;
  };

  /// The greatest ranking, and the first run that has it.
  struct Peak {
    R most;
    Run run;

    void operator+=(const Peak& later) {
      if (run.end == 0 || later.most > most) *this = later;
    }
  };

  Level1(const carya_block& x, const carya_block& y) : x_(x), y_(y), n_(x.rows) {
    if (n_ >= 2 * least_part_entries) {
      const auto count =
          std::bit_floor<std::uint64_t>(std::min(n_ / least_part_entries, most_parts));
      part_ = round_up<Index>(ceil_div(n_, static_cast<Index>(count)), 64);
      parts_ = ceil_div(n_, part_);
    }
  }

  [[nodiscard]] bool is_packed() const { return x_.row_stride == 1 && y_.row_stride == 1; }

  /// Then the call is little more than its kernel, and the processor can overlap it with the next.
  [[nodiscard]] bool is_short() const { return parts_ == 1 && is_packed(); }

  template <class Work>
  [[gnu::noinline]] void for_parts(const carya_queue& queue, const Work& work) const {
    Team(queue, parts_ > 1).for_runs(parts_, [&](Index p) {
      work(p, Run{p * part_, std::min(n_, (p + 1) * part_)});
    });
  }

  /// Calls work(first, count, x, y) on packed pieces of the run.
  template <class Work>
  [[gnu::noinline]] void for_packed(Run run, const Work& work, bool writes_y = false) const {
    if (is_packed()) {
      for (Index i = run.first; i < run.end; i += longest_run)
        work(i, std::min(longest_run, run.end - i), &x_(i), &y_(i));
      return;
    }
    alignas(64) S x[copied_run];
    alignas(64) S other[copied_run];
    S* const y = x_.data == y_.data && x_.row_stride == y_.row_stride ? x : other;
    for (Index i = run.first; i < run.end; i += copied_run) {
      const Index count = std::min(copied_run, run.end - i);
      stage(&x_(i), x_.row_stride, count, count, x);
      if (y != x) stage(&y_(i), y_.row_stride, count, count, y);
      work(i, count, x, y);
      for (Index k = 0; k < count && writes_y; ++k) y_(i + k) = y[k];
    }
  }

  void move_strided(Run run, bool swaps) const {
    for (Index i = run.first; i < run.end; ++i)
      swaps ? exchange(x_(i), y_(i)) : void(y_(i) = x_(i));
  }

  template <class Total, class Work>
  [[nodiscard]] Total total(const carya_queue& queue, const Work& work) const {
    if (is_short()) return work(0, n_, x_.data, y_.data);
    std::array<Total, most_parts> by_part;
    for_parts(queue, [&](Index p, const Run& run) {
      Total sum{};
      for_packed(run, [&](Index first, Index n, S* x, S* y) { sum += work(first, n, x, y); });
      by_part[p] = sum;
    });
    for (Index p = 1; p < parts_; ++p) by_part[0] += by_part[p];
    return by_part[0];
  }

  [[nodiscard]] Index iamax(const carya_queue& queue) const {
    const VectorKernels<S>& kernels = vector_kernels<S>();
    if (is_short() && n_ > 0) return kernels.find(n_, x_.data, kernels.largest(n_, x_.data));
    const Peak peak = total<Peak>(queue, [&](Index first, Index n, S* x, S*) {
      return Peak{kernels.largest(n, x), {first, first + n}};
    });
    Index position = -1;
    for_packed(peak.run, [&](Index first, Index n, S* x, S*) {
      position = first + kernels.find(n, x, peak.most);
    });
    return position;
  }

  Block<S> x_, y_;
  Index n_;
  Index part_ = n_;
  Index parts_ = 1;
};

}  // namespace carya::backend::cpu
