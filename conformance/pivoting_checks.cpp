// LU and LDLT. An analysis of the pattern alone knows no good pivots, so it makes the backend delay
// them.
#include "factor_support.hpp"

namespace carya::conformance {
namespace {

/// Without refinement, threshold pivoting loses what its growth costs: up to 100 at each step.
constexpr double growth = 1e4;

template <Scalar T>
void require_solves(Factorization<T>& factors, const SparseMatrix<T>& a, const std::string& name,
                    Random& random) {
  for (const Transpose transpose : {Transpose::no, Transpose::yes, Transpose::conjugate}) {
    const SparseMatrix<T> system =
        transpose == Transpose::no ? a : transposed(a, transpose == Transpose::conjugate);
    const std::vector<T> b = random.values<T>(a.rows() * (1 + random.below(2)));
    const double bare = backward_error(system, sweep(factors, b, transpose), b);
    require(bare <= growth * epsilon<T>, name, ": the sweeps leave a backward error of ", bare);
    std::vector<T> x(b.size());
    factors.solve(b, x, transpose);
    const double error = backward_error(system, x, b);
    require(error <= 32 * epsilon<T>, name, ": the backward error is ", error);
    if (a.rows() > 5000) break;
  }
}

/// Runs `check` on the factors from an analysis with the values, and from one without.
template <Scalar T, class Check>
void for_both_analyses(const Device& device, Method method, const SparseMatrix<T>& a,
                       Ordering ordering, const Check& check) {
  for (const Analysis& analysis :
       {Analysis(method, a, {ordering}), Analysis(method, a.pattern(), {ordering})}) {
    Factorization<T> factors(device, analysis);
    factors.refactor(a);
    check(factors);
  }
}

template <Scalar T>
void check_lu(const Device& device, Depth depth) {
  Random random(8);
  for (const Shape& shape : shapes(depth, random)) {
    const SparseMatrix<T> a = unsymmetric<T>(shape.edges, random).matrix();
    for_both_analyses(device, Method::lu, a, shape.ordering,
                      [&](Factorization<T>& lu) { require_solves(lu, a, shape.name, random); });
  }
}

template <Scalar T>
void check_ldlt(const Device& device, Depth depth) {
  Random random(9);
  for (const Shape& shape : shapes(depth, random)) {
    const Index n = shape.edges.vertices;
    const Index constraints = (n + 2) / 3;
    // In the natural order every constraint comes first, and is delayed far.
    const Ordering ordering =
        n > 400 && shape.ordering == Ordering::none ? Ordering::rcm : shape.ordering;
    const bool is_hermitian = RealScalar<T> || n % 3 != 0;
    const auto a = saddle_point<T>(shape.edges, constraints, random)
                       .matrix(is_hermitian ? Symmetry::hermitian : Symmetry::symmetric);
    for_both_analyses(device, Method::ldlt, a, ordering, [&](Factorization<T>& ldlt) {
      require_solves(ldlt, a, shape.name, random);
      require(ldlt.status().inertia ==
                  (is_hermitian ? std::optional(Inertia{n, constraints, 0}) : std::nullopt),
              shape.name, ": the inertia is wrong");
    });
  }
}

/// Dense fronts in which every step needs a search: [0 C^H; C 0] has as many negative eigenvalues
/// as positive ones, and its determinant is +-|det C|^2.
template <Scalar T>
void check_dense_pivoting(const Device& device, Depth depth) {
  Random random(10);
  for (const Index n : {1, 2, 17, 50, at_depth(depth, 70, 120, 301)}) {
    Triplets<T> c{n, n};
    for (Index e = 0; e < n * n; ++e) c.add(e % n, e / n, random.value<T>());
    Lu<T> lu(device, c.matrix());
    require_solves(lu, c.matrix(), "dense LU", random);

    Triplets<T> bordered = c;
    bordered.rows = bordered.columns = 2 * n;
    for (Index& i : bordered.row) i += n;
    const SparseMatrix<T> a = bordered.matrix(Symmetry::hermitian);
    for_both_analyses(device, Method::ldlt, a, Ordering::none, [&](Factorization<T>& ldlt) {
      require_solves(ldlt, a, "dense LDLT", random);
      require(ldlt.status().inertia == Inertia{n, n, 0}, "n = ", n, ": the inertia is wrong");
      const auto [log_modulus, sign] = ldlt.log_determinant();
      require(std::abs(log_modulus - 2 * lu.log_determinant().log_modulus) <=
                      growth * epsilon<T> * static_cast<double>(n) &&
                  std::abs(sign - make_scalar<T>(n % 2 == 0 ? 1 : -1, 0)) <= growth * epsilon<T>,
              "n = ", n, ": LU and LDLT disagree on a determinant");
    });
  }
}

/// A large front whose planned pivots pass, but for a few pairs of variables with their large
/// entries off the diagonal: neighbours or not, at the edges of a block of pivots and inside, and
/// beyond it.
template <Scalar T>
void check_spoilt_plan(const Device& device, Depth depth) {
  const Index n = at_depth(depth, 240, 650, 650);
  const std::vector<std::pair<Index, Index>> pairs{{0, 1},        {32, 33},      {63, 64},
                                                   {100, 105},    {170, 230},    {171, n - 1},
                                                   {120, n - 40}, {n - 3, n - 2}};
  std::vector<Index> partner(n);
  std::ranges::iota(partner, 0);
  for (const auto& [i, j] : pairs) std::swap(partner[i], partner[j]);
  Random random(12);
  for (const Method method : {Method::lu, Method::ldlt}) {
    const bool is_lu = method == Method::lu;
    Triplets<T> entries{n, n};
    for (Index i = 0; i < n; ++i) {
      for (Index j = 0; j < (is_lu ? n : i + 1); ++j) {
        const T small = i == j ? make_scalar<T>(0.5, 0) : random.value<T>();
        entries.add(i, j, j == partner[i] ? make_scalar<T>(1300, 0) : small);
      }
    }
    const SparseMatrix<T> a = entries.matrix(is_lu ? Symmetry::general : Symmetry::hermitian);
    Factorization<T> factors(device, Analysis(method, a.pattern(), {Ordering::none}));
    factors.refactor(a);
    require(factors.status().replans == 0, "the plan was replaced");
    require_solves(factors, a, std::string(to_string(method)), random);
    const Index negative = std::ssize(pairs);
    require(is_lu || factors.status().inertia == Inertia{n - negative, negative, 0},
            "the inertia is wrong");
  }
}

template <Scalar T>
void check_pivoted_bits(const Device& device, Depth depth) {
  Random random(11);
  const Edges edges = at_depth(depth, grid(6, 6, 5), grid(12, 11, 10), grid(18, 19, 17));
  const auto require_for = [&](Method method, const auto& make) {
    const SparseMatrix<T> a = make();
    require_same_bits(device, Analysis(method, a.pattern(), {Ordering::nd}), a, make());
  };
  require_for(Method::lu, [&] { return unsymmetric<T>(edges, random).matrix(); });
  require_for(Method::ldlt, [&] {
    return saddle_point<T>(edges, std::min<Index>(500, edges.vertices / 2), random)
        .matrix(Symmetry::hermitian);
  });
}

}  // namespace

void add_pivoting_checks(std::vector<Check>& checks) {
  const std::vector<std::string> groups{"sparse", "fronts"};
  for_each_scalar([&]<Scalar T>(const std::string& type) {
    checks.push_back({"lu on all shapes, " + type, groups, check_lu<T>});
    checks.push_back({"ldlt on all shapes, " + type, groups, check_ldlt<T>});
    checks.push_back({"lu and ldlt on dense fronts, " + type, groups, check_dense_pivoting<T>});
    checks.push_back(
        {"lu and ldlt where planned pivots fail, " + type, groups, check_spoilt_plan<T>});
    checks.push_back({"lu and ldlt repeat their bits, " + type, groups, check_pivoted_bits<T>});
  });
}

}  // namespace carya::conformance
