// SYMV and HEMV. Every entry that must not be read holds NaN, and all of y's neighbours are
// watched.
#include <array>
#include <carya/blas.hpp>

#include "checks.hpp"
#include "support.hpp"

namespace carya::conformance {
namespace {

template <Scalar T>
struct Case {
  Index n;
  bool is_lower, is_hermitian;
  Index offset, padding;  ///< Before each operand, and after each column.
  Index x_stride, y_stride;
  T alpha, beta;

  friend std::ostream& operator<<(std::ostream& out, const Case& c) {
    return out << (c.is_hermitian ? "hemv" : "symv") << (c.is_lower ? ", lower" : ", upper")
               << ", n = " << c.n << ", lda = " << c.n + c.padding << ", offset " << c.offset
               << ", strides " << c.x_stride << " and " << c.y_stride << ", alpha = " << c.alpha
               << ", beta = " << c.beta << ": ";
  }
};

template <Scalar T>
class Trial {
 public:
  Trial(const Case<T>& c, Random& random)
      : c_(c),
        a_(poisoned(c.n * (c.n + c.padding))),
        x_(poisoned(c.n * std::abs(c.x_stride))),
        y_(poisoned(c.n * std::abs(c.y_stride))) {
    for (Index j = 0; j < c.n; ++j) {
      if (c.beta != T{}) y_[at(j, c.y_stride)] = random.value<T>();
      if (c.alpha == T{}) continue;
      x_[at(j, c.x_stride)] = random.value<T>();
      for (Index i = first_row(j); i < end_row(j); ++i) entry(i, j) = random.value<T>();
      if (c.is_hermitian) entry(j, j) = make_scalar<T>(random.value(), std::imag(not_a_number<T>));
    }
  }

  /// All of y's memory after the call.
  [[nodiscard]] std::vector<T> run(const Device& device) const {
    const Vector<T> a(device, a_);
    const Vector<T> x(device, x_);
    const Vector<T> y(device, y_);
    const auto matrix = matrix_view(device, a.data() + c_.offset, c_.n, c_.n, c_.n + c_.padding);
    (c_.is_hermitian ? hemv<T>
                     : symv<T>)(c_.alpha, c_.is_lower ? lower(matrix) : upper(matrix),
                                vector_view(device, x.data() + c_.offset, c_.n, c_.x_stride),
                                c_.beta,
                                vector_view(device, y.data() + c_.offset, c_.n, c_.y_stride));
    return y.download();
  }

  /// Any order of adding n terms is within (n + a few) epsilon of the sum of their sizes. Random
  /// terms stay within a multiple of sqrt(n), which still shows one lost term in single precision.
  void verify(std::vector<T> result) {
    std::vector<Wide<T>> sum(c_.n);
    std::vector<double> size(c_.n);
    const auto add = [&](Index i, T a, T x) {
      sum[i] += Wide<T>(a) * Wide<T>(x);
      size[i] += std::sqrt(std::norm(a) * std::norm(x));
    };
    for (Index j = 0; j < c_.n && c_.alpha != T{}; ++j) {
      for (Index i = first_row(j); i < end_row(j); ++i) {
        const T a = entry(i, j);
        add(i, i == j && c_.is_hermitian ? std::real(a) : a, x_[at(j, c_.x_stride)]);
        if (i != j) add(j, c_.is_hermitian ? conjugate(a) : a, x_[at(i, c_.x_stride)]);
      }
    }
    const double roundings = 4 + std::sqrt(static_cast<double>(c_.n));
    for (Index i = 0; i < c_.n; ++i) {
      const Index e = at(i, c_.y_stride);
      const Wide<T> old = c_.beta == T{} ? Wide<T>{} : Wide<T>(c_.beta) * Wide<T>(y_[e]);
      const Wide<T> expected = Wide<T>(c_.alpha) * sum[i] + old;
      const auto bound = roundings * epsilon<T> * (std::abs(c_.alpha) * size[i] + std::abs(old));
      require(std::abs(Wide<T>(result[e]) - expected) <= bound, c_, "y(", i, ") is ", result[e],
              ", not ", expected);
      result[e] = y_[e];
    }
    require(same_bits(result, y_), c_, "memory beside y was written");
  }

 private:
  [[nodiscard]] std::vector<T> poisoned(Index size) const {
    constexpr Index guard = 40;
    return std::vector<T>(c_.offset + size + guard, not_a_number<T>);
  }
  [[nodiscard]] Index at(Index i, Index stride) const {
    return c_.offset + (stride > 0 ? i : i + 1 - c_.n) * stride;
  }
  [[nodiscard]] Index first_row(Index j) const { return c_.is_lower ? j : 0; }
  [[nodiscard]] Index end_row(Index j) const { return c_.is_lower ? c_.n : j + 1; }
  T& entry(Index i, Index j) { return a_[c_.offset + i + j * (c_.n + c_.padding)]; }

  Case<T> c_;
  std::vector<T> a_;
  std::vector<T> x_;
  std::vector<T> y_;
};

template <Scalar T>
Case<T> random_case(Index n, bool is_lower, bool is_hermitian, Random& random) {
  constexpr std::array<Index, 5> strides{1, 1, -1, 3, -2};
  const std::array betas{T{0}, T{1}, random.value<T>()};
  return {n,
          is_lower,
          is_hermitian,
          random.below(4),
          random.below(4),
          strides[random.below(5)],
          strides[random.below(5)],
          random.value<T>(),
          betas[random.below(3)]};
}

template <Scalar T>
void check_against_reference(const Device& device, Depth depth) {
  std::vector<Index> sizes{63, 64, 65, 127, 129, 256, 391, 1030};
  if (depth == Depth::full) sizes.insert(sizes.end(), {513, 768, 1024, 1501, 2113});
  for (Index n = 0; n <= 40; ++n) sizes.push_back(n);
  Random random(2);
  for (const Index n : sizes) {
    for (int kind = 0; kind < (ComplexScalar<T> ? 4 : 2); ++kind) {
      Case<T> c = random_case<T>(n, kind % 2 == 0, kind % 3 == 0, random);
      if (n % 16 == 5) c.alpha = 0;
      Trial<T> trial(c, random);
      trial.verify(trial.run(device));
    }
  }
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
void check_same_bits(const Device& device, Depth depth) {
  const Device own = Device::open(device.info().id);
  Random random(3);
  for (const Index n : {301, depth == Depth::full ? 4203 : 1203}) {
    const Case<T> c = random_case<T>(n, random.below(2) == 0, true, random);
    Trial<T> trial(c, random);
    const std::vector<T> first = trial.run(device);
    trial.verify(first);
    for (const int threads : {1, 2, 3, 16}) {
      own.set_threads(threads);
      require(same_bits(trial.run(own), first), c, "the bits differ with ", threads, " threads");
    }
  }
}

}  // namespace

void add_symv_checks(std::vector<Check>& checks) {
  for_each_scalar([&]<Scalar T>(const std::string& type) {
    checks.push_back({"symv against a reference, " + type, {"dense"}, check_against_reference<T>});
    checks.push_back({"symv exact sums, " + type, {"dense"}, check_exact_sums<T>});
    checks.push_back({"symv repeats its bits, " + type, {"dense"}, check_same_bits<T>});
  });
}

}  // namespace carya::conformance
