// Seeded matrices of every kind.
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

inline Edges cliques(Index count, Index size) {
  Edges edges{count * size};
  for (Index v = 0; v < edges.vertices; ++v) {
    for (Index w = v - v % size; w < v; ++w) edges.add(v, w);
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
  // NOLINTNEXTLINE(modernize-use-ranges): nvcc reads this as C++20.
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

/// A matrix in the making, 0-based.
template <Scalar T>
struct Triplets {
  Index rows = 0;
  Index columns = 0;
  std::vector<Index> row{};
  std::vector<Index> column{};
  std::vector<T> values{};

  void add(Index i, Index j, T value) {
    row.push_back(i);
    column.push_back(j);
    values.push_back(value);
  }

  [[nodiscard]] SparseMatrix<T> matrix(Symmetry symmetry = Symmetry::general) const {
    return {SparsePattern::coo(rows, columns, row, column, {symmetry}), values};
  }
};

/// Calls visit(i, j, value) for each entry of the whole matrix.
template <Scalar T, class Visit>
void for_entries(const SparseMatrix<T>& a, const Visit& visit) {
  const std::vector<T> values = a.csr_values();
  const auto start = a.pattern().row_start();
  const auto column = a.pattern().column();
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index e = start[i]; e < start[i + 1]; ++e) visit(i, Index{column[e]}, values[e]);
  }
}

template <Scalar T>
SparseMatrix<T> transposed(const SparseMatrix<T>& a, bool conjugated) {
  Triplets<T> result{a.columns(), a.rows()};
  for_entries(a, [&](Index i, Index j, T value) {
    result.add(j, i, conjugated ? conjugate(value) : value);
  });
  return result.matrix();
}

/// A well-conditioned unsymmetric matrix on a graph, whose large entries are not on the diagonal:
/// some neighbouring rows of a dominant matrix have changed places.
template <Scalar T>
Triplets<T> unsymmetric(const Edges& edges, Random& random, bool exchanges_rows = true) {
  std::vector<Index> place(edges.vertices);
  // NOLINTNEXTLINE(modernize-use-ranges): nvcc reads this as C++20.
  std::iota(place.begin(), place.end(), 0);
  for (std::size_t e = 0; e < edges.list.size() && exchanges_rows; e += 3) {
    const auto [i, j] = edges.list[e];
    if (place[i] == i && place[j] == j) std::swap(place[i], place[j]);
  }
  Triplets<T> result{edges.vertices, edges.vertices};
  std::vector<double> sums(edges.vertices, 0.1);
  const auto add = [&](Index i, Index j) {
    result.add(place[i], j, random.value<T>());
    sums[i] += 1.1 * std::abs(result.values.back());
  };
  for (const auto& [i, j] : edges.list) {
    add(i, j);
    if ((i + 2 * j) % 5 != 0) add(j, i);
  }
  for (Index v = 0; v < edges.vertices; ++v)
    result.add(place[v], v, make_scalar<T>(v % 3 == 0 ? -sums[v] : sums[v], 0.1));
  return result;
}

/// The lower triangle of [H B^H; B 0], with the constraints first, so that the natural order fails
/// at once. H is positive definite and B has full rank, so there are `constraints` negative
/// eigenvalues.
template <Scalar T>
Triplets<T> saddle_point(const Edges& edges, Index constraints, Random& random) {
  const Index n = edges.vertices;
  Triplets<T> result{n + constraints, n + constraints};
  for_entries(dominant<T>(edges, random, 0.5), [&](Index i, Index j, T value) {
    if (i >= j) result.add(constraints + i, constraints + j, value);
  });
  for (Index c = 0; c < constraints; ++c) {
    const Index v = c * n / constraints;
    result.add(constraints + v, c, make_scalar<T>(3, 1));
    if (v + 1 < n) result.add(constraints + v + 1, c, random.value<T>());
  }
  return result;
}

}  // namespace carya::conformance
