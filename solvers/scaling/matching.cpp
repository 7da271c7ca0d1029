#include "scaling/matching.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <random>

namespace carya::detail {
namespace {

/// Sizes are logarithms, in whole steps of which this many make a factor of 2. Finer steps would be
/// lost in rounding the scales, and the many ties keep the searches short.
constexpr int steps_per_bit = 4;
/// The size of an entry that is zero, or not finite.
constexpr Int no_size = std::numeric_limits<Int>::min() / 2;

/// The bits of a positive double are its logarithm, to within a tenth.
Int size_of(double modulus) {
  if (!(modulus > 0 && modulus < HUGE_VAL)) return no_size;
  const int lift = modulus < std::numeric_limits<double>::min() ? 64 : 0;
  const auto bits = std::bit_cast<std::uint64_t>(lift > 0 ? modulus * 0x1p64 : modulus);
  constexpr std::uint64_t step = (std::uint64_t{1} << 52U) / steps_per_bit;
  constexpr int bias = 1023;
  return static_cast<Int>((bits + step / 2) / step) - (bias + lift) * steps_per_bit;
}

/// Scale factors, as sizes.
struct Exponents {
  Array<Index> row;
  Array<Index> column;
};

/// The sizes of a matrix's entries, and a scaling of them.
struct Scaled {
  /// The greatest of each row and column, or 0 where it has none.
  void find_maxima(Exponents& most, bool of_columns) const {
    most.column.assign(of_columns ? pattern.rows : 0, no_size);
    most.row.resize(pattern.rows);
    const auto scan = [&](const auto& raise) {
      const auto scan_row = [&](Int i) {
        Index in_row = no_size;
        const Index own = scale.row[i];
        for (Int e = pattern.row_start[i], end = pattern.row_start[i + 1]; e < end; ++e) {
          const Int j = pattern.column[e];
          const Index scaled = size[e] + own + scale.column[j];
          in_row = std::max(in_row, scaled);
          raise(j, scaled);
        }
        most.row[i] = or_zero(in_row);
      };
      for_each_index(pattern.rows, scan_row, step);
    };
    if (!of_columns) {
      scan([](Int /*j*/, Index /*scaled*/) {});
    } else if (step >= pattern.rows) {
      scan([&](Int j, Index scaled) { most.column[j] = std::max(most.column[j], scaled); });
    } else {
      scan([&](Int j, Index scaled) {
        const std::atomic_ref to(most.column[j]);
        for (Index old = to; old < scaled && !to.compare_exchange_weak(old, scaled);) {
        }
      });
    }
    for_each_index(
        std::ssize(most.column), [&](Index j) { most.column[j] = or_zero(most.column[j]); },
        8 * light_step);
  }

  static Index or_zero(Index greatest) { return greatest < no_size / 2 ? 0 : greatest; }

  [[nodiscard]] Index at(Int i, Int e) const {
    return size[e] + scale.row[i] + scale.column[pattern.column[e]];
  }

  const Pattern& pattern;
  Array<Int> size;
  Exponents scale{filled<Index>(pattern.rows, 0), filled<Index>(pattern.rows, 0)};
  Index step = pattern.row_start.back() < 64 * light_step ? pattern.rows : rows_per_run(pattern);
};

template <int Divisor>
void subtract(Array<Index>& exponents, const Array<Index>& maxima) {
  for_each_index(
      std::ssize(maxima), [&](Index i) { exponents[i] -= maxima[i] / Divisor; }, 8 * light_step);
}

/// Ruiz's iteration, until the largest entry of each row and column is close to 1.
void equilibrate(Scaled& a, bool symmetric) {
  constexpr int most_rounds = 16;
  Exponents most;
  const Array<Index>& in_columns = symmetric ? most.row : most.column;
  const auto is_close = [&](Int i) {
    return std::max(std::abs(most.row[i]), std::abs(in_columns[i])) <= steps_per_bit / 2;
  };
  for (int round = 0; round < most_rounds; ++round) {
    a.find_maxima(most, !symmetric);
    if (for_all(a.pattern.rows, is_close, 8 * light_step)) break;
    subtract<2>(a.scale.row, most.row);
    subtract<2>(a.scale.column, in_columns);
  }
}

/// The assignment problem by shortest augmenting paths. The dual variables are the exponents: an
/// entry's cost is how far it is below 1 once scaled, never negative, and 0 where it is matched.
class Assignment {
 public:
  explicit Assignment(Scaled& a) : a_(a), pattern_(a.pattern) {
    Exponents most;
    a.find_maxima(most, false);
    subtract<1>(a.scale.row, most.row);
    a.find_maxima(most, true);
    subtract<1>(a.scale.column, most.column);
    column_of = tabulate(
        pattern_.rows,
        [&](Int i) {
          const Int e = pattern_.find(i, i);
          return e >= 0 && a.at(i, e) == 0 ? i : -1;
        },
        a.step);
    Array<Int> rest = indices_where(pattern_.rows, [&](Int i) { return column_of[i] < 0; });
    if (rest.empty()) return;
    columns_ = tabulate(pattern_.rows, [&](Int j) { return Column{unreached, column_of[j], -1}; });
    for (const Int i : rest) take_free_column(i);
    // Along a chain each search walks back over all that those before it have joined, which takes
    // quadratic time. In a random order the pieces stay short.
    constexpr Index patience = 8;
    Index left = patience * pattern_.row_start.back();
    std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): results must repeat.
    for (std::size_t k = 0; k < rest.size(); ++k) {
      stop_if_cancelled();
      if (left < 0) std::swap(rest[k], rest[k + random() % (rest.size() - k)]);
      if (column_of[rest[k]] >= 0) continue;
      augment(rest[k]);
      left -= std::ssize(reached_);
    }
  }

  Permutation column_of;

 private:
  static constexpr Index unreached = std::numeric_limits<Index>::max();
  /// What a failed search reached leads to no free column, ever.
  static constexpr Index dead_end = -1;

  struct Column {
    Index distance;
    Int row;
    Int reached_from;
  };

  void take_free_column(Int i) {
    for (Int e = pattern_.row_start[i]; e < pattern_.row_start[i + 1] && column_of[i] < 0; ++e) {
      const Int j = pattern_.column[e];
      if (columns_[j].row >= 0 || a_.at(i, e) < 0) continue;
      column_of[i] = j;
      columns_[j].row = i;
    }
  }

  /// Dijkstra's search from a row to the nearest free column, which it returns, or -1. Among equal
  /// distances it goes breadth first, so that ties lead to short paths.
  Int search(Int root) {
    reached_.clear();
    settled_.clear();
    frontier_.clear();
    Int free = -1;
    Index nearest = unreached;
    Index here = 0;
    std::size_t head = 0;
    for (Int i = root; here < nearest; i = columns_[settled_[head++]].row) {
      for (Int e = pattern_.row_start[i]; e < pattern_.row_start[i + 1]; ++e) {
        const Int j = pattern_.column[e];
        const Index distance = here - a_.at(i, e);
        Column& column = columns_[j];
        if (distance >= std::min(column.distance, nearest) || a_.size[e] == no_size) continue;
        if (column.distance == unreached) reached_.push_back(j);
        column.distance = distance;
        column.reached_from = i;
        if (column.row < 0) {
          std::tie(free, nearest) = std::pair(j, distance);
        } else if (distance == here) {
          settled_.push_back(j);
        } else {
          frontier_.emplace_back(distance, j);
          std::ranges::push_heap(frontier_, std::greater());
        }
      }
      while (head == settled_.size()) {
        if (frontier_.empty() || frontier_.front().first >= nearest) return free;
        std::ranges::pop_heap(frontier_, std::greater());
        const auto [distance, j] = frontier_.back();
        frontier_.pop_back();
        if (distance > columns_[j].distance) continue;
        here = distance;
        settled_.push_back(j);
      }
    }
    return free;
  }

  void augment(Int root) {
    const Int free = search(root);
    const Index length = free < 0 ? 0 : columns_[free].distance;
    a_.scale.row[root] += length;
    for (const Int j : reached_) {
      const Index nearer =
          length - std::exchange(columns_[j].distance, free < 0 ? dead_end : unreached);
      if (nearer <= 0) continue;
      a_.scale.column[j] -= nearer;
      a_.scale.row[columns_[j].row] += nearer;
    }
    for (Int j = free; j >= 0;) {
      const Int i = columns_[j].row = columns_[j].reached_from;
      std::swap(j, column_of[i]);
    }
  }

  Scaled& a_;
  const Pattern& pattern_;
  Array<Column> columns_;
  std::vector<Int> reached_;
  std::vector<Int> settled_;
  std::vector<std::pair<Index, Int>> frontier_;
};

/// Gives the rows without a column those that are left, their own where they can.
void complete(Permutation& column_of) {
  std::vector<bool> is_taken(column_of.size());
  for (const Int j : column_of) {
    if (j >= 0) is_taken[j] = true;
  }
  for (Int i = 0; i < std::ssize(column_of); ++i) {
    if (column_of[i] >= 0 || is_taken[i]) continue;
    column_of[i] = i;
    is_taken[i] = true;
  }
  Int next = 0;
  for (Int& j : column_of) {
    if (j >= 0) continue;
    while (is_taken[next]) ++next;
    j = next++;
  }
}

/// Along a chain of unequal entries a matching's scale factors grow without bound, and the scaled
/// vectors would leave the range even of double precision.
bool is_within_reach(const Exponents& scale, const Exponents& start) {
  constexpr Index most_change = 300 * steps_per_bit;
  return for_all(
      std::ssize(scale.row),
      [&](Index i) {
        return std::max(std::abs(scale.row[i] - start.row[i]),
                        std::abs(scale.column[i] - start.column[i])) <= most_change;
      },
      8 * light_step);
}

/// The power of 2 that is nearest to the geometric mean of two scale factors.
double power_between(Index a, Index b) {
  constexpr Index most = 1000;
  const Index bits =
      std::clamp((a + b + steps_per_bit) >> std::bit_width(unsigned{steps_per_bit}), -most, most);
  return std::bit_cast<double>(std::bit_cast<Index>(1.0) + bits * (Index{1} << 52));
}

}  // namespace

Matching match(const Pattern& pattern, std::span<const double> moduli, bool symmetric) {
  const Int n = pattern.rows;
  Scaled a{pattern, tabulate(std::ssize(moduli), [&](Index e) { return size_of(moduli[e]); })};
  equilibrate(a, symmetric);
  const Exponents equilibrated = a.scale;
  Matching matching{Assignment(a).column_of, {std::vector<double>(n), std::vector<double>(n)}};
  const auto unmatched = std::ranges::find(matching.column_of, -1);
  if (unmatched != matching.column_of.end()) {
    matching.unmatched_row = static_cast<Int>(unmatched - matching.column_of.begin());
    complete(matching.column_of);
  }
  const Exponents& scale =
      matching.unmatched_row < 0 && is_within_reach(a.scale, equilibrated) ? a.scale : equilibrated;
  for_each_index(
      n,
      [&](Int i) {
        matching.scaling.row[i] =
            power_between(scale.row[i], symmetric ? scale.column[i] : scale.row[i]);
        matching.scaling.column[i] =
            power_between(scale.column[i], symmetric ? scale.row[i] : scale.column[i]);
      },
      8 * light_step);
  return matching;
}

}  // namespace carya::detail
