// CHOLMOD with its defaults.
#include <cholmod.h>

#include <algorithm>

#include "contender.hpp"
#include "status.hpp"

namespace carya::bench {
namespace {

class Cholmod final : public Contender {
 public:
  explicit Cholmod(const Problem& problem) {
    cholmod_start(&common_);
    constexpr int lower = -1;
    a_ = cholmod_allocate_sparse(problem.n, problem.n, problem.index.size(), 1, 1, lower,
                                 CHOLMOD_REAL, &common_);
    b_ = cholmod_allocate_dense(problem.n, 1, problem.n, CHOLMOD_REAL, &common_);
    check(common_.status);
    std::ranges::copy(problem.start, static_cast<int*>(a_->p));
    std::ranges::copy(problem.index, static_cast<int*>(a_->i));
    std::ranges::copy(problem.values, static_cast<double*>(a_->x));
    std::ranges::copy(problem.b, static_cast<double*>(b_->x));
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

  std::vector<double> solution() override {
    const auto* const x = static_cast<const double*>(x_->x);
    return {x, x + x_->nrow};
  }

  Index factor_entries() override { return static_cast<Index>(common_.lnz); }

 private:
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
