// Finds the lines of a triangle that lies on few diagonals, as a grid's does. A line is a run of
// rows that need no row of their own run but the one just before, so all else in it is SIMD.
#pragma once

#include <optional>

#include "cpu/kernels.hpp"
#include "cpu/pipeline.hpp"

namespace carya::backend::cpu {

class Lines {
 public:
  /// Nothing if the lines would be short, or mostly padding.
  static std::optional<Lines> find(const Triangles& pattern, bool is_upper);

  /// In the order of a plain solve.
  [[nodiscard]] const std::vector<Line>& list() const { return lines_; }
  /// A chunk for each thread, which has the rows that it has in other passes.
  [[nodiscard]] Pipeline pipeline(const carya_queue& queue) const;

 private:
  Lines(const Triangles& pattern, bool is_upper) : pattern_(pattern), is_upper_(is_upper) {}

  /// Adds the row that follows the line, if it fits.
  bool extend(Line& line) const;
  [[nodiscard]] std::vector<int> levels(int chunks) const;

  Triangles pattern_;
  bool is_upper_;
  std::vector<Line> lines_;
};

}  // namespace carya::backend::cpu
