// The product of a carya_staircase. Its columns are cut into parts of equal area, whose row sums
// are added in order, so threads change no bit. SYMV's kernel takes a few columns at a time.
#pragma once

#include "cpu/operands.hpp"
#include "cpu/team.hpp"

namespace carya::backend::cpu {

template <class T>
class Staircase {
  static constexpr int group = 8;
  static constexpr int most_parts = 32;
  static constexpr Index least_part_bytes = Index{1} << 20;

 public:
  static void run(carya_queue& queue, const carya_staircase& request) {
    Staircase(request).multiply(queue);
  }

 private:
  explicit Staircase(const carya_staircase& request)
      : stairs_(request), x_(static_cast<const T*>(request.x)), y_(static_cast<T*>(request.y)) {
    Index area = 0;
    for (int j = 0; j < stairs_.columns; ++j) area += stairs_.length(j);
    const Index wanted = std::clamp<Index>(
        std::min<Index>(area * sizeof(T) / least_part_bytes, stairs_.columns / 64), 1, most_parts);
    Index passed = 0;
    for (int j = 0; j < stairs_.columns; passed += stairs_.length(j++)) {
      if (j % group == 0 && parts_ < wanted && passed * wanted >= area * parts_)
        cut_.at(parts_++) = j;
    }
    cut_.at(parts_) = stairs_.columns;
  }

  void multiply(carya_queue& queue) const {
    const Index rows = stairs_.rows;
    const auto padded = round_up<Index>(rows, 16);
    T* const x = queue.scratch<T>((parts_ + 1) * padded);
    stage(x_, 1, rows, padded, x);
    std::fill_n(y_, rows + stairs_.columns, T{});
    Team(queue, parts_ > 1).for_each(parts_, [&](Index part) {
      T* const sums = x + (part + 1) * padded;
      std::fill_n(sums, padded, T{});
      for (int j = cut_.at(part); j < cut_.at(part + 1); j += group)
        take(j, std::min(j + group, stairs_.columns), x, sums);
    });
    for (Index part = 0; part < parts_; ++part) add_into(y_, x + (part + 1) * padded, rows);
  }

  void take(int first, int end, const T* x, T* row_sums) const {
    constexpr int prefetch_bytes = 1536;
    const T* const factors = x_ + stairs_.rows;
    T* const column_sums = y_ + stairs_.rows;
    // Where the diagonal drops a row in each column, the kernel follows it.
    const bool is_lower = stairs_.is_lower;
    const auto border = [&](int j) { return is_lower ? stairs_.not_below(j) : stairs_.above(j); };
    int slope = 1;
    for (int j = first + 1; j < end; ++j) slope &= border(j) == border(j - 1) + 1 ? 1 : 0;
    const Rows taken = stairs_.common(first, slope == 1 ? first + 1 : end);
    vector_kernels<T>().panel({.a = stairs_.a.data,
                               .leading = stairs_.a.column_stride,
                               .rows = taken.end,
                               .region = Region::both,
                               .conjugates = stairs_.is_hermitian,
                               .first = first,
                               .end = end,
                               .x = x,
                               .axpy = row_sums,
                               .dot = column_sums,
                               .prefetch_bytes = prefetch_bytes,
                               .factors = factors,
                               .top = taken.first,
                               .top_slope = is_lower ? slope : 0,
                               .bottom_slope = is_lower ? 0 : slope});
    for (int j = first; j < end; ++j) {
      const Rows stored = stairs_.stored(j);
      const int reached = (is_lower ? taken.first : taken.end) + slope * (j - first);
      for (int i = is_lower ? stored.first : reached; i < (is_lower ? reached : stored.end); ++i)
        stairs_.take(i, j, stairs_.a(i, j), x[i], factors[j], row_sums[i], column_sums[j]);
    }
  }

  using Rows = typename Stairs<T>::Rows;

  Stairs<T> stairs_;
  const T* x_;
  T* y_;
  int parts_ = 0;
  std::array<int, most_parts + 1> cut_{};
};

}  // namespace carya::backend::cpu
