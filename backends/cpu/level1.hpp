// Level 1. Vectors are cut into parts by their size alone and the parts' results are added in
// order, so threads change no bit.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "cpu/kernels.hpp"
#include "cpu/memory.hpp"
#include "cpu/operands.hpp"
#include "cpu/strided.hpp"
#include "cpu/team.hpp"

namespace carya::backend::cpu {

/// As Strided, for adjacent entries.
template <class S>
struct Adjacent {
  using T = Computed<S>;
  using R = Real<T>;

  Index n;
  S* x;
  S* y;
  const VectorKernels<S>& kernels = vector_kernels<S>();

  void axpy(T alpha) const { kernels.axpy(n, alpha, x, y); }
  void scal(T alpha) const { kernels.scal(n, alpha, y); }
  void copy() const { std::copy_n(x, n, y); }
  void swap() const { kernels.swap(n, x, y); }
  [[nodiscard]] T dot(bool conjugate) const { return kernels.dot(n, x, y, conjugate); }
  [[nodiscard]] R squares(R scale) const { return kernels.squares(n, x, scale); }
  [[nodiscard]] R asum() const { return kernels.asum(n, x); }
  [[nodiscard]] R largest() const { return kernels.largest(n, x); }
  [[nodiscard]] Index find(R most) const { return kernels.find(n, x, most); }
};

template <class S>
class Level1 {
  using T = Computed<S>;
  using R = Real<T>;

 public:
  [[gnu::flatten]] static void map(carya_queue& queue, const carya_map& request) {
    const T alpha = *Coefficient<T>(request.alpha);
    const carya_map_kind kind = request.kind;
    if ((kind == CARYA_AXPY && alpha == T{}) ||
        (kind >= CARYA_COPY && request.x.data == request.y.data))
      return;
    const Level1 vectors(request.x, request.y);
    const auto move = [kind](const auto entries) {
      kind == CARYA_SWAP ? entries.swap() : entries.copy();
    };
    const auto update = [alpha, kind](const auto entries) {
      kind == CARYA_AXPY ? entries.axpy(alpha) : entries.scal(alpha);
    };
    const auto apply = [&](Run run) {
      kind >= CARYA_COPY ? vectors.template on<false>(run, move) : vectors.on(run, update);
    };
    if (vectors.is_short()) return apply({0, vectors.n_});
    vectors.for_parts(queue, [&](Index /*part*/, Run run) { vectors.in_pieces(run, apply); });
  }

  [[gnu::flatten]] static void reduce(carya_queue& queue, const carya_reduction& request) {
    const Level1 vectors(request.x, request.y);
    const auto give = [&](auto result) {
      std::memcpy(request.result.address, &result, sizeof result);
    };
    if (request.kind == CARYA_IAMAX) return give(vectors.iamax(queue));
    if (request.kind == CARYA_ASUM)
      return give(vectors.total<R>(queue, [](const auto& entries, Run) { return entries.asum(); }));
    if (request.kind == CARYA_NRM2) {
      return give(Norm<R>::from([&](R scale) {
        return vectors.total<R>(queue,
                                [&](const auto& entries, Run) { return entries.squares(scale); });
      }));
    }
    give(vectors.total<T>(
        queue, [&](const auto& entries, Run) { return entries.dot(request.kind == CARYA_DOTC); }));
  }

 private:
  static constexpr Index least_part_entries =
      (Index{64} << 10) / sizeof(S);  // Repays starting a thread.
  /// Longer runs would lengthen a sum's chain of roundings.
  static constexpr Index longest_packed_run = (Index{1} << 20) / sizeof(S);
  static constexpr Index longest_strided_run = 8192 / sizeof(S);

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
    // Strided entries bring their neighbours along from memory.
    const Index fetched =
        n_ * std::clamp<Index>(std::max(std::abs(x.row_stride), std::abs(y.row_stride)), 1,
                               line_items<S>);
    if (fetched >= 2 * least_part_entries) {
      const auto count =
          std::bit_floor<std::uint64_t>(std::min(fetched / least_part_entries, most_parts));
      part_ = round_up<Index>(ceil_div(n_, static_cast<Index>(count)), 64);
      parts_ = ceil_div(n_, part_);
    }
  }

  [[nodiscard]] bool is_packed() const { return x_.row_stride == 1 && y_.row_stride == 1; }

  /// Then the call is little more than its kernel, and the processor can overlap it with the next.
  [[nodiscard]] bool is_short() const {
    return parts_ == 1 && (is_packed() || n_ <= longest_strided_run);
  }

  template <class Work>
  [[gnu::noinline]] void for_parts(const carya_queue& queue, const Work& work) const {
    Team(queue, parts_ > 1).for_runs(parts_, [&](Index p) {
      work(p, Run{p * part_, std::min(n_, (p + 1) * part_)});
    });
  }

  template <class Work>
  void in_pieces(Run run, const Work& work) const {
    const Index step = is_packed() ? longest_packed_run : longest_strided_run;
    for (Index i = run.first; i < run.end; i += step) work(Run{i, std::min(run.end, i + step)});
  }

  /// Returns work(entries) for a short run. Work without a result is one that writes.
  template <bool Computes = true, class Work>
  [[nodiscard]] auto on(Run run, const Work& work) const {
    Strided<S> apart{run.end - run.first, x_, y_};
    apart.x.data += run.first * x_.row_stride;
    apart.y.data += run.first * y_.row_stride;
    if (is_packed()) return work(Adjacent<S>{apart.n, apart.x.data, apart.y.data});
    if constexpr (is_solvers_type<S> || !Computes) {
      return work(apart);
    } else {
      return on_copies(apart, work);
    }
  }

  /// For the types whose arithmetic is slow without SIMD.
  template <class Work>
  [[gnu::noinline]] static auto on_copies(const Strided<S>& apart, const Work& work) {
    const auto [n, from_x, from_y] = apart;
    const bool is_one = from_x.data == from_y.data && from_x.row_stride == from_y.row_stride;
    alignas(64) S x[longest_strided_run];
    alignas(64) S y[longest_strided_run];
    const Adjacent<S> copies{n, x, is_one ? x : y};
    stage(from_x.data, from_x.row_stride, n, n, x);
    if (!is_one) stage(from_y.data, from_y.row_stride, n, n, y);
    if constexpr (std::is_void_v<decltype(work(copies))>) {
      work(copies);
      for (Index i = 0; i < n; ++i) from_y(i) = copies.y[i];
    } else {
      return work(copies);
    }
  }

  /// The sum of work(entries, run) over short runs.
  template <class Total, class Work>
  [[nodiscard]] Total total(const carya_queue& queue, const Work& work) const {
    const auto of = [&](Run run) {
      return on(run, [&](const auto& entries) { return work(entries, run); });
    };
    if (is_short()) return of({0, n_});
    std::array<Total, most_parts> by_part;
    for_parts(queue, [&](Index p, const Run& run) {
      Total sum{};
      in_pieces(run, [&](Run piece) { sum += of(piece); });
      by_part[p] = sum;
    });
    for (Index p = 1; p < parts_; ++p) by_part[0] += by_part[p];
    return by_part[0];
  }

  [[nodiscard]] Index iamax(const carya_queue& queue) const {
    if (n_ == 0) return -1;
    const auto [most, run] = total<Peak>(
        queue, [](const auto& entries, Run own) { return Peak{entries.largest(), own}; });
    return run.first + on(run, [&](const auto& entries) { return entries.find(most); });
  }

  Block<S> x_, y_;
  Index n_;
  Index part_ = n_;
  Index parts_ = 1;
};

}  // namespace carya::backend::cpu
