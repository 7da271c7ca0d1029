// Forests given as parent arrays, with -1 at the roots and each parent after its children. Nothing
// here recurses.
#pragma once

#include <ranges>
#include <span>

#include "ordering/graph.hpp"

namespace carya::detail {

/// Each node's children, ascending, as the neighbours of a graph.
Graph children_of(std::span<const Int> parent);

/// The node that `link` leads to from `node` and that links to itself. Shortens the way there.
inline Int find_root(std::span<Int> link, Int node) {
  while (link[node] != node) {
    link[node] = link[link[node]];
    node = link[node];
  }
  return node;
}

/// A forest numbered in postorder, with siblings in their old order. For threads to share, it is
/// cut into light subtrees and the heavy nodes above them.
class Forest {
 public:
  /// Node k was node order[k] of `old_parent`.
  Forest(std::span<const Int> old_parent, Permutation& order);
  Forest() = default;

  [[nodiscard]] Int size() const { return static_cast<Int>(parent.size()); }
  /// The most nodes on a way up.
  [[nodiscard]] Int height() const;
  [[nodiscard]] bool is_heavy(Int v) const { return v - first[v] >= light_size_; }

  /// Calls work(scratch, k) in parallel for each light subtree, whose root is crown[k].
  template <class Make, class Work>
  void for_subtrees_with(const Make& make, const Work& work) const {
    const Index count = std::ssize(crown);
    for_runs_with(count, size() > light_size_ ? count / 1024 + 1 : count, make,
                  [&](auto& scratch, Index begin, Index end) {
                    for (auto k = static_cast<Int>(begin); k < end; ++k) {
                      if (!is_heavy(crown[k])) work(scratch, k);
                    }
                  });
  }

  /// Calls work(scratch, v) for each node after its children, with the thread's own scratch.
  template <class Scratch, class Work>
  void upward(const Work& work) const {
    for_subtrees_with([] { return Scratch(); },
                      [&](Scratch& scratch, Int k) {
                        for (Int v = first[crown[k]]; v <= crown[k]; ++v) work(scratch, v);
                      });
    Scratch scratch;
    for (const Int v : crown) {
      if (is_heavy(v)) work(scratch, v);
    }
  }

  /// Calls work(v) for each node before its children, and within a subtree in descending order.
  template <class Work>
  void downward(const Work& work) const {
    for (const Int v : std::views::reverse(crown)) work(v);
    for_subtrees_with([] { return 0; },
                      [&](int /*scratch*/, Int k) {
                        for (Int v = crown[k] - 1; v >= first[crown[k]]; --v) work(v);
                      });
  }

  /// Calls visit(c) for each child of v, the last first.
  template <class Visit>
  void for_children(Int v, const Visit& visit) const {
    for (Int c = v - 1; c >= first[v]; c = first[c] - 1) visit(c);
  }

  Array<Int> parent;
  Array<Int> first;  ///< The subtree of v is first[v] to v.
  Array<Int> crown;  ///< The heavy nodes and the roots of the light subtrees, ascending.

 private:
  Int light_size_ = 0;
};

}  // namespace carya::detail
