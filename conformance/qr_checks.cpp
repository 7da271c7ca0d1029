// Sparse QR: least squares, minimum norm and rank.
#include "factor_support.hpp"

namespace carya::conformance {
namespace {

/// A well-conditioned square matrix, with more rows that each join the ends of an edge.
template <Scalar T>
Triplets<T> tall(const Edges& edges, Random& random) {
  Triplets<T> a = unsymmetric<T>(edges, random);
  for (std::size_t e = 0; e < std::min<std::size_t>(edges.list.size(), 2 * edges.vertices);
       e += 2, ++a.rows) {
    a.add(a.rows, edges.list[e].first, random.value<T>());
    a.add(a.rows, edges.list[e].second, random.value<T>());
  }
  ++a.rows;  // An empty one.
  return a;
}

template <Scalar T>
void check_qr_shapes(const Device& device, Depth depth) {
  Random random(12);
  for (const auto& [name, edges, ordering] : shapes(std::min(depth, Depth::quick), random)) {
    const SparseMatrix<T> a = tall<T>(edges, random).matrix();
    Qr<T> qr(device, a, {ordering});
    require(qr.status().rank == a.columns(), name, ": the rank is ", qr.status().rank);
    const std::vector<T> b = random.values<T>(a.rows() * (1 + random.below(2)));
    const double error = errors_of(a, sweep(qr, b), b).least_squares;
    require(error <= 64 * epsilon<T>, name, ": the sweeps leave a least-squares error of ", error);

    // The shortest solution of A^H y = c is the one in the range of A.
    const std::vector<T> c = random.values<T>(a.columns());
    const std::vector<T> y = sweep(qr, c, Transpose::conjugate);
    const double unsolved = backward_error(transposed(a, true), y, c);
    require(unsolved <= 256 * epsilon<T>, name, ": the transposed sweeps leave an error of ",
            unsolved);
    const double outside = backward_error(a, sweep(qr, y), y);
    require(outside <= 4096 * epsilon<T>, name, ": the solution is not the shortest, by ", outside);
  }
}

/// Appends columns that are sums of two others, so that the rank stays.
template <Scalar T>
Triplets<T> with_dependent_columns(Triplets<T> a, Index count, Random& random) {
  const Index independent = a.columns;
  const std::size_t entries = a.values.size();
  for (; a.columns < independent + count; ++a.columns) {
    const Index first = random.below(independent);
    for (std::size_t e = 0; e < entries && a.columns % 7 != 0; ++e) {
      if (a.column[e] == first || a.column[e] == (first + 1) % independent)
        a.add(a.row[e], a.columns, a.values[e]);
    }
  }
  return a;
}

template <Scalar T>
void check_rank(const Device& device, Depth depth) {
  Random random(13);
  for (int trial = 0; trial < at_depth(depth, 4, 8, 40); ++trial) {
    const Index rank = 1 + random.below(trial % 4 == 0 && depth != Depth::brief ? 400 : 60);
    const Triplets<T> base = tall<T>(random_graph(rank, 2 * rank, random), random);
    // Every third matrix is square.
    const Index extra = trial % 3 == 0 ? base.rows - rank : 1 + random.below(2 * rank);
    const SparseMatrix<T> own = with_dependent_columns(base, extra, random).matrix();
    const SparseMatrix<T> a = trial % 2 == 0 ? own : transposed(own, false);
    Qr<T> qr(device, a, {static_cast<Ordering>(trial % 6)});
    require(qr.status().rank == rank, "a ", a.rows(), " x ", a.columns(), " matrix of rank ", rank,
            " gets rank ", qr.status().rank);
    const std::vector<T> b = random.values<T>(a.rows());
    std::vector<T> x(a.columns());
    qr.solve(b, x);
    const double error = errors_of(a, x, b).least_squares;
    require(error <= 64 * epsilon<T>, "a ", a.rows(), " x ", a.columns(), " matrix of rank ", rank,
            " leaves a least-squares error of ", error);
  }
}

template <Scalar T>
void check_qr_bits(const Device& device, Depth depth) {
  Random random(14);
  const Edges edges = at_depth(depth, grid(5, 5, 4), grid(10, 9, 8), grid(15, 16, 14));
  const SparseMatrix<T> a = tall<T>(edges, random).matrix();
  require_same_bits(device, Analysis(Method::qr, a, {Ordering::nd}), a,
                    tall<T>(edges, random).matrix());
}

}  // namespace

void add_qr_checks(std::vector<Check>& checks) {
  const std::vector<std::string> groups{"sparse", "fronts"};
  for_each_scalar([&]<Scalar T>(const std::string& type) {
    checks.push_back({"qr on all shapes, " + type, groups, check_qr_shapes<T>});
    checks.push_back({"qr finds the rank, " + type, groups, check_rank<T>});
    checks.push_back({"qr repeats its bits, " + type, groups, check_qr_bits<T>});
  });
}

}  // namespace carya::conformance
