#include "workloads.hpp"

#include <carya/matrix_market.hpp>
#include <carya/solve.hpp>

#include "problems.hpp"

namespace carya::bench {
namespace {

using conformance::Edges;
using conformance::Random;

/// Little enough that the factor does not decay into subnormal numbers.
constexpr double margin = 1e-6;

/// Numbers the nodes at random, and gives each `unknowns` coupled rows.
SparseMatrix<double> assemble(const Edges& mesh, Index unknowns, Random& random) {
  const std::vector<Index> number = random.permutation(mesh.vertices);
  Edges edges{mesh.vertices * unknowns};
  const auto couple = [&](Index a, Index b) {
    for (Index i = 0; i < unknowns; ++i) {
      for (Index j = 0; j < (a == b ? i : unknowns); ++j)
        edges.add(number[a] * unknowns + i, number[b] * unknowns + j);
    }
  };
  for (Index v = 0; v < mesh.vertices; ++v) couple(v, v);
  for (const auto& [a, b] : mesh.list) couple(a, b);
  SparseMatrix<double> a = conformance::dominant<double>(edges, random, margin);
  for (double& value : a.values().subspan(edges.vertices)) value = -std::abs(value);
  return a;
}

/// A grid of nx x ny x nz points with a random diagonal across each square: triangles in the plane,
/// and in space the edges of cubes cut into five or six tetrahedra.
Edges triangulated_grid(Index nx, Index ny, Index nz, Random& random) {
  Edges edges = conformance::grid(nx, ny, nz);
  for (Index v = 0; v < edges.vertices; ++v) {
    const Index x = v % nx + 1 < nx ? 1 : 0;
    const Index y = v / nx % ny + 1 < ny ? nx : 0;
    const Index z = v / (nx * ny) + 1 < nz ? nx * ny : 0;
    for (const auto& [p, q] : {std::pair(x, y), std::pair(x, z), std::pair(y, z)}) {
      if (p == 0 || q == 0) continue;
      random.below(2) == 0 ? edges.add(v, v + p + q) : edges.add(v + p, v + q);
    }
    if (x > 0 && y > 0 && z > 0 && random.below(4) > 0) edges.add(v, v + x + y + z);
  }
  return edges;
}

/// Convection and diffusion by central differences, with a cell Peclet number of 0.8.
SparseMatrix<double> convection(const Edges& edges, double diagonal) {
  conformance::Triplets<double> a{edges.vertices, edges.vertices};
  for (Index v = 0; v < edges.vertices; ++v) a.add(v, v, diagonal);
  for (const auto& [i, j] : edges.list) {
    a.add(i, j, -1.4);
    a.add(j, i, -0.6);
  }
  return a.matrix();
}

/// Steering a Poisson problem's state y by its source u, with multipliers p:
/// [M 0 K; 0 alpha M -M; K -M 0], which has one negative eigenvalue for each point.
SparseMatrix<double> optimal_control(Index side) {
  constexpr double alpha = 1e-4;
  const Edges edges = conformance::grid(side, side);
  const Index n = edges.vertices;
  const double mass = 1 / static_cast<double>((side + 1) * (side + 1));
  conformance::Triplets<double> a{3 * n, 3 * n};
  for (Index v = 0; v < n; ++v) {
    a.add(v, v, mass);
    a.add(n + v, n + v, alpha * mass);
    a.add(2 * n + v, v, 4);
    a.add(2 * n + v, n + v, -mass);
    a.add(2 * n + v, 2 * n + v, 0);
  }
  for (const auto& [i, j] : edges.list) {
    a.add(2 * n + i, j, -1);
    a.add(2 * n + j, i, -1);
  }
  return a.matrix(Symmetry::symmetric);
}

/// Finding a field from its differences along the edges and its values at every 50th point.
SparseMatrix<double> fit(const Edges& edges, Random& random) {
  constexpr Index spacing = 50;
  const Index differences = std::ssize(edges.list);
  conformance::Triplets<double> a{differences + (edges.vertices - 1) / spacing + 1, edges.vertices};
  for (Index row = 0; const auto& [i, j] : edges.list) {
    const double weight = 2 + random.value<double>();
    a.add(row, i, weight);
    a.add(row++, j, -weight);
  }
  for (Index v = 0; v < edges.vertices; v += spacing) a.add(differences + v / spacing, v, 1);
  return a.matrix();
}

/// The k-th longest row has n / 2k + 1 entries, in random columns.
SparseMatrix<double> web(Index n, Random& random) {
  conformance::Triplets<double> a{n, n};
  for (Index row = 0; const Index rank : random.permutation(n)) {
    for (Index k = n / 2 / (rank + 1) + 1; k > 0; --k) a.add(row, random.below(n), random.value());
    ++row;
  }
  return a.matrix();
}

}  // namespace

SparseMatrix<double> make_matrix(const std::string& name) {
  return !name.contains(':') ? read_matrix_market<double>(name) : make_workload(name).a;
}

Workload make_workload(const std::string& name) {
  using conformance::grid;
  const std::size_t colon = name.find(':');
  if (colon == std::string::npos) {
    SparseMatrix<double> a = read_matrix_market<double>(name);
    const Method method = solve(a, std::vector(a.rows(), 1.0), {.device = "cpu"}).report.method;
    return {std::move(a), method};
  }
  const std::string kind = name.substr(0, colon);
  const Index n = std::stol(name.substr(colon + 1));
  Random random(1);
  if (kind == "lap2d") return {conformance::laplacian<double>(grid(n, n), 4), Method::cholesky};
  if (kind == "lap3d") return {conformance::laplacian<double>(grid(n, n, n), 6), Method::cholesky};
  if (kind == "mesh")
    return {assemble(triangulated_grid(n, 2 * n - 1, 1, random), 1, random), Method::cholesky};
  if (kind == "tets")
    return {assemble(triangulated_grid(n, n, n, random), 3, random), Method::cholesky};
  if (kind == "flow2d") return {convection(grid(n, n), 4), Method::lu};
  if (kind == "flow3d") return {convection(grid(n, n, n), 6), Method::lu};
  if (kind == "web") return {web(n, random), Method::qr};
  if (kind == "fit2d") return {fit(triangulated_grid(n, n, 1, random), random), Method::qr};
  if (kind == "fit3d") return {fit(grid(n, n, n), random), Method::qr};
  conformance::require(kind == "kkt", "there is no workload '", kind, "'");
  return {optimal_control(n), Method::ldlt};
}

}  // namespace carya::bench
