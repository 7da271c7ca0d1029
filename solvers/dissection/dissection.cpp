// Nested dissection on one hierarchy. From the coarsest graph to the finest, every separator so far
// is refined, and every leaf that has grown large enough is split. So the work is linear in the
// graph, and all the parts of one depth can be handled at once. Minimum degree orders the leaves.
#include <camd.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "dissection/separator.hpp"
#include "message.hpp"
#include "ordering/orderings.hpp"
#include "parallel.hpp"

namespace carya::detail {
namespace {

/// Minimum degree orders a part with no more vertices than this in the finest level.
constexpr Int leaf_size = 200;
/// As deep as a label goes.
constexpr int deepest = 30;

/// The first separators are few, and decide most of the fill.
constexpr Effort effort_at(int depth) {
  if (depth < 5) return {.size = 100, .tries = 4, .passes = 6, .patience = 0.8};
  if (depth < 8) return {.size = 100, .tries = 2, .passes = 4, .patience = 1};
  return {.size = 100, .tries = 1, .passes = 2, .patience = 0.8};
}

class Dissection {
 public:
  explicit Dissection(const Graph& graph)
      : hierarchy_(coarsen(graph, 2 * effort_at(0).size)),
        label_(filled(finest().size(), root_label)),
        candidates_(finest().size()),
        by_depth_{{&root_}} {
    root_.vertices.resize(hierarchy_.levels.back().size());
    std::iota(root_.vertices.begin(), root_.vertices.end(), 0);
    root_.weight = graph.size() - static_cast<Int>(hierarchy_.dense.size());
    leaf_weight_ = Index{leaf_size} * root_.weight / std::max(finest().size(), 1);
    for (const Level& level : std::views::reverse(hierarchy_.levels)) {
      separate(level);
      if (&level != &finest()) project(level);
    }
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
    const auto make_local = [&] { return std::vector<Int>(finest().size(), -1); };
    for_runs_with(
        std::ssize(placed), 4, make_local, [&](std::vector<Int>& local, Index first, Index end) {
          for (const auto& [part, start] : std::span(placed).subspan(first, end - first)) {
            if (part->is_leaf()) order_leaf(part->vertices, local);
            auto to = order.begin() + start +
                      (part->is_leaf() ? 0 : part->side[0]->weight + part->side[1]->weight);
            for (const Int v : part->vertices)
              to = std::ranges::copy(finest().members.neighbours(v), to).out;
          }
        });
    order.insert(order.end(), hierarchy_.dense.begin(), hierarchy_.dense.end());
    return order;
  }

 private:
  [[nodiscard]] const Level& finest() const { return hierarchy_.levels.front(); }

  void separate(const Level& level) {
    for (int depth = 0; depth < std::ssize(by_depth_); ++depth) {
      const std::vector<Part*> parts = std::move(by_depth_[depth]);
      const auto make = [&] { return Separator(level, label_, candidates_); };
      const Index step =
          level.start.back() < light_step ? std::ssize(parts) : 1 + std::ssize(parts) / 256;
      for_runs_with(
          std::ssize(parts), step, make, [&](Separator& separator, Index first, Index end) {
            for (Part* part : std::span(parts).subspan(first, end - first)) {
              separator.tidy(*part);
              const Effort effort = effort_at(depth);
              const bool is_due = std::ssize(part->vertices) >= effort.size || &level == &finest();
              if (!part->is_leaf()) {
                separator.refine(*part, effort);
              } else if (is_due && part->vertices.size() > 2 && part->weight > leaf_weight_ &&
                         depth < deepest) {
                separator.split(*part, effort);
              }
            }
          });
      std::vector<Part*> below;
      for (const Part* part : parts) {
        if (!part->is_leaf()) below.insert(below.end(), {part->side[0].get(), part->side[1].get()});
      }
      by_depth_[depth] = parts;
      if (!below.empty() && depth + 1 == std::ssize(by_depth_)) by_depth_.emplace_back();
      if (!below.empty()) by_depth_[depth + 1] = std::move(below);
    }
  }

  /// Goes over to the members of a level's vertices.
  void project(const Level& level) {
    std::vector<Part*> parts;
    for (const auto& some : by_depth_) parts.insert(parts.end(), some.begin(), some.end());
    for_each_index(
        std::ssize(parts),
        [&](Index p) {
          std::vector<Int> members;
          members.reserve(2 * parts[p]->vertices.size());
          for (const Int v : parts[p]->vertices)
            std::ranges::copy(level.members.neighbours(v), std::back_inserter(members));
          for (const Int v : members) label_[v] = parts[p]->label;
          parts[p]->vertices = std::move(members);
        },
        32);
  }

  /// Minimum degree, counting the neighbours in the separators around the leaf, which come later.
  void order_leaf(std::vector<Int>& vertices, std::vector<Int>& local) const {
    const auto own = static_cast<Int>(vertices.size());
    if (own < 3) return;
    for (Int k = 0; k < own; ++k) local[vertices[k]] = k;
    Graph graph{{0}, {}};
    for (Int k = 0; k < own; ++k) {
      for (const auto [w, weight] : finest().edges(vertices[k])) {
        if (local[w] < 0) {
          local[w] = static_cast<Int>(vertices.size());
          vertices.push_back(w);
        }
        if (local[w] > k) graph.adjacent.push_back(local[w]);  // CAMD adds the transpose.
      }
      std::sort(graph.adjacent.begin() + graph.start.back(), graph.adjacent.end());
      graph.start.push_back(static_cast<Int>(graph.adjacent.size()));
    }
    for (const Int v : vertices) local[v] = -1;
    graph.start.resize(vertices.size() + 1, graph.start.back());
    graph.adjacent.push_back(0);  // So that the array exists.
    std::vector<Int> is_later(vertices.size(), 1);
    std::fill_n(is_later.begin(), own, 0);
    Permutation order(vertices.size());
    const int status = camd_order(graph.size(), graph.start.data(), graph.adjacent.data(),
                                  order.data(), nullptr, nullptr, is_later.data());
    if (status != CAMD_OK) fail<OutOfMemory>("the CAMD ordering failed with status ", status);
    std::erase_if(order, [&](Int k) { return k >= own; });
    for (Int& k : order) k = vertices[k];
    vertices.assign(order.begin(), order.end());
  }

  Hierarchy hierarchy_;
  Array<Label> label_;
  Array<Candidate> candidates_;
  Part root_;
  Index leaf_weight_ = 0;
  std::vector<std::vector<Part*>> by_depth_;
};

}  // namespace

Permutation nested_dissection(const Graph& graph) { return Dissection(graph).order(); }

}  // namespace carya::detail
