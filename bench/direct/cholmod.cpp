// CHOLMOD with its defaults.
#include <cholmod.h>

#include <algorithm>

#include "contender.hpp"
#include "status.hpp"

namespace carya::bench {
namespace {

class Cholmod final : public Contender {
 public:
  /// The rows of the upper triangle are the columns of the lower triangle of conj(A).
  explicit Cholmod(const Problem& problem) : problem_(problem) {
    cholmod_start(&common_);
    if (problem.ordering != Ordering::automatic) {
      common_.nmethods = 1;
      common_.method[0].ordering = problem.ordering == Ordering::none  ? CHOLMOD_NATURAL
                                   : problem.ordering == Ordering::amd ? CHOLMOD_AMD
                                                                       : CHOLMOD_METIS;
    }
    const int type =
        (problem.is_complex ? CHOLMOD_COMPLEX : CHOLMOD_REAL) + (problem.is_single ? single : 0);
    constexpr int lower = -1;
    a_ = cholmod_allocate_sparse(problem.n, problem.n, problem.index.size(), 1, 1, lower, type,
                                 &common_);
    b_ = cholmod_allocate_dense(problem.n, problem.rhs, problem.n, type, &common_);
    check(common_.status);
    std::ranges::copy(problem.start, static_cast<int*>(a_->p));
    std::ranges::copy(problem.index, static_cast<int*>(a_->i));
    std::ranges::copy(problem.values, static_cast<std::byte*>(a_->x));
    std::ranges::copy(problem.b, static_cast<std::byte*>(b_->x));
    with_scalar(problem.is_single, problem.is_complex, [&]<class T>() {
      for (T& value : std::span(static_cast<T*>(a_->x), problem.index.size()))
        value = conjugate(value);
    });
  }

  ~Cholmod() override {
    for (cholmod_dense* dense : {b_, x_, y_, e_}) cholmod_free_dense(&dense, &common_);
    cholmod_free_factor(&factor_, &common_);
    cholmod_free_sparse(&a_, &common_);
    cholmod_finish(&common_);
  }

  [[nodiscard]] std::string name() const override { return "CHOLMOD"; }

  void analyse() override {
    factor_ = cholmod_analyze(a_, &common_);
    check(common_.status);
  }

  void factor() override {
    cholmod_factorize(a_, factor_, &common_);
    check(common_.status);
  }

  void solve() override {
    cholmod_solve2(CHOLMOD_A, factor_, b_, nullptr, &x_, nullptr, &y_, &e_, &common_);
    check(common_.status);
  }

  Bytes solution() override { return bytes_of(x_->x, problem_.solution_bytes()); }

  Index factor_entries() override { return static_cast<Index>(common_.lnz); }

 private:
  static constexpr int single = 4;  // CHOLMOD_SINGLE, which the headers of version 3 lack.

  const Problem& problem_;
  cholmod_common common_{};
  cholmod_sparse* a_ = nullptr;
  cholmod_factor* factor_ = nullptr;
  cholmod_dense* b_ = nullptr;
  cholmod_dense* x_ = nullptr;
  cholmod_dense* y_ = nullptr;  // y_ and e_ are the workspace that repeated solves share.
  cholmod_dense* e_ = nullptr;
};

}  // namespace

std::unique_ptr<Contender> make_contender(const Device& /*device*/, const Problem& problem,
                                          int variant) {
  if (variant > 0 || problem.method != Method::cholesky) return nullptr;
  return std::make_unique<Cholmod>(problem);
}

}  // namespace carya::bench
