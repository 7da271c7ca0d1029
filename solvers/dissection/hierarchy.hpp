// Ever coarser copies of a graph, made once for all the separators of a dissection.
#pragma once

#include <span>
#include <vector>

#include "ordering/graph.hpp"

namespace carya::detail {

/// A graph whose vertices are groups of a finer graph's.
struct Level {
  struct Edge {
    Int to;
    Int weight;
  };

  [[nodiscard]] Int size() const { return members.size(); }
  [[nodiscard]] std::span<const Edge> edges(Int v) const {
    return {edge.data() + start[v], edge.data() + start[v] + degree[v]};
  }

  Graph members;
  Array<Int> weight;  ///< In vertices of the original graph.
  /// Each list has the room that its members' edges take, so that all can be written at once.
  Array<Int> start;
  Array<Int> degree;
  Array<Edge> edge;
};

/// Merges vertices that have the same neighbours, and numbers them for locality. Vertices with so
/// many neighbours that they belong last go into `dense` instead.
Level first_level(const Graph& graph, Array<Int>& dense);

/// The levels after the first.
std::vector<Level> coarsen(const Level& finest, Int coarsest_size);

/// Scatters the bits, for choices that should look random and yet repeat.
constexpr std::uint32_t scramble(std::uint32_t x) {
  x = (x ^ x >> 16U) * 0x45D9F3BU;
  x = (x ^ x >> 16U) * 0x45D9F3BU;
  return x ^ x >> 16U;
}

}  // namespace carya::detail
