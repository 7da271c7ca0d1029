// SYMV and HEMV. The triangle is cut into panels of equal area, each with a partial result of its
// own. The cuts depend on n alone and the results are added in order, so threads change no bit.

#include <algorithm>
#include <bit>

#include "common/boundary.hpp"
#include "cpu/groups.hpp"
#include "cpu/kernels.hpp"
#include "cpu/team.hpp"

namespace carya::backend::cpu {
namespace {

// Each panel costs a partial result. The first few may be narrow, because threads gain most there.
constexpr Index few_panels = 16;
constexpr Index most_panels = 64;
constexpr Index narrow_panel_columns = 96;
constexpr Index wide_panel_columns = 256;
constexpr Index least_panel_bytes = Index{96} << 10;  // Repays starting a thread.
constexpr Index cut_columns = 16;  // Keeps every kernel's groups and vectors whole.

template <class T>
class Symv {
 public:
  Symv(carya_queue& queue, const carya_symv& request)
      : request_(request),
        n_(request.a.rows),
        padded_(round_up(n_, cut_columns)),
        is_lower_(request.triangle == CARYA_LOWER),
        panels_(count_panels(n_)),
        x_(queue.scratch<T>((panels_ + 2) * padded_)),
        sums_(x_ + padded_) {}

  void run(const carya_queue& queue) const {
    const Block<const T> x(request_.x);
    for (Index i = 0; i < n_; ++i) x_[i] = x(i);
    std::fill(x_ + n_, x_ + padded_, T{});
    Team(queue, panels_ > 1).for_each(panels_, [&](Index p) { multiply(p); });
    constexpr Index run = 1024;
    Team(queue, panels_ >= few_panels).for_each(ceil_div(n_, run), [&](Index item) {
      finish(item * run, std::min(n_, (item + 1) * run));
    });
  }

 private:
  static Index count_panels(Index n) {
    const Index by_bytes = n * n * Index{sizeof(T)} / 2 / least_panel_bytes;
    const Index by_columns =
        std::max(std::min(n / narrow_panel_columns, few_panels), n / wide_panel_columns);
    const Index count = std::clamp<Index>(std::min(by_bytes, by_columns), 1, most_panels);
    return static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(count)));
  }

  /// The first column of a panel.
  [[nodiscard]] Index cut(Index p) const {
    if (p == 0 || p == panels_) return p == 0 ? 0 : n_;
    const double area = static_cast<double>(p) / static_cast<double>(panels_);
    const double share = is_lower_ ? 1 - std::sqrt(1 - area) : std::sqrt(area);
    return std::lround(share * static_cast<double>(n_) / cut_columns) * cut_columns;
  }

  /// The rows that a panel touches.
  [[nodiscard]] std::pair<Index, Index> rows_of(Index p) const {
    return is_lower_ ? std::pair(cut(p), padded_)
                     : std::pair(Index{0}, round_up(cut(p + 1), cut_columns));
  }

  [[nodiscard]] T* partial(Index p) const { return sums_ + (p + 1) * padded_; }

  void multiply(Index p) const {
    const auto [first, end] = rows_of(p);
    std::fill(partial(p) + first, partial(p) + end, T{});
    kernels<T>().symv({static_cast<const T*>(request_.a.data), request_.a.column_stride, n_,
                       is_lower_, request_.symmetry == CARYA_HERMITIAN, cut(p), cut(p + 1), x_,
                       partial(p), sums_});
  }

  void finish(Index first, Index end) const {
    for (Index p = 0; p < panels_; ++p) {
      const auto [top, bottom] = rows_of(p);
      const T* const terms = partial(p);
      for (Index i = std::max(first, top); i < std::min(end, bottom); ++i) sums_[i] += terms[i];
    }
    const T alpha = host_scalar<T>(request_.alpha);
    const T beta = host_scalar<T>(request_.beta);
    const Block<T> y(request_.y);
    for (Index i = first; i < end; ++i) scale_into(y(i), alpha, sums_[i], beta);
  }

  const carya_symv& request_;
  Index n_;
  Index padded_;
  bool is_lower_;
  Index panels_;
  T* x_;
  T* sums_;
};

}  // namespace

void symv(carya_queue* queue, const carya_symv* request) {
  with_scalar(request->type, [&]<class T>() {
    if (!(host_scalar<T>(request->alpha) == T{})) return Symv<T>(*queue, *request).run(*queue);
    const Block<T> y(request->y);
    const T beta = host_scalar<T>(request->beta);
    for (Index i = 0; i < request->y.rows; ++i) scale_into(y(i), T{}, T{}, beta);
  });
}

}  // namespace carya::backend::cpu
