// SYMV and HEMV. The triangle is cut into panels of equal area, each with a partial result of its
// own. The cuts depend on n and the shape alone and the results are added in order, so threads
// change no bit.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "cpu/operands.hpp"
#include "cpu/team.hpp"

namespace carya::backend::cpu {

/// What tuning can choose.
struct SymvShape {
  static constexpr std::array distances{1536, 768, 256, 3072};
  static constexpr std::array panel_quarters{4, 1, 8};
  static constexpr int count = 2 * distances.size() * panel_quarters.size();
  static constexpr int nearsighted = 5;  ///< As number 1, with the shortest distance.

  /// Number 1 is the default.
  explicit SymvShape(int number) {
    const int k = number >= 1 && number <= count ? number - 1 : 0;
    is_narrow = k % 2 == 1;
    prefetch_bytes = distances.at(k / 2 % distances.size());
    quarters = panel_quarters.at(k / 2 / distances.size());
  }

  bool is_narrow;
  int prefetch_bytes;
  int quarters;  ///< Of the usual number of panels.
};

inline carya_shape symv_shape(int number) {
  carya_shape described{.name = "", .least = 1, .most = INT_MAX};
  if (number > SymvShape::count) return described;
  const SymvShape shape(number);
  std::snprintf(described.name, sizeof described.name, "%s-ahead%d-panels%d%%",
                shape.is_narrow ? "narrow" : "wide", shape.prefetch_bytes, 25 * shape.quarters);
  return described;
}

template <class S>
class Symv {
  using T = Computed<S>;

  // Each panel costs a partial result. The first few may be narrow, because threads gain most
  // there.
  static constexpr Index few_panels = 16;
  static constexpr Index most_panels = 64;
  static constexpr Index narrow_panel_columns = 96;
  static constexpr Index wide_panel_columns = 256;
  static constexpr Index least_panel_bytes = Index{96} << 10;  // Repays starting a thread.
  static constexpr Index cut_columns = 16;  // Keeps every kernel's groups and vectors whole.

 public:
  static void run(carya_queue& queue, const carya_symv& request) {
    const Outputs<S> y(request.product);
    *y.alpha == T{} ? scale_outputs(y, request.product.y) : Symv(queue, request).multiply(queue);
  }

  static void reserve(carya_queue& queue, Index n, int vectors) {
    const Index panels = count_panels(n, std::ranges::max(SymvShape::panel_quarters));
    queue.scratch<T>((panels + 2) * round_up(n, cut_columns) * vectors);
  }

 private:
  Symv(carya_queue& queue, const carya_symv& request)
      : request_(request),
        shape_(request.shape > 0 && request.product.x.columns == 1
                   ? request.shape
                   : default_shape(request.product.a)),
        n_(request.product.a.rows),
        vectors_(static_cast<int>(request.product.x.columns)),
        padded_(round_up(n_, cut_columns)),
        is_lower_(request.triangle == CARYA_LOWER),
        panels_(count_panels(n_, shape_.quarters)),
        x_(queue.scratch<T>((panels_ + 2) * padded_ * vectors_)),
        sums_(x_ + padded_ * vectors_) {}

  void multiply(const carya_queue& queue) const {
    const Block<const S> x(request_.product.x);
    for (int k = 0; k < vectors_; ++k) stage(&x(0, k), x.row_stride, n_, padded_, x_ + k * padded_);
    conjugate_if(request_.product.is_conjugated, x_, vectors_ * padded_);
    const Team team(queue, panels_ > 1);
    const auto work = [&](Index p) { multiply_panel(p); };
    // A small matrix may be in the caches of the threads that had its panels last time.
    panels_ <= few_panels ? team.for_runs(panels_, work) : team.for_each(panels_, work);
    constexpr Index run = 1024;
    Team(queue, panels_ >= few_panels).for_each(ceil_div(n_, run), [&](Index item) {
      for (int k = 0; k < vectors_; ++k) finish(item * run, std::min(n_, (item + 1) * run), k);
    });
  }

  /// Columns that are whole pages apart compete for the same places in the caches, so those of a
  /// small matrix are not asked for far ahead.
  static int default_shape(const carya_block& a) {
    constexpr Index page = 4096 / sizeof(S);
    return a.column_stride % page == 0 && a.column_stride > a.rows && a.rows <= 1024
               ? SymvShape::nearsighted
               : 1;
  }

  static Index count_panels(Index n, int quarters) {
    const Index by_bytes = n * n / 2 / (least_panel_bytes / Index{sizeof(S)});
    const Index by_columns =
        std::max(std::min(n / narrow_panel_columns, few_panels), n / wide_panel_columns);
    const Index count = std::clamp<Index>(std::min(by_bytes, by_columns), 1, most_panels);
    return std::max<Index>(
        static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(count))) * quarters / 4, 1);
  }

  /// The first column of a panel.
  [[nodiscard]] Index cut(Index p) const {
    if (p == 0 || p == panels_) return p == 0 ? 0 : n_;
    const double area = static_cast<double>(p) / static_cast<double>(panels_);
    const double share = is_lower_ ? 1 - std::sqrt(1 - area) : std::sqrt(area);
    return std::min(std::lround(share * static_cast<double>(n_) / cut_columns) * cut_columns,
                    n_ / cut_columns * cut_columns);
  }

  /// The rows that a panel touches.
  [[nodiscard]] std::pair<Index, Index> rows_of(Index p) const {
    return is_lower_ ? std::pair(cut(p), padded_)
                     : std::pair(Index{0}, round_up(cut(p + 1), cut_columns));
  }

  [[nodiscard]] T* partial(Index p, int k) const {
    return sums_ + ((p + 1) * vectors_ + k) * padded_;
  }

  void multiply_panel(Index p) const {
    const auto [first, end] = rows_of(p);
    for (int k = 0; k < vectors_; ++k) std::fill(partial(p, k) + first, partial(p, k) + end, T{});
    vector_kernels<S>().panel(
        {static_cast<const S*>(request_.product.a.data), request_.product.a.column_stride, n_,
         is_lower_ ? Region::lower : Region::upper, request_.symmetry == CARYA_HERMITIAN, cut(p),
         cut(p + 1), x_, partial(p, 0), sums_, shape_.prefetch_bytes, shape_.is_narrow, vectors_,
         padded_});
  }

  void finish(Index first, Index end, int k) const {
    T* const sums = sums_ + k * padded_;
    for (Index p = 0; p < panels_; ++p) {
      const auto [top, bottom] = rows_of(p);
      const Index start = std::max(first, top);
      add_into(sums + start, partial(p, k) + start, std::min(end, bottom) - start);
    }
    finish_product<S>(request_.product, first, end, k, sums + first);
  }

  const carya_symv& request_;
  SymvShape shape_;
  Index n_;
  int vectors_;
  Index padded_;
  bool is_lower_;
  Index panels_;
  T* x_;
  T* sums_;
};

}  // namespace carya::backend::cpu
