// Many matrices with one pattern.
#include "support.hpp"

namespace carya::test {
namespace {

template <Scalar T>
std::vector<T> joined(const std::vector<SparseMatrix<T>>& matrices) {
  std::vector<T> values;
  for (const auto& a : matrices) values.insert(values.end(), a.values().begin(), a.values().end());
  return values;
}

template <Scalar T>
std::vector<T> column(const std::vector<T>& all, Index rows, Index j) {
  return {all.begin() + j * rows, all.begin() + (j + 1) * rows};
}

template <Scalar T>
SparseMatrix<T> sample(Method method, Random& random) {
  const Edges edges = grid(9, 8, 3);
  if (method == Method::cholesky) return dominant<T>(edges, random);
  if (method == Method::ldlt) return saddle_point<T>(edges, 70, random).matrix(Symmetry::hermitian);
  return unsymmetric<T>(edges, random).matrix();
}

/// The springs of a chain, with its first end held by a spring of that stiffness.
SparseMatrix<double> chain(double hold, double weight = 0.1) {
  SparseMatrix<double> a = neumann(grid(50, 1), weight);
  a.values()[0] += hold;
  return a;
}

TEST_SUITE_BEGIN("device");

TEST_CASE_TEMPLATE("each matrix of a batch is solved to its own scale", T, float, double,
                   std::complex<float>, Complex) {
  on_each_device([](const Device& device) {
    Random random(1);
    for (const Method method : {Method::cholesky, Method::ldlt, Method::lu, Method::qr}) {
      std::vector<SparseMatrix<T>> matrices;
      for (const float scale : {1.0F, 1e-12F, 3.0F, 1e12F, 0.5F}) {
        for (T& value : matrices.emplace_back(sample<T>(method, random)).values()) value *= scale;
      }
      const Index n = matrices[0].rows();
      const Analysis analysis(method, matrices[0]);
      Batch<T> batch(device, analysis, 5);
      batch.refactor(joined(matrices));
      for (const Transpose transpose : {Transpose::no, Transpose::yes, Transpose::conjugate}) {
        const std::vector<T> b = random.values<T>(n * 10);
        std::vector<T> x(b.size());
        CHECK(batch.solve(b, x, transpose).backward_error <= 32 * epsilon<T>);
        for (Index j = 0; j < 10; ++j) {
          const SparseMatrix<T>& a = matrices[j % 5];
          CHECK(backward_error(transpose == Transpose::no
                                   ? a
                                   : transposed(a, transpose == Transpose::conjugate),
                               column(x, n, j), column(b, n, j)) <= 32 * epsilon<T>);
        }
      }
      for (Index k = 0; k < 5; ++k) {
        Factorization<T> alone(device, analysis);
        alone.refactor(matrices[k].values());
        CHECK(batch.status(k).rank == n);
        CHECK(batch.status(k).inertia == alone.status().inertia);
      }
    }
  });
}

TEST_CASE("a batch takes strided views on the device, and repeats its bits") {
  on_each_device([](const Device& shared) {
    Random random(2);
    constexpr Index size = 300;
    std::vector<SparseMatrix<double>> matrices;
    matrices.reserve(size);
    for (Index k = 0; k < size; ++k) matrices.push_back(sample<double>(Method::lu, random));
    const Index n = matrices[0].rows();
    const Index given = matrices[0].pattern().given();
    const std::vector<double> b = random.values<double>(n * size);
    std::vector<double> expected(b.size());
    Batch<double> first(shared, Analysis(Method::lu, matrices[0]), size);
    first.refactor(joined(matrices));
    first.solve(b, expected);
    for (const int threads : {1, 3, 16}) {
      const Device device = Device::open(shared.info().id);
      device.set_threads(threads);
      const Matrix<double> values(device, given + 3, size);
      const Matrix<double> x(device, n + 1, size);
      values.block(2, 0, given, size).upload(joined(matrices));
      x.block(1, 0, n, size).upload(b);
      Batch<double> batch(device, Analysis(Method::lu, matrices[0]), size);
      batch.refactor(values.block(2, 0, given, size));
      batch.solve(x.block(1, 0, n, size), x.block(1, 0, n, size));
      CHECK(same_bits(x.block(1, 0, n, size).download(), expected));
    }
  });
}

TEST_CASE("a matrix that fails is named, and spoils no other") {
  on_each_device([](const Device& device) {
    const std::vector matrices{chain(1), chain(0), chain(1e-9), chain(-1), chain(0, 1), chain(2)};
    const std::vector<double> b(300, 1);
    for (const Method method : {Method::cholesky, Method::ldlt, Method::lu}) {
      Batch<double> batch(device, Analysis(method, matrices[0]), 6);
      std::vector<double> x(b.size());
      check_contains(failure<PivotError>([&] { batch.refactor(joined(matrices)); }),
                     "matrix 1 of the batch: the matrix is ");
      check_contains(failure<InvalidArgument>([&] { batch.solve(b, x); }), "no factors");
      CHECK(batch.try_refactor(joined(matrices)) == (method == Method::cholesky ? 3 : 2));
      batch.solve(b, x);
      for (Index k = 0; k < 6; ++k) {
        const bool fails = k == 1 || k == 4 || (k == 3 && method == Method::cholesky);
        CHECK((batch.status(k).outcome != Outcome::factored) == fails);
        CHECK(std::isnan(x[50 * k]) == fails);
        if (!fails) CHECK(backward_error(matrices[k], column(x, 50, k), column(b, 50, k)) < 1e-14);
      }
      if (method == Method::ldlt) CHECK(batch.status(3).inertia == Inertia{49, 1, 0});
      CHECK(batch.try_refactor(joined(std::vector(6, chain(1)))) == 0);
      batch.solve(b, x);
      CHECK(x[50] == doctest::Approx(50));
    }
  });
}

TEST_CASE("a matrix of a batch whose values need other pivots recovers") {
  on_each_device([](const Device& device) {
    const auto a = [](double diagonal, double other) {
      return entries(2, 2, {{1, 1, diagonal}, {2, 1, other}, {1, 2, other}, {2, 2, diagonal}});
    };
    SparseMatrix<double> skewed = a(1, 2);
    skewed.values()[0] = 1e-30;
    skewed.values()[2] = 2e-30;
    skewed.values()[3] = 1;
    Batch<double> batch(device, Analysis(Method::lu, a(2, 1)), 3);
    batch.refactor(joined<double>({a(2, 1), a(0, 1), skewed}));
    std::vector<double> x(6);
    batch.solve(std::vector<double>{4, 5, 2, 1, 5e-30, 4}, x);
    check_close(x, {1, 2, 1, 2, 1, 2});
  });
}

TEST_CASE("a batch refuses bad input") {
  on_each_device([](const Device& device) {
    const auto refused = failure<InvalidArgument>;
    const Analysis analysis(Method::cholesky, chain(1));
    check_contains(refused([&] { Batch<double>(device, analysis, 0); }), "size of the batch is 0");
    check_contains(refused([&] { Batch<double>(device, analysis, 1 << 30); }), "split it");
    Batch<double> batch(device, analysis, 2);
    check_contains(refused([&] { batch.refactor(chain(1).values()); }), "99 values, not 99 x 2");
    check_contains(refused([&] { batch.try_refactor(joined<double>({chain(1), chain(NAN)})); }),
                   "matrix 1 of the batch: the matrix holds nan at row 0, column 0");
    batch.refactor(joined<double>({chain(1), chain(2)}));
    std::vector<double> b(100, 1);
    std::vector<double> x(100);
    check_contains(refused([&] { batch.solve(std::span(b).first(50), std::span(x).first(50)); }),
                   "multiple of 100");
    check_contains(refused([&] { (void)batch.status(2); }), "no matrix 2");
    b[57] = INFINITY;
    check_contains(refused([&] { batch.solve(b, x); }),
                   "matrix 1 of the batch: the right-hand side holds NaN or Inf at row 7");
  });
}

TEST_SUITE_END;

}  // namespace
}  // namespace carya::test
