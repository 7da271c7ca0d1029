#include "workloads.hpp"

#include <carya/matrix_market.hpp>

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

}  // namespace

SparseMatrix<double> make_workload(const std::string& name) {
  const std::size_t colon = name.find(':');
  if (colon == std::string::npos) return read_matrix_market<double>(name);
  const std::string kind = name.substr(0, colon);
  const Index n = std::stol(name.substr(colon + 1));
  Random random(1);
  if (kind == "lap2d") return conformance::laplacian<double>(conformance::grid(n, n), 4);
  if (kind == "lap3d") return conformance::laplacian<double>(conformance::grid(n, n, n), 6);
  if (kind == "mesh") return assemble(triangulated_grid(n, 2 * n - 1, 1, random), 1, random);
  conformance::require(kind == "tets", "the workload '", kind,
                       "' is not mesh, lap2d, lap3d or tets");
  return assemble(triangulated_grid(n, n, n, random), 3, random);
}

}  // namespace carya::bench
