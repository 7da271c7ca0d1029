// The distances of all vertices from a few corners of a graph. The vertices at one distance
// separate any part of it, and in a lattice the thinnest separators are of that kind.
#pragma once

#include <optional>
#include <vector>

#include "dissection/separator.hpp"

namespace carya::detail {

class Distances {
 public:
  /// None unless most edges of a level without triangles are at vertices of one degree, as in a
  /// lattice.
  static std::optional<Distances> of_lattice(const Level& level);

  /// The best cut of a leaf.
  [[nodiscard]] Cut best_cut(const Part& part) const;

  /// Whether a part's separator is as thin as one of a square or cubic lattice of its size.
  [[nodiscard]] bool is_thin(std::size_t separator, std::size_t vertices) const;

 private:
  static constexpr int corners = 8;  ///< Of a cube.

  Distances(const Level& level, bool is_flat);

  const Level& level_;
  bool is_flat_;
  std::vector<Array<Distance>> from_;
};

}  // namespace carya::detail
