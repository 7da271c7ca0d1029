// Turns the text of a Matrix Market file into a list of entries.
#pragma once

#include <carya/matrix_market.hpp>
#include <string>

#include "pattern.hpp"

namespace carya {

struct MatrixMarketFile::Contents {
  std::string name;
  Index rows = 0;
  Index columns = 0;
  Symmetry symmetry = Symmetry::general;
  bool is_complex = false;
  bool is_array = false;
  /// 1-based positions; empty for a general array, whose values fill the columns in turn.
  detail::Array<detail::Int> row;
  detail::Array<detail::Int> column;
  /// One number for each entry, or two if complex.
  detail::Array<double> numbers;
  /// Each entry's line, if a symmetry is declared and both triangles have entries.
  std::vector<Index> lines;
};

namespace detail {

MatrixMarketFile::Contents parse_matrix_market(const std::string& name, Array<char> bytes);

}  // namespace detail
}  // namespace carya
