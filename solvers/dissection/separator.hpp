// Finds and improves the vertex separator of one part of a dissection.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "dissection/gain_queue.hpp"
#include "dissection/hierarchy.hpp"

namespace carya::detail {

/// Numbers the nodes of a complete binary tree from left to right, so that a subtree is the range
/// of labels that are less than its root's lowest set bit away from it.
using Label = std::uint32_t;

constexpr Label root_label = 1U << 31U;
constexpr Label reach(Label label) { return label & -label; }
constexpr Label child_label(Label label, int side) {
  return side == 0 ? label - reach(label) / 2 : label + reach(label) / 2;
}

/// A separator with the two parts that it separates, or a leaf.
struct Part {
  Label label = root_label;
  Int weight = 0;  ///< Of the whole subtree.
  /// The vertices with this label. Until it is tidied, also repeats and those that have left.
  std::vector<Int> vertices{};
  std::array<std::unique_ptr<Part>, 2> side{};
  bool is_tidy = true;

  [[nodiscard]] bool is_leaf() const { return !side[0]; }
  /// Of the two sides, and of the separator.
  [[nodiscard]] std::array<Int, 3> weights() const {
    return {side[0]->weight, side[1]->weight, weight - side[0]->weight - side[1]->weight};
  }
};

/// What a separator is judged by, given Part::weights; the less the better.
double cost_of(const std::array<Int, 3>& weights);
double cost_of(const Part& part);

using Distance = std::uint16_t;

/// The separator of the vertices at one distance from somewhere. Side 0 has the nearer ones.
struct Cut {
  std::span<const Distance> distance;
  Distance at;
  std::array<Int, 3> weights;
};

/// How hard to search.
struct Effort {
  int size;   ///< A leaf is split at the first level where it has this many vertices.
  int tries;  ///< First separators to choose from.

  double patience;  ///< Moves without a gain before a pass ends, for each vertex of the separator.
};

/// Works on one part at a time. Parts in different subtrees may be worked on at once, since no edge
/// joins them.
class Separator {
 public:
  /// `gain` is scratch, with one entry for each vertex, and may be shared as `label` is.
  Separator(const Level& level, std::span<Label> label, std::span<Int> gain)
      : level_(level), label_(label), gain_(gain) {}

  void tidy(Part& part) const;
  /// Labels a leaf's vertices by a cut, improves that, and returns the separator's size.
  std::size_t try_cut(const Part& part, const Cut& cut, const Effort& effort);
  /// Gives a leaf the separator that was last tried on it.
  void accept(Part& part);
  /// Gives a leaf the best of a few separators. It stays a leaf if none has two sides.
  void split(Part& part, const Effort& effort);
  /// Moves a separator to where it is lighter, and keeps the parts below it valid.
  void refine(Part& part, const Effort& effort);

 private:
  static constexpr int in_separator = 2;

  struct Change {
    Int vertex;
    Label old_label;
  };

  /// For a vertex of the part's subtree.
  [[nodiscard]] int side_of(Int v) const {
    return label_[v] == own_ ? in_separator : (label_[v] > own_ ? 1 : 0);
  }

  Int* scratch(std::size_t size);
  void relabel(Int v, Label label);
  void grow(const Part& part, Int seed);
  void improve(const Effort& effort);
  void pass(int to, double patience_per_vertex);
  template <class Visit>
  Int gain_of(Int v, int pulled_side, const Visit& visit) const;
  void enter_separator(Int v, int from);
  [[nodiscard]] Label resting_place(Int v, const Part& top) const;

  const Level& level_;
  std::span<Label> label_;
  std::span<Int>
      gain_;  ///< A vertex's weight, less what it would pull in by leaving the separator.
  Label own_ = root_label;
  std::array<Int, 3> weight_{};
  std::vector<Int> separator_;
  std::vector<Change> log_;
  GainQueue queue_;
  Array<Int> scratch_;
};

}  // namespace carya::detail
