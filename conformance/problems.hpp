// Seeded positive definite matrices, and an independent measure of a solution's error.
#pragma once

#include <algorithm>
#include <carya/sparse.hpp>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "support.hpp"

namespace carya::conformance {

/// An undirected graph. An edge is listed once, with its larger end first.
struct Edges {
  Index vertices = 0;
  std::vector<std::pair<Index, Index>> list{};

  void add(Index a, Index b) {
    if (a != b) list.emplace_back(std::max(a, b), std::min(a, b));
  }

  /// Adds `count` vertices that are joined to all the others.
  Edges with_dense_rows(Index count) && {
    for (const Index end = vertices + count; vertices < end; ++vertices) {
      for (Index v = 0; v < vertices; ++v) add(vertices, v);
    }
    return std::move(*this);
  }
};

inline Edges grid(Index nx, Index ny, Index nz = 1) {
  Edges edges{nx * ny * nz};
  for (Index v = 0; v < edges.vertices; ++v) {
    if (v % nx > 0) edges.add(v, v - 1);
    if (v / nx % ny > 0) edges.add(v, v - nx);
    if (v >= nx * ny) edges.add(v, v - nx * ny);
  }
  return edges;
}

/// Some edges repeat, and with few of them the graph falls apart.
inline Edges random_graph(Index vertices, Index count, Random& random) {
  Edges edges{vertices};
  for (Index e = 0; e < count; ++e) {
    const Index a = random.below(vertices);
    edges.add(a, random.below(vertices));
  }
  return edges;
}

/// A Hermitian matrix from its lower triangle: first the diagonal, then a value for each edge.
template <Scalar T>
SparseMatrix<T> matrix_on(const Edges& edges, std::vector<T> values) {
  std::vector<Index> row(edges.vertices);
  std::iota(row.begin(), row.end(), 0);
  std::vector<Index> column = row;
  for (const auto& [i, j] : edges.list) {
    row.push_back(i);
    column.push_back(j);
  }
  return {SparsePattern::coo(edges.vertices, edges.vertices, row, column, {Symmetry::hermitian}),
          std::move(values)};
}

/// -1 on each edge, and a constant diagonal.
template <Scalar T>
SparseMatrix<T> laplacian(const Edges& edges, Real<T> diagonal) {
  std::vector<T> values(edges.vertices, diagonal);
  values.resize(edges.vertices + edges.list.size(), T{-1});
  return matrix_on(edges, std::move(values));
}

/// Random values, with a diagonal that exceeds the sum of its row's others by the share `margin`.
template <Scalar T>
SparseMatrix<T> dominant(const Edges& edges, Random& random, double margin = 0.02) {
  std::vector<double> sums(edges.vertices, margin);
  std::vector<T> values(edges.vertices);
  for (const auto& [i, j] : edges.list) {
    values.push_back(random.value<T>());
    for (const Index v : {i, j}) sums[v] += (1 + margin) * std::abs(values.back());
  }
  std::ranges::transform(sums, values.begin(), [](double sum) { return make_scalar<T>(sum, 0); });
  return matrix_on(edges, std::move(values));
}

/// The largest |b - A x|_i / (|A_i| |x| + |b_i|) over the rows and columns, in higher precision.
/// It bounds the normwise backward error, and is NaN if x holds one.
template <Scalar T>
double backward_error(const SparseMatrix<T>& a, const std::vector<T>& x, const std::vector<T>& b) {
  const std::vector<T> values = a.csr_values();
  const auto start = a.pattern().row_start();
  const auto column = a.pattern().column();
  double worst = 0;
  for (Index first = 0; first < std::ssize(b); first += a.rows()) {
    double size = 0;
    for (Index i = 0; i < a.rows(); ++i) size = std::max<double>(size, std::abs(x[first + i]));
    for (Index i = 0; i < a.rows(); ++i) {
      Wide<T> residual = b[first + i];
      double scale = std::abs(b[first + i]);
      for (Index e = start[i]; e < start[i + 1]; ++e) {
        residual -= Wide<T>(values[e]) * Wide<T>(x[first + column[e]]);
        scale += std::abs(values[e]) * size;
      }
      const auto error = static_cast<double>(std::abs(residual));
      if (std::isnan(error)) return error;
      if (error > 0) worst = std::max(worst, error / scale);
    }
  }
  return worst;
}

}  // namespace carya::conformance
