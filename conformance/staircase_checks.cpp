// One process's share of a distributed SYMV or HEMV.
#include "checks.hpp"
#include "guarded.hpp"

namespace carya::conformance {
namespace {

/// Deals the indices below n out in blocks, and returns those of the second of `processes`.
std::vector<Index> dealt(Index n, Index block, Index processes) {
  std::vector<Index> own;
  for (Index i = 0; i < n; ++i) {
    if (i / block % processes == 1 % processes) own.push_back(i);
  }
  return own;
}

template <Scalar T>
void try_staircase(const Device& device, const std::vector<Index>& rows,
                   const std::vector<Index>& columns, bool is_lower, bool is_hermitian,
                   Random& random) {
  const Index m = std::ssize(rows);
  const Index n = std::ssize(columns);
  auto a = Guarded<T>::matrix(m, n, random);
  auto x = Guarded<T>::matrix(m + n, 1, random).filled(random);
  auto y = Guarded<T>::matrix(m + n, 1, random);
  std::vector<std::int32_t> edges;
  std::vector<Precise<T>> sums(m + n);
  for (Index j = 0; j < n; ++j) {
    const auto [above, below] = std::ranges::equal_range(rows, columns[j]);
    for (const auto edge : {above, below})
      edges.push_back(static_cast<std::int32_t>(edge - rows.begin()));
    for (Index i = 0; i < m; ++i) {
      if (is_lower ? rows[i] < columns[j] : rows[i] > columns[j]) continue;
      T entry = a(i, j) = random.value<T>();
      if (rows[i] == columns[j] && is_hermitian) entry = std::real(entry);
      sums[i] += Precise<T>(entry) * x(m + j);
      if (rows[i] != columns[j])
        sums[m + j] += Precise<T>(is_hermitian ? conjugate(entry) : entry) * x(i);
    }
  }
  const std::string what = text("staircase, ", m, " x ", n, is_lower ? ", lower" : ", upper");
  run_repeatably(device, m * n > 100000, what, [&](const Device& queue) {
    staircase<T>({a.on(queue), is_lower}, is_hermitian, Vector<std::int32_t>(queue, edges),
                 x.on(queue), y.on(queue));
    return y.result();
  });
  y.verify(m + n, what, [&](Index i, Index /*column*/) { return sums[i]; });
}

template <Scalar T>
void check_staircase(const Device& device, Depth depth) {
  Random random(1);
  for (int round = 0; round < at_depth(depth, 8, 24, 80); ++round) {
    const Index n = round < 2 ? at_depth(depth, 700, 1300, 2500) : 1 + random.below(300);
    const auto some = [&] {
      return dealt(n, 1 + random.below(round % 3 == 0 ? 4 : 70),
                   1 + random.below(round < 2 ? 2 : 3));
    };
    const std::vector<Index> rows = some();
    try_staircase<T>(device, rows, round % 5 == 0 ? rows : some(), round % 2 == 0, round % 4 < 3,
                     random);
  }
}

}  // namespace

void add_staircase_checks(std::vector<Check>& checks) {
  for_each_scalar([&]<Scalar T>(const std::string& type) {
    checks.push_back({"staircase, " + type, {"dense"}, check_staircase<T>});
  });
}

}  // namespace carya::conformance
