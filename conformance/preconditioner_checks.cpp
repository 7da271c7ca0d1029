// Jacobi, ILU(0) and IC(0), against their definitions.
#include <carya/preconditioner.hpp>
#include <map>

#include "checks.hpp"
#include "guarded.hpp"
#include "problems.hpp"

namespace carya::conformance {
namespace {

/// Gaussian elimination in higher precision, which keeps the diagonal and drops all other fill.
/// Without `is_coupled` the matrix is its diagonal.
template <Scalar T>
std::vector<Wide<T>> reference_solve(const SparseMatrix<T>& a, bool is_coupled,
                                     std::vector<Wide<T>> x) {
  std::vector<std::map<Index, Wide<T>>> rows(a.rows());
  for_entries(a, [&](Index i, Index j, T value) {
    if (is_coupled || i == j) rows[i][j] = value;
  });
  for (Index i = 0; i < a.rows(); ++i) {
    auto& row = rows[i];
    row[i] += 0;
    for (auto own = row.begin(); own->first < i; ++own) {
      const auto& above = rows[own->first];
      const Wide<T> factor = own->second /= above.at(own->first);
      const auto& shorter = above.size() < row.size() ? above : row;
      for (auto entry = shorter.upper_bound(own->first); entry != shorter.end(); ++entry) {
        if (const Index j = entry->first; row.contains(j) && above.contains(j))
          row[j] -= factor * above.at(j);
      }
      x[i] -= factor * x[own->first];
    }
  }
  for (Index i = a.rows() - 1; i >= 0; --i) {
    for (auto entry = rows[i].upper_bound(i); entry != rows[i].end(); ++entry)
      x[i] -= entry->second * x[entry->first];
    x[i] /= rows[i][i];
  }
  return x;
}

/// The matrices are diagonally dominant, so the error is a few roundings of the largest entry.
template <Scalar T>
void try_preconditioner(const Device& device, Preconditioning kind, const SparseMatrix<T>& a,
                        Random& random) {
  const Index n = a.rows();
  auto r = Guarded<T>::vectors(n, random).filled(random);
  auto apart = Guarded<T>::vectors(n, random);
  Guarded<T>& z = random.below(2) == 0 ? r : apart;
  std::vector<Wide<T>> expected(n);
  for (Index i = 0; i < n; ++i) expected[i] = r(i);
  expected = reference_solve(a, kind != Preconditioning::jacobi, expected);
  const std::string what =
      text(to_string(kind), ", ", n, " rows, ", a.pattern().entries(), " entries");
  run_repeatably(device, n > 2000, what, [&](const Device& queue) {
    SparseMatrix<T> doubled = a;
    for (T& value : doubled.values()) value *= 2;
    CsrMatrix<T> matrix(queue, doubled);
    Preconditioner<T> m(kind, matrix);
    // An earlier application, to NaN with every bit set, must leave nothing behind.
    std::vector<T> poison(n);
    std::fill_n(reinterpret_cast<unsigned char*>(poison.data()), n * sizeof(T), 0xFF);
    m.apply(Vector<T>(queue, poison), Vector<T>(queue, n));
    matrix.set_values(a.values());
    m.refresh();
    const View<T> given = r.on(queue);
    m.apply(given, &z == &r ? given : z.on(queue));
    return z.result();
  });
  double most = 0;
  for (const Wide<T>& value : expected) most = std::max(most, static_cast<double>(std::abs(value)));
  z.verify(400, what, [&](Index i, Index /*column*/) {
    return Precise<T>(std::real(expected[i]), std::imag(expected[i]), most);
  });
}

/// Each vertex is joined to those that far back, but for one in `rarity`.
Edges banded(Index vertices, std::initializer_list<Index> distances, Index rarity, Random& random) {
  Edges edges{vertices};
  for (const Index distance : distances) {
    for (Index v = distance; v < vertices; ++v) {
      if (random.below(rarity) > 0) edges.add(v, v - distance);
    }
  }
  return edges;
}

Edges with_first_hub(Edges edges) {
  for (Index v = 1; v < edges.vertices; ++v) edges.add(v, 0);
  return edges;
}

template <Scalar T>
void check_preconditioners(const Device& device, Depth depth) {
  Random random(1);
  std::vector<Edges> graphs{Edges{0},
                            Edges{1},
                            Edges{70},
                            grid(300, 1),
                            grid(9, 8, 7),
                            cliques(3, 19),
                            random_graph(600, 2000, random),
                            with_first_hub(grid(17, 16).with_dense_rows(2))};
  if (depth != Depth::brief)
    graphs.insert(graphs.end(), {cliques(1, 150), grid(70, 61), random_graph(3000, 30000, random)});
  if (depth == Depth::full) {
    graphs.insert(graphs.end(), {grid(260, 190), grid(41, 37, 33), grid(9000, 1).with_dense_rows(1),
                                 with_first_hub(random_graph(30000, 70000, random))});
  }
  graphs.push_back(banded(at_depth(depth, 500, 3000, 40000), {1, 40, 41, 42, 377}, 60, random));
  for (const Edges& edges : graphs) {
    const SparseMatrix<T> general = unsymmetric<T>(edges, random, false).matrix();
    try_preconditioner(device, Preconditioning::ilu0, general, random);
    try_preconditioner(device, Preconditioning::ilu0, transposed(general, false), random);
    try_preconditioner(device, Preconditioning::ic0, dominant<T>(edges, random, 0.5), random);
    if (edges.vertices < 5000) try_preconditioner(device, Preconditioning::jacobi, general, random);
  }
}

}  // namespace

void add_preconditioner_checks(std::vector<Check>& checks) {
  for_each_scalar([&]<Scalar T>(const std::string& type) {
    checks.push_back(
        {"preconditioners, " + type, {"dense", "sparse", "krylov"}, check_preconditioners<T>});
  });
}

}  // namespace carya::conformance
