// SYMV and HEMV.
#include "checks.hpp"
#include "guarded.hpp"

namespace carya::conformance {
namespace {

template <DenseScalar T>
void try_product(const Device& device, Index n, Index vectors, bool is_lower, bool is_hermitian,
                 Random& random, std::optional<bool> has_alpha = {}, bool by_rows = false) {
  const Coefficients<T> c(random, has_alpha);
  auto a = Guarded<T>::matrix(n, n, random, by_rows);
  auto x = Guarded<T>::vectors(n, random, vectors).filled(random, c.has_alpha());
  auto y = Guarded<T>::vectors(n, random, vectors).filled(random, c.has_beta());
  std::vector<Precise<T>> product(n * vectors);
  std::vector<Precise<T>> precise_x(n * vectors);
  for (Index e = 0; e < n * vectors; ++e) precise_x[e] = x(e % n, e / n);
  for (Index j = 0; j < n && c.has_alpha(); ++j) {
    for (Index i = is_lower ? j : 0; i < (is_lower ? n : j + 1); ++i) {
      T entry = a(i, j) = random.value<T>();
      if (i == j && is_hermitian) {
        a(j, j) = make_scalar<T>(random.value(), std::numeric_limits<double>::quiet_NaN());
        entry = real_part(a(j, j));
      }
      const Precise<T> own(entry);
      const Precise<T> mirrored(own.re, is_hermitian ? -own.im : own.im, own.size);
      for (Index k = 0; k < vectors; ++k) {
        product[i + k * n] += own * precise_x[j + k * n];
        if (i != j) product[j + k * n] += mirrored * precise_x[i + k * n];
      }
    }
  }
  const std::string what = text(is_hermitian ? "hemv" : "symv", is_lower ? ", lower" : ", upper",
                                ", n = ", n, ", ", vectors, " vectors");
  run_repeatably(device, n > 300, what, [&](const Device& queue) {
    const Triangle<T> triangle{a.on(queue), is_lower};
    c.pass(queue, [&](const auto& alpha, const auto& beta) {
      is_hermitian ? hemv(alpha, triangle, x.on(queue), beta, y.on(queue))
                   : symv(alpha, triangle, x.on(queue), beta, y.on(queue));
    });
    return y.result();
  });
  y.verify(n, what, [&](Index i, Index k) { return c.combine(product[i + k * n], y(i, k)); });
}

template <DenseScalar T>
void check_symv_values(const Device& device, Depth depth) {
  std::vector<Index> sizes{63, 64, 65, 127, 129, 256, 391};
  for (Index n = 0; n <= 40; n += depth == Depth::brief ? 13 : 1) sizes.push_back(n);
  if (depth == Depth::full && Scalar<T>)
    sizes.insert(sizes.end(), {513, 768, 1024, 1030, 1501, 2113});
  Random random(2);
  for (const Index n : sizes) {
    for (int kind = 0; kind < (has_imaginary_part<T> ? 4 : 2); ++kind)
      try_product<T>(device, n, 1, kind % 2 == 0, kind % 3 == 0, random, true);
  }
  for (int kind = 0; kind < (depth == Depth::full ? 2 : 1); ++kind)
    try_product<T>(device, sizeof(T) <= 4 ? 1661 : 1301, 1, kind == 0, true, random, true);
  for (int round = 0; round < 6; ++round) try_product<T>(device, 33, 1, true, true, random, false);
}

template <DenseScalar T>
void check_by_rows(const Device& device, Depth /*depth*/) {
  Random random(4);
  for (const auto& [n, vectors] : {std::pair(1, 1), {7, 1}, {130, 1}, {70, 3}}) {
    for (int kind = 0; kind < 4; ++kind)
      try_product<T>(device, n, vectors, kind % 2 == 0, kind < 2, random, true, true);
  }
  try_product<T>(device, 1301, 1, true, true, random, true, true);
}

/// A(i, j) = min(i, j) and x = 1 give y(i) = i (i + 1) / 2 + i (n - i), exactly in every type.
template <Scalar T>
void check_exact_sums(const Device& device, Depth /*depth*/) {
  for (Index n = 1; n <= 40; ++n) {
    for (const bool is_lower : {true, false}) {
      std::vector<T> values(n * n, not_a_number<T>);
      for (Index j = 0; j < n; ++j) {
        for (Index i = j; i < n; ++i)
          values[is_lower ? i + j * n : j + i * n] = static_cast<Real<T>>(j + 1);
      }
      const Matrix<T> a(device, n, n, values);
      const Vector<T> y(device, std::vector<T>(n, not_a_number<T>));
      hemv(1, is_lower ? lower(a) : upper(a), Vector<T>(device, std::vector<T>(n, 1)), 0, y);
      const std::vector<T> result = y.download();
      for (Index i = 1; i <= n; ++i) {
        const Index expected = i * (i + 1) / 2 + i * (n - i);
        require(result[i - 1] == static_cast<Real<T>>(expected), "n = ", n, ": y(", i, ") is ",
                result[i - 1], ", not ", expected);
      }
    }
  }
}

template <Scalar T>
void check_symv_bits(const Device& device, Depth depth) {
  Random random(3);
  for (const Index n : {301, depth == Depth::full ? 4203 : 1203})
    try_product<T>(device, n, 1, random.below(2) == 0, true, random, true);
}

template <DenseScalar T>
void check_several_vectors(const Device& device, Depth depth) {
  Random random(3);
  for (const Index vectors : {0, 2, 3, 4, 5, 8, 9, 19}) {
    for (const Index n : {Index{1}, 2 + random.below(60),
                          vectors > 8 || depth == Depth::brief ? 70 : 130 + random.below(250)})
      try_product<T>(device, n, vectors, random.below(2) == 0, random.below(2) == 0, random);
  }
}

/// A(i, j) follows from (i + j) mod 21, and is small and whole like x. So every sum is exact, and
/// they repeat, which lets n be large.
template <DenseScalar T>
class WholeProblem {
 public:
  WholeProblem(const Device& device, Index n, bool is_lower, Index vectors)
      : is_lower_(is_lower), a_(device, n, n), x_(device, n, vectors), expected_(n * vectors) {
    constexpr Index period = 21;
    const auto whole = [](Index re, Index im) {
      return make_scalar<T>(static_cast<double>(re), static_cast<double>(im));
    };
    std::vector<T> ramp(2 * n);
    for (Index k = 0; k < 2 * n; ++k) ramp[k] = whole(k % 7 - 3, k % 3 - 1);
    constexpr Index run = 512;
    std::vector<T> columns;
    for (Index left = 0; left < n; left += run) {
      const Index count = std::min(run, n - left);
      columns.assign(n * count, not_a_number<T>);
      for (Index j = left; j < left + count; ++j) {
        const Index top = is_lower ? j : 0;
        std::copy_n(&ramp[top + j], is_lower ? n - j : j + 1, &columns[top + (j - left) * n]);
      }
      a_.block(0, left, n, count).upload(columns);
    }
    std::vector<T> x(n * vectors);
    Random random(n);
    for (T& value : x) value = whole(random.below(5) - 2, 1);
    x_.upload(x);
    for (Index k = 0; k < vectors; ++k) {
      for (Index i = 0; i < n; ++i) {
        Computed<T> sum{};
        for (Index j = 0; j < n && i < period; ++j) sum += ramp[i + j] * x[j + k * n];
        expected_[i + k * n] = i < period ? T(sum) : expected_[i - period + k * n];
      }
    }
  }

  /// With the first of its vectors.
  void verify(const std::string& shape, Index vectors) const {
    const Index n = a_.rows();
    const Matrix<T> y(a_.device(), n, vectors, std::vector(n * vectors, not_a_number<T>));
    symv(1, Triangle<T>{a_, is_lower_}, x_.block(0, 0, n, vectors), 0, y);
    require(std::ranges::equal(y.download(), std::span(expected_).first(n * vectors)), shape,
            is_lower_ ? ", lower" : ", upper", ", n = ", n, ", ", vectors,
            " vectors: a sum of whole numbers is wrong");
  }

 private:
  bool is_lower_;
  Matrix<T> a_;
  Matrix<T> x_;
  std::vector<T> expected_;
};

template <DenseScalar T>
void check_symv_shapes(const Device& device, Depth depth) {
  const Device own = Device::open(device.info().id);
  const bool is_large = depth == Depth::full && !device.info().is_host;
  for (const bool is_lower : {true, false}) {
    for (const Index n : {Index{37}, depth == Depth::brief ? 1030
                                     : is_large            ? 5203
                                                           : Index{1203}}) {
      const WholeProblem<T> problem(own, n, is_lower, 1);
      const std::string type(type_letters<T>());
      const std::vector<std::string> shapes = symv_shapes(own, type, n);
      for (std::size_t s = 0; s < shapes.size(); s += depth == Depth::brief ? 11 : 1) {
        use_tuning(own, {{type, is_lower, n, shapes[s]}});
        problem.verify(shapes[s], 1);
      }
    }
    use_tuning(own, {});
    if (depth != Depth::full) continue;
    const WholeProblem<T> problem(own, is_large ? 7001 : 1501, is_lower, 7);
    for (const Index vectors : {1, 2, 4, 7}) problem.verify("the default", vectors);
  }
}

}  // namespace

void add_symv_checks(std::vector<Check>& checks) {
  for_each_dense_scalar([&]<DenseScalar T>(const std::string& type) {
    checks.push_back({"symv against a reference, " + type, {"dense"}, check_symv_values<T>});
    checks.push_back({"symv by rows, " + type, {"dense"}, check_by_rows<T>});
    checks.push_back({"symv on several vectors, " + type, {"dense"}, check_several_vectors<T>});
    checks.push_back({"symv in every shape, " + type, {"dense"}, check_symv_shapes<T>});
  });
  for_each_scalar([&]<Scalar T>(const std::string& type) {
    checks.push_back({"symv exact sums, " + type, {"dense"}, check_exact_sums<T>});
    checks.push_back({"symv repeats its bits, " + type, {"dense"}, check_symv_bits<T>});
  });
}

}  // namespace carya::conformance
