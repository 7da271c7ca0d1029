#include "scaling/matching.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <queue>
#include <tuple>

namespace carya::detail {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Scale factors as their logarithms to base 2.
struct Exponents {
  std::vector<double> row;
  std::vector<double> column;
};

/// Ruiz's iteration, until the largest entry of each row and column is close to 1.
Exponents equilibrate(const Pattern& pattern, std::span<const double> size) {
  constexpr int most_rounds = 16;
  constexpr double close = 0.25;
  const Int n = pattern.rows;
  Exponents scale{std::vector<double>(n), std::vector<double>(n)};
  double change = infinity;
  for (int round = 0; round < most_rounds && change > close; ++round) {
    Exponents most{std::vector(n, -infinity), std::vector(n, -infinity)};
    for (Int i = 0, e = 0; i < n; ++i) {
      for (const Int j : pattern.row(i)) {
        const double scaled = size[e++] + scale.row[i] + scale.column[j];
        most.row[i] = std::max(most.row[i], scaled);
        most.column[j] = std::max(most.column[j], scaled);
      }
    }
    change = 0;
    const auto shrink = [&](double& exponent, double largest) {
      if (largest == -infinity) return;
      exponent -= largest / 2;
      change = std::max(change, std::abs(largest));
    };
    for (Int i = 0; i < n; ++i) {
      shrink(scale.row[i], most.row[i]);
      shrink(scale.column[i], most.column[i]);
    }
  }
  return scale;
}

/// The assignment problem by shortest augmenting paths. The dual variables are the exponents: an
/// entry's cost is how far it is below 1 once scaled, never negative, and 0 where it is matched.
class Assignment {
 public:
  Assignment(const Pattern& pattern, std::span<const double> size, Exponents start)
      : scale(std::move(start)),
        column_of(pattern.rows, -1),
        pattern_(pattern),
        size_(size),
        row_of_(pattern.rows, -1),
        distance_(pattern.rows, infinity),
        reached_from_(pattern.rows),
        is_settled_(pattern.rows) {
    tighten();
    for (const bool diagonal_only : {true, false}) {
      for (Int i = 0; i < pattern.rows; ++i) take_free_column(i, diagonal_only);
    }
    for (Int i = 0; i < pattern.rows; ++i) {
      if (column_of[i] < 0) augment(i);
    }
  }

  Exponents scale;
  Permutation column_of;

 private:
  /// Costs that differ by less are equal but for rounding.
  static constexpr double tie = 1e-9;

  [[nodiscard]] double cost(Int i, Int e) const {
    return -(size_[e] + scale.row[i] + scale.column[pattern_.column[e]]);
  }

  /// Makes the least cost of each row, and then of each column, 0.
  void tighten() {
    std::vector least(pattern_.rows, infinity);
    for (Int i = 0; i < pattern_.rows; ++i) {
      double in_row = infinity;
      for (Int e = pattern_.row_start[i]; e < pattern_.row_start[i + 1]; ++e)
        in_row = std::min(in_row, cost(i, e));
      if (in_row < infinity) scale.row[i] += in_row;
      for (Int e = pattern_.row_start[i]; e < pattern_.row_start[i + 1]; ++e) {
        least[pattern_.column[e]] = std::min(least[pattern_.column[e]], cost(i, e));
      }
    }
    for (Int j = 0; j < pattern_.rows; ++j) scale.column[j] += least[j] < infinity ? least[j] : 0;
  }

  void take_free_column(Int i, bool diagonal_only) {
    for (Int e = pattern_.row_start[i]; e < pattern_.row_start[i + 1] && column_of[i] < 0; ++e) {
      const Int j = pattern_.column[e];
      if (row_of_[j] >= 0 || (diagonal_only && j != i) || cost(i, e) > tie) continue;
      column_of[i] = j;
      row_of_[j] = i;
    }
  }

  /// Dijkstra's search from a row to the nearest free column, which it returns, or -1. Among equal
  /// distances it goes breadth first, so that ties lead to short paths.
  Int search(Int root) {
    using Step = std::tuple<double, Index, Int>;
    std::priority_queue<Step, std::vector<Step>, std::greater<>> frontier;
    Int free = -1;
    double nearest = infinity;
    double here = 0;
    for (Int i = root; here < nearest - tie;) {
      for (Int e = pattern_.row_start[i]; e < pattern_.row_start[i + 1]; ++e) {
        const Int j = pattern_.column[e];
        const double distance = here + (cost(i, e) > tie ? cost(i, e) : 0);
        if (is_settled_[j] || distance >= std::min(distance_[j], nearest)) continue;
        if (distance_[j] == infinity) reached_.push_back(j);
        distance_[j] = distance;
        reached_from_[j] = i;
        if (row_of_[j] < 0) {
          std::tie(free, nearest) = std::pair(j, distance);
        } else {
          frontier.emplace(distance, std::ssize(reached_), j);
        }
      }
      while (!frontier.empty() && is_settled_[std::get<2>(frontier.top())]) frontier.pop();
      if (frontier.empty() || std::get<0>(frontier.top()) >= nearest) break;
      const Int j = std::get<2>(frontier.top());
      is_settled_[j] = true;
      here = distance_[j];
      i = row_of_[j];
    }
    return free;
  }

  void augment(Int root) {
    reached_.clear();
    const Int free = search(root);
    // What a failed search reached leads to no free column, ever, so it stays settled.
    if (free < 0) return;
    const double length = distance_[free];
    scale.row[root] += length;
    for (const Int j : reached_) {
      if (is_settled_[j]) {
        scale.column[j] -= length - distance_[j];
        scale.row[row_of_[j]] += length - distance_[j];
      }
      is_settled_[j] = false;
      distance_[j] = infinity;
    }
    for (Int j = free; j >= 0;) {
      row_of_[j] = reached_from_[j];
      std::swap(j, column_of[reached_from_[j]]);
    }
  }

  const Pattern& pattern_;
  std::span<const double> size_;
  std::vector<Int> row_of_;
  std::vector<double> distance_;
  std::vector<Int> reached_from_;
  std::vector<bool> is_settled_;
  std::vector<Int> reached_;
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
  constexpr double most_change = 300;
  const auto is_near = [](double a, double b) { return std::abs(a - b) <= most_change; };
  return std::ranges::equal(scale.row, start.row, is_near) &&
         std::ranges::equal(scale.column, start.column, is_near);
}

}  // namespace

Matching match(const Pattern& pattern, std::span<const double> moduli, bool symmetric) {
  std::vector<double> size(moduli.size());
  std::ranges::transform(moduli, size.begin(),
                         [](double m) { return m > 0 && m < infinity ? std::log2(m) : -infinity; });
  const Exponents equilibrated = equilibrate(pattern, size);
  Assignment assignment(pattern, size, equilibrated);
  const auto unmatched =
      static_cast<Int>(std::ranges::find(assignment.column_of, -1) - assignment.column_of.begin());
  const bool is_perfect = unmatched == pattern.rows;
  Matching matching{std::move(assignment.column_of), {}, is_perfect ? -1 : unmatched};
  complete(matching.column_of);
  const Exponents& scale = is_perfect && is_within_reach(assignment.scale, equilibrated)
                               ? assignment.scale
                               : equilibrated;
  const auto power = [](double exponent) {
    return std::exp2(std::round(std::clamp(exponent, -1000.0, 1000.0)));
  };
  for (Int i = 0; i < pattern.rows; ++i) {
    const double mean = (scale.row[i] + scale.column[i]) / 2;
    matching.scaling.row.push_back(power(symmetric ? mean : scale.row[i]));
    matching.scaling.column.push_back(power(symmetric ? mean : scale.column[i]));
  }
  return matching;
}

}  // namespace carya::detail
