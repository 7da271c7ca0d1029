// GEMV, SYR2 and HER2.
#include "checks.hpp"
#include "guarded.hpp"

namespace carya::conformance {
namespace {

template <DenseScalar T>
void try_gemv(const Device& device, Index rows, Index columns, Transpose transpose, Random& random,
              bool by_rows = false) {
  const bool is_plain = transpose == Transpose::no;
  const Index inputs = is_plain ? columns : rows;
  // The few large cases must not be spent on alpha = 0.
  const Coefficients<T> c(random, rows * columns > 50000 ? std::optional(true) : std::nullopt);
  auto a = Guarded<T>::matrix(rows, columns, random, by_rows).filled(random, c.has_alpha());
  auto x = Guarded<T>::vectors(inputs, random).filled(random, c.has_alpha());
  auto y = Guarded<T>::vectors(is_plain ? rows : columns, random).filled(random, c.has_beta());
  std::vector<Precise<T>> product(is_plain ? rows : columns);
  for (Index j = 0; j < columns && c.has_alpha(); ++j) {
    for (Index i = 0; i < rows; ++i)
      product[is_plain ? i : j] +=
          Precise<T>(transpose == Transpose::conjugate ? conjugate(a(i, j)) : a(i, j)) *
          x(is_plain ? j : i);
  }
  const std::string what =
      text("gemv, mode ", static_cast<int>(transpose), ", ", rows, " x ", columns);
  run_repeatably(device, rows * columns > 100000, what, [&](const Device& queue) {
    c.pass(queue, [&](const auto& alpha, const auto& beta) {
      gemv(alpha, a.on(queue), x.on(queue), beta, y.on(queue), transpose);
    });
    return y.result();
  });
  y.verify(inputs, what, [&](Index i, Index /*column*/) { return c.combine(product[i], y(i)); });
}

template <DenseScalar T>
void check_gemv(const Device& device, Depth depth) {
  Random random(1);
  std::vector<std::pair<Index, Index>> sizes{{0, 0},     {0, 3},     {3, 0},    {1, 1},
                                             {256, 256}, {3, 20011}, {20011, 3}};
  for (int k = 0; k < at_depth(depth, 3, 20, 60); ++k)
    sizes.emplace_back(1 + random.below(150), 1 + random.below(150));
  if (depth != Depth::brief) sizes.insert(sizes.end(), {{511, 403}, {9001, 37}, {37, 9001}});
  if (depth == Depth::full && Scalar<T>)
    sizes.insert(sizes.end(), {{2101, 1303}, {2, 700001}, {700001, 1}});
  for (const auto& [rows, columns] : sizes) {
    for (const Transpose transpose : {Transpose::no, Transpose::yes, Transpose::conjugate})
      try_gemv<T>(device, rows, columns, transpose, random);
  }
  if (depth == Depth::full && std::same_as<T, std::complex<double>> && !device.info().is_host)
    try_gemv<T>(device, 4501, 4403, Transpose::no, random);
  for (const auto& [rows, columns] :
       {std::pair(0, 2), {1, 5}, {5, 1}, {37, 70}, {3, 20011}, {20011, 3}}) {
    for (const Transpose transpose : {Transpose::no, Transpose::yes, Transpose::conjugate})
      try_gemv<T>(device, rows, columns, transpose, random, true);
  }
}

template <DenseScalar T>
void try_syr2(const Device& device, Index n, bool is_lower, bool is_hermitian, Random& random,
              bool by_rows = false) {
  const Coefficients<T> c(random);
  auto a = Guarded<T>::matrix(n, n, random, by_rows).filled(random);
  auto x = Guarded<T>::vectors(n, random).filled(random, c.has_alpha());
  auto y = Guarded<T>::vectors(n, random).filled(random, c.has_alpha());
  const std::string what =
      text(is_hermitian ? "her2" : "syr2", is_lower ? ", lower" : ", upper", ", n = ", n);
  run_repeatably(device, n > 300, what, [&](const Device& queue) {
    const Triangle<T> triangle{a.on(queue), is_lower};
    c.pass(queue, [&](const auto& alpha, const auto& /*beta*/) {
      is_hermitian ? her2(alpha, x.on(queue), y.on(queue), triangle)
                   : syr2(alpha, x.on(queue), y.on(queue), triangle);
    });
    return a.result();
  });
  const auto mirrored = [&](auto value) {
    return Precise<T>(is_hermitian ? conjugate(value) : value);
  };
  a.verify(1, what, [&](Index i, Index j) -> std::optional<Precise<T>> {
    if (!c.has_alpha() || (is_lower ? i < j : i > j)) return {};
    Precise<T> value = Precise<T>(a(i, j)) + Precise<T>(c.alpha) * x(i) * mirrored(y(j)) +
                       mirrored(c.alpha) * y(i) * mirrored(x(j));
    if (i == j && is_hermitian) value.im = 0;
    return value;
  });
}

template <DenseScalar T>
void check_syr2(const Device& device, Depth depth) {
  Random random(2);
  for (const Index n : {0, 1, 2, 7, 16, 33, 128, 131, depth == Depth::brief ? 3 : 403}) {
    for (int kind = 0; kind < 4; ++kind) try_syr2<T>(device, n, kind % 2 == 0, kind < 2, random);
  }
  for (int kind = 0; kind < 8; ++kind)
    try_syr2<T>(device, 35, kind % 2 == 0, kind < 6, random, true);
}

}  // namespace

void add_level2_checks(std::vector<Check>& checks) {
  for_each_dense_scalar([&]<DenseScalar T>(const std::string& type) {
    checks.push_back({"gemv, " + type, {"dense"}, check_gemv<T>});
    checks.push_back({"syr2, " + type, {"dense"}, check_syr2<T>});
  });
}

}  // namespace carya::conformance
