// Patterns, orderings and the symbolic factorization.
#include <set>

#include "support.hpp"

namespace carya::test {
namespace {

/// The entries of L, by playing the elimination out on the graph.
Index count_fill(const Edges& edges, const std::vector<Index>& order) {
  std::vector<std::set<Index>> neighbours(edges.vertices);
  for (const auto& [i, j] : edges.list) {
    neighbours[i].insert(j);
    neighbours[j].insert(i);
  }
  Index entries = 0;
  for (const Index v : order) {
    entries += 1 + std::ssize(neighbours[v]);
    for (const Index w : neighbours[v]) {
      neighbours[w].insert(neighbours[v].begin(), neighbours[v].end());
      neighbours[w].erase(w);
      neighbours[w].erase(v);
    }
  }
  return entries;
}

/// The same by merging each column into its parent, which is quick enough for large graphs.
Index merge_fill(const Edges& edges, const std::vector<Index>& order) {
  std::vector<Index> position(edges.vertices);
  for (Index k = 0; k < edges.vertices; ++k) position[order[k]] = k;
  std::vector<std::set<Index>> below(edges.vertices);
  for (const auto& [i, j] : edges.list)
    below[std::min(position[i], position[j])].insert(std::max(position[i], position[j]));
  Index entries = 0;
  for (std::set<Index>& rows : below) {
    entries += 1 + std::ssize(rows);
    if (rows.empty()) continue;
    std::set<Index>& parent = below[rows.extract(rows.begin()).value()];
    if (rows.size() > parent.size()) parent.swap(rows);
    parent.merge(std::exchange(rows, {}));
  }
  return entries;
}

Index fill(const Edges& edges, const AnalysisOptions& options) {
  return Analysis(Method::cholesky, laplacian<double>(edges, 1).pattern(), options)
      .factor_entries();
}

TEST_SUITE_BEGIN("host");

TEST_CASE("the count of the factor's entries is exact") {
  Random random(1);
  for (int trial = 0; trial < 100; ++trial) {
    const Index n = 1 + random.below(80);
    const Edges edges = random_graph(n, random.below(3 * n), random);
    const std::vector<Index> given = random.permutation(n);
    CHECK(fill(edges, {.permutation = given}) == count_fill(edges, given));
    const Analysis analysis(Method::cholesky, laplacian<double>(edges, 1).pattern(),
                            {static_cast<Ordering>(trial % 6)});
    REQUIRE(std::ranges::is_permutation(analysis.permutation(), given));
    CHECK(analysis.factor_entries() == count_fill(edges, analysis.permutation()));
  }
}

TEST_CASE("it stays exact when threads share the tree") {
  Random random(4);
  for (const Edges& edges : {grid(190, 170), grid(30, 29, 28), random_graph(50000, 40000, random),
                             grid(30000, 1).with_dense_rows(2)}) {
    const SparsePattern pattern = laplacian<double>(edges, 1).pattern();
    for (const Ordering ordering : {Ordering::rcm, Ordering::amd, Ordering::nd}) {
      const Analysis alone(Method::cholesky, pattern, {.ordering = ordering, .threads = 1});
      CHECK(alone.factor_entries() == merge_fill(edges, alone.permutation()));
      for (const int threads : {2, 3, 16}) {
        const Analysis shared(Method::cholesky, pattern,
                              {.ordering = ordering, .threads = threads});
        CHECK(shared.factor_entries() == alone.factor_entries());
        CHECK(shared.permutation() == alone.permutation());
      }
    }
  }
}

TEST_CASE("dissection finds the diagonal separators of a stencil") {
  for (const Edges& edges : {grid(300, 280), grid(40, 38, 36)})
    CHECK(fill(edges, {Ordering::nd}) < fill(edges, {Ordering::metis}));
}

TEST_CASE("and of lattices with holes, in pieces, or longer than a distance can count") {
  Edges holed = grid(200, 210);
  std::erase_if(holed.list,
                [](auto edge) { return edge.first % 200 > 120 && edge.second % 9000 > 6000; });
  Edges pieces = grid(25, 24, 23);
  for (const auto& [i, j] : grid(20, 30, 20).list)
    pieces.add(pieces.vertices + i, pieces.vertices + j);
  pieces.vertices += Index{20} * 30 * 20;
  for (const Edges& edges : {holed, pieces, grid(8, 67000)})
    CHECK(fill(edges, {Ordering::nd}) < 23 * fill(edges, {Ordering::metis}) / 20);
}

TEST_CASE("a band is dissected for an accelerator alone, which is slow on a tall tree") {
  const SparsePattern band = laplacian<double>(grid(2, 3000), 4).pattern();
  for (const bool for_accelerator : {false, true}) {
    CHECK(Analysis(Method::cholesky, band, {.for_accelerator = for_accelerator}).ordering() ==
          (for_accelerator ? Ordering::nd : Ordering::amd));
  }
}

TEST_CASE("hubs do not hide the separators") {
  Random random(5);
  Edges circuit{100000};
  for (Index v = 0; v < circuit.vertices; ++v) {
    for (const Index reach : {3, 12})
      circuit.add(v, (v + 1 + random.below(reach)) % circuit.vertices);
    if (v % 4 == 0) circuit.add(v, 997 * random.below(10));
  }
  CHECK(fill(circuit, {Ordering::nd}) < 5 * fill(circuit, {Ordering::metis}) / 4);
}

TEST_CASE("nor do many hubs end as one dense block") {
  Random random(7);
  const std::vector<Index> number = random.permutation(3600);
  Edges edges{3600 * 101};
  for (const auto& [i, j] : grid(60, 60).list) edges.add(number[i], number[j]);
  for (Index v = 3600; v < edges.vertices; ++v) edges.add(v, v % 3600);
  for (const Ordering ordering : {Ordering::amd, Ordering::nd})
    CHECK(fill(edges, {ordering}) < 3 * edges.vertices);
  CHECK(fill(Edges{}.with_dense_rows(200), {Ordering::nd}) == 200 * 201 / 2);
}

TEST_CASE("dissection tells near twins apart, and takes small and scattered graphs") {
  Random random(6);
  for (int trial = 0; trial < 300; ++trial) {
    const Index n = 2 + random.below(trial % 10 == 0 ? 9000 : 40);
    Edges edges = random_graph(n, random.below(2 * n), random);
    // Cliques, of which only some vertices have vertex 0 as a neighbour.
    for (Index clique = 0; clique < 5; ++clique, edges.vertices += 3) {
      for (Index k = 0; k < 3; ++k) edges.add(edges.vertices + k, edges.vertices + (k + 1) % 3);
      edges.add(0, edges.vertices + random.below(3));
    }
    const Analysis analysis(Method::cholesky, laplacian<double>(edges, 1).pattern(),
                            {Ordering::nd});
    std::vector<Index> sorted = analysis.permutation();
    std::ranges::sort(sorted);
    REQUIRE(std::ranges::equal(sorted, std::views::iota(Index{0}, edges.vertices)));
    CHECK(analysis.factor_entries() == merge_fill(edges, analysis.permutation()));
  }
}

TEST_CASE("each ordering does what it is for") {
  Random random(2);
  const std::vector<Index> number = random.permutation(4000);
  Edges shuffled{4000};
  for (const auto& [i, j] : grid(400, 10).list) shuffled.add(number[i], number[j]);
  CHECK(fill(shuffled, {Ordering::rcm}) <= 4000 * 12);
  CHECK(fill(shuffled, {Ordering::none}) > 4000 * 100);
  CHECK(fill(Edges{999}.with_dense_rows(1), {Ordering::amd}) == 1999);
  const Edges cube = grid(24, 24, 24);
  CHECK(fill(cube, {Ordering::nd}) < fill(cube, {Ordering::amd}));
  CHECK(Analysis(Method::cholesky, laplacian<double>(cube, 6).pattern()).ordering() ==
        Ordering::nd);
  CHECK(Analysis(Method::cholesky, laplacian<double>(grid(9, 9), 4).pattern()).ordering() ==
        Ordering::amd);
}

TEST_CASE("dissection is close to METIS, and the same for any number of threads") {
  Random random(3);
  Edges power_law{30000};
  for (Index v = 1; v < power_law.vertices; ++v)
    power_law.add(v, random.below(1 + random.below(v)));
  Edges three_unknowns{3 * 8000};
  for (const auto& [i, j] : grid(20, 20, 20).list) {
    for (Index k = 0; k < 9; ++k) three_unknowns.add(3 * i + k / 3, 3 * j + k % 3);
  }
  for (Index v = 0; v < three_unknowns.vertices; ++v)
    three_unknowns.add(v, v / 3 * 3 + (v + 1) % 3);
  for (const Edges& edges : {grid(310, 290), grid(37, 35, 33), grid(150, 150).with_dense_rows(3),
                             three_unknowns, power_law, random_graph(40000, 24000, random),
                             random_graph(4000, 12000, random), grid(50000, 1)}) {
    const SparsePattern pattern = laplacian<double>(edges, 1).pattern();
    const Analysis analysis(Method::cholesky, pattern, {.ordering = Ordering::nd, .threads = 1});
    std::vector<Index> sorted = analysis.permutation();
    std::ranges::sort(sorted);
    CHECK(std::ranges::equal(sorted, std::views::iota(Index{0}, edges.vertices)));
    CHECK(static_cast<double>(analysis.factor_entries()) <
          1.25 * static_cast<double>(fill(edges, {Ordering::metis})));
    for (const int threads : {2, 3, 16}) {
      CHECK(Analysis(Method::cholesky, pattern, {.ordering = Ordering::nd, .threads = threads})
                .permutation() == analysis.permutation());
    }
  }
}

TEST_CASE("the caller's permutation is used, in the pattern's base") {
  const auto a =
      entries(3, 3, {{1, 1, 4}, {2, 1, 1}, {3, 1, 1}, {2, 2, 2}, {3, 3, 2}}, Symmetry::symmetric);
  CHECK(Analysis(Method::cholesky, a.pattern(), {.permutation = {1, 2, 3}}).factor_entries() == 6);
  Cholesky cholesky(Device::open("cpu"), a, {.permutation = {3, 2, 1}});
  CHECK(cholesky.analysis().ordering() == Ordering::given);
  CHECK(cholesky.analysis().factor_entries() == 5);
  check_close(solution(cholesky, {9, 5, 7}), {1, 2, 3});
  const auto refused = [&](const AnalysisOptions& options) {
    return failure<InvalidArgument>(
        [&] { const Analysis analysis(Method::cholesky, a.pattern(), options); });
  };
  check_contains(refused({.permutation = {0, 1, 2}}), "outside 1..3");
  check_contains(refused({.permutation = {1, 2, 2}}), "2 twice");
  check_contains(refused({Ordering::given}), "0 entries");
  check_contains(refused({Ordering::amd, {1, 2, 3}}), "drop one");
}

TEST_CASE("index arrays that describe no matrix are refused") {
  using V = std::vector<int>;
  const auto refused = failure<InvalidArgument>;
  check_contains(refused([] { SparsePattern::coo(2, 2, V{0, 2}, V{0, 1}); }),
                 "row 2, outside 0..1");
  check_contains(refused([] { SparsePattern::coo(2, 2, V{1, 2}, V{0, 1}, {.base = 1}); }),
                 "column 0");
  check_contains(refused([] { SparsePattern::coo(2, 2, V{0}, std::vector{Index{1} << 32}); }),
                 "4294967296");
  check_contains(refused([] { SparsePattern::coo(2, 2, V{0}, V{0, 1}); }), "1 row indices but 2");
  check_contains(refused([] { SparsePattern::coo(2, 2, V{}, V{}, {.base = 2}); }), "0 or 1");
  check_contains(refused([] { SparsePattern::coo(-1, 2, V{}, V{}); }), "negative");
  check_contains(refused([] { SparsePattern::coo(Index{1} << 31, 2, V{}, V{}); }), "limit");
  check_contains(refused([] { SparsePattern::coo(2, 3, V{}, V{}, {Symmetry::symmetric}); }),
                 "square");
  check_contains(refused([] { SparsePattern::csr(2, 2, V{0, 1}, V{0}); }), "need 3");
  check_contains(refused([] { SparsePattern::csr(2, 2, V{1, 2, 3}, V{0, 1}); }), "from 0 to 2");
  check_contains(refused([] { SparsePattern::csc(2, 2, V{0, 9, 2}, V{0, 1}); }), "decrease");
  check_contains(
      refused([] { SparsePattern::coo(3, 3, V{1, 0, 2}, V{0, 1, 0}, {Symmetry::symmetric}); }),
      "both whole");
  check_contains(
      refused([] { SparseMatrix<double>(SparsePattern::coo(1, 1, V{0}, V{0}), {1, 2}); }),
      "2 values");
}

TEST_SUITE_END;

}  // namespace
}  // namespace carya::test
