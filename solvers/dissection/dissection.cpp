// Nested dissection on one hierarchy. From the coarsest graph to the finest, every separator so far
// is refined, and every leaf that has grown large enough is split. So the work is linear in the
// graph, and all the parts of one depth can be handled at once. Minimum degree orders the leaves.
#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <ranges>

#include "dissection/distances.hpp"
#include "dissection/leaf_order.hpp"
#include "dissection/separator.hpp"
#include "ordering/orderings.hpp"

namespace carya::detail {
namespace {

/// As deep as a label goes.
constexpr int most_levels = 30;

/// The first separators are few, and decide most of the fill.
constexpr Effort effort_at(int depth) {
  return depth < 5 ? Effort{.size = 200, .tries = 4, .patience = 3}
                   : Effort{.size = 100, .tries = 2, .patience = 2};
}

/// The rows of a part that is left to minimum degree. With up to a few thousand edges, that fills
/// no more than dissection does, and is faster.
double leaf_weight(const Level& finest) {
  constexpr double edges_in_leaf = 9000;
  constexpr double most_rows = 3000;
  constexpr double least_vertices = 200;
  const double vertices = std::max(finest.size(), 1);
  const double edges = std::reduce(finest.degree.begin(), finest.degree.end(), 1);
  const double rows = finest.members.start.back();
  return std::max(std::min(edges_in_leaf * vertices / edges, most_rows),
                  least_vertices * rows / vertices);
}

/// A lattice's cuts cost so little that it pays to go on.
constexpr double lattice_leaf_weight = 800;
constexpr double shallow_leaf_weight = 64;

class Dissection {
 public:
  /// There are no separators from `depths` on. `distances` are those in the finest level.
  Dissection(const Level& finest, double leaf_weight, std::span<const Level> coarser, int depths,
             const Distances* distances = nullptr)
      : finest_(finest),
        distances_(distances),
        label_(finest.size()),
        gain_(finest.size()),
        leaf_weight_(leaf_weight),
        by_depth_{{&root_}} {
    root_.vertices.resize(coarser.empty() ? finest.size() : coarser.back().size());
    std::ranges::iota(root_.vertices, 0);
    std::fill_n(label_.begin(), root_.vertices.size(), root_label);
    root_.weight = finest.members.start.back();
    for (const Level& level : std::views::reverse(coarser)) {
      separate(level, 0, depths);
      project(level);
    }
    separate(finest, 0, depths);
  }

  /// Goes on from the depth at which it stopped, in the finest level alone.
  void deepen(int from) { separate(finest_, from, most_levels); }

  [[nodiscard]] const Part& root() const { return root_; }

  /// Whether the first separator of the heaviest piece is a thin cut.
  [[nodiscard]] bool starts_thin() const {
    const Part* part = &root_;
    while (!part->is_leaf() && part->vertices.empty())
      part = part->side[part->side[0]->weight < part->side[1]->weight ? 1 : 0].get();
    return !part->is_leaf() &&
           distances_->is_thin(part->vertices.size(),
                               Index{finest_.size()} * part->weight / root_.weight);
  }

  /// Each part comes after its two sides.
  Permutation order() {
    std::vector<std::pair<Part*, Int>> placed{{&root_, 0}};
    for (std::size_t next = 0; next < placed.size();) {
      const auto [part, first] = placed[next++];
      if (part->is_leaf()) continue;
      placed.emplace_back(part->side[0].get(), first);
      placed.emplace_back(part->side[1].get(), first + part->side[0]->weight);
    }
    Permutation order(root_.weight);
    const auto place = [&](LeafOrder& leaves, Index p) {
      const auto [part, start] = placed[p];
      if (part->is_leaf()) leaves.order(finest_, part->vertices);
      auto to = order.begin() + start +
                (part->is_leaf() ? 0 : part->side[0]->weight + part->side[1]->weight);
      for (const Int v : part->vertices)
        to = std::ranges::copy(finest_.members.neighbours(v), to).out;
    };
    for_each_with<LeafOrder>(std::ssize(placed), place, step_for(finest_, placed.size()));
    return order;
  }

 private:
  /// How many of that many parts a thread takes at once.
  static Index step_for(const Level& level, std::size_t parts) {
    return static_cast<Index>(level.start.back() < light_step ? parts : 1 + parts / 256);
  }

  /// A thin cut needs no search.
  void split(Separator& separator, Part& part, const Effort& effort) const {
    if (distances_ != nullptr) {
      const Cut cut = distances_->best_cut(part);
      if (!cut.distance.empty() &&
          distances_->is_thin(separator.try_cut(part, cut, effort), part.vertices.size())) {
        separator.accept(part);
        return;
      }
    }
    separator.split(part, effort);
  }

  void separate(const Level& level, int from, int depths) {
    for (int depth = from; depth < std::min<Index>(depths, std::ssize(by_depth_)); ++depth) {
      const std::vector<Part*>& parts = by_depth_[depth];
      const Effort effort = effort_at(depth);
      const auto make = [&] { return Separator(level, label_, gain_); };
      const auto work = [&](Separator& separator, Index first, Index end) {
        for (Part* part : std::span(parts).subspan(first, end - first)) {
          separator.tidy(*part);
          const bool is_due = std::ssize(part->vertices) >= effort.size || &level == &finest_;
          if (!part->is_leaf()) {
            separator.refine(*part, effort);
          } else if (is_due && part->vertices.size() > 2 && part->weight > leaf_weight_) {
            split(separator, *part, effort);
          }
        }
      };
      for_runs_with(std::ssize(parts), step_for(level, parts.size()), make, work);
      std::vector<Part*> below;
      for (const Part* part : parts) {
        if (!part->is_leaf()) below.insert(below.end(), {part->side[0].get(), part->side[1].get()});
      }
      if (below.empty()) return;
      by_depth_.resize(std::max<Index>(std::ssize(by_depth_), depth + 2));
      by_depth_[depth + 1] = std::move(below);
    }
    if (depths < std::ssize(by_depth_)) {
      const Separator separator(level, label_, gain_);
      for (Part* leaf : by_depth_[depths]) separator.tidy(*leaf);
    }
  }

  /// Goes over to the members of a level's vertices.
  void project(const Level& level) {
    std::vector<Part*> parts;
    for (const auto& some : by_depth_) parts.insert(parts.end(), some.begin(), some.end());
    const auto expand = [&](Index p) {
      std::vector<Int> members;
      members.reserve(2 * parts[p]->vertices.size());
      for (const Int v : parts[p]->vertices)
        std::ranges::copy(level.members.neighbours(v), std::back_inserter(members));
      for (const Int v : members) label_[v] = parts[p]->label;
      parts[p]->vertices = std::move(members);
    };
    for_each_index(std::ssize(parts), expand, step_for(level, parts.size()));
  }

  const Level& finest_;
  const Distances* distances_;
  Array<Label> label_;
  Array<Int> gain_;
  Part root_;
  double leaf_weight_;
  std::vector<std::vector<Part*>> by_depth_;
};

/// Judged by a sample of the vertices.
bool has_few_triangles(const Level& level) {
  constexpr Int samples = 200;
  int on_triangles = 0;
  for (Int k = 0; k < samples && level.size() > 0; ++k) {
    const auto edges = level.edges(static_cast<Int>(scramble(k) % level.size()));
    if (edges.empty()) continue;
    const auto shared = std::ranges::find_first_of(edges, level.edges(edges[k % edges.size()].to),
                                                   {}, &Level::Edge::to, &Level::Edge::to);
    on_triangles += shared != edges.end() ? 1 : 0;
  }
  return on_triangles < samples / 10;
}

/// In a graph without triangles, such as a 5- or 7-point stencil, the thinnest separators run
/// diagonally, and coarsening hides them. There the finest level alone finds a first separator, and
/// if that is thin, or holds its own against the hierarchy's, it finds the others too.
Permutation dissect(const Level& finest, double leaf) {
  const auto hierarchy = [&] { return coarsen(finest, 2 * effort_at(0).size); };
  if (!has_few_triangles(finest)) return Dissection(finest, leaf, hierarchy(), most_levels).order();

  const std::optional<Distances> distances = Distances::of_lattice(finest);
  Dissection fine(finest, distances ? std::min(leaf, lattice_leaf_weight) : leaf, {}, 1,
                  distances ? &*distances : nullptr);
  const bool is_in_pieces = fine.root().vertices.empty();
  if (distances && is_in_pieces) fine.deepen(1);
  if (!distances || !fine.starts_thin()) {
    constexpr double leeway = 1.05;
    const std::vector<Level> coarser = hierarchy();
    if (is_in_pieces ||
        cost_of(fine.root()) >= leeway * cost_of(Dissection(finest, leaf, coarser, 1).root()))
      return Dissection(finest, leaf, coarser, most_levels).order();
  }
  if (!is_in_pieces) fine.deepen(1);
  return fine.order();
}

}  // namespace

Permutation nested_dissection(const Graph& graph, bool is_shallow) {
  Array<Int> dense;
  const Level finest = first_level(graph, dense);
  Permutation order = dissect(finest, is_shallow ? shallow_leaf_weight : leaf_weight(finest));
  order.insert(order.end(), dense.begin(), dense.end());
  return order;
}

}  // namespace carya::detail
