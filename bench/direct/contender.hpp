// What the benchmark of direct solvers times. Each library is a program of its own.
#pragma once

#include <algorithm>
#include <carya/analysis.hpp>
#include <memory>
#include <string>
#include <vector>

namespace carya::bench {

/// Scalars of the problem's type, as the peers' interfaces take them.
using Bytes = std::vector<std::byte>;

inline Bytes bytes_of(const void* data, std::size_t size) {
  return {static_cast<const std::byte*>(data), static_cast<const std::byte*>(data) + size};
}

template <std::ranges::contiguous_range Items>
Bytes bytes_of(const Items& items) {
  return bytes_of(items.data(), std::span(items).size_bytes());
}

template <class Item>
std::vector<Item> items_of(const Bytes& bytes) {
  std::vector<Item> items(bytes.size() / sizeof(Item));
  std::ranges::copy(bytes, std::as_writable_bytes(std::span(items)).begin());
  return items;
}

/// A system in sorted 0-based CSR.
struct Problem {
  Method method = Method::automatic;
  bool is_upper =
      false;  ///< For Cholesky and LDLT it holds the upper triangle and the whole diagonal.
  bool is_single = false;
  bool is_complex = false;
  int rows = 0;
  int n = 0;
  int rhs = 1;  ///< The columns of b and x.
  std::vector<int> start{0};
  std::vector<int> index{};
  Bytes values{};
  Bytes b{};
  Ordering ordering = Ordering::automatic;  ///< Carya and CHOLMOD take it.
  bool is_transposed = false;               ///< Carya and PARDISO then solve A^T x = b.

  [[nodiscard]] bool is_double() const { return !is_single && !is_complex; }
  [[nodiscard]] std::size_t solution_bytes() const { return b.size() / rows * n; }
};

/// Returns work.operator()<T>() for the scalar type T.
template <class Work>
auto with_scalar(bool is_single, bool is_complex, const Work& work) {
  if (is_complex) {
    return is_single ? work.template operator()<std::complex<float>>()
                     : work.template operator()<std::complex<double>>();
  }
  return is_single ? work.template operator()<float>() : work.template operator()<double>();
}

/// The constructor puts the problem where the library wants it. Each phase waits for its end.
class Contender {
 public:
  Contender() = default;
  Contender(const Contender&) = delete;
  Contender& operator=(const Contender&) = delete;
  virtual ~Contender() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  virtual void analyse() = 0;
  virtual void factor() = 0;
  virtual void solve() = 0;
  virtual Bytes solution() = 0;
  /// 0 if the library does not tell.
  virtual Index factor_entries() = 0;
  /// What else there is to tell.
  virtual std::string remark() { return ""; }
  /// Whether `solve` does everything, so that repeating the phases would tell nothing.
  [[nodiscard]] virtual bool is_one_call() const { return false; }
};

/// Each program defines this. A library with several orderings worth trying has a variant for each.
/// Null means no more variants, or none for this problem. The problem outlives the contender.
std::unique_ptr<Contender> make_contender(const Device& device, const Problem& problem,
                                          int variant);

inline SparsePattern pattern_of(const Problem& problem) {
  return SparsePattern::csr(problem.rows, problem.n, problem.start, problem.index,
                            {problem.is_upper ? Symmetry::hermitian : Symmetry::general});
}

}  // namespace carya::bench
