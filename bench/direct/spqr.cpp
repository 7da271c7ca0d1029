// SuiteSparseQR's backslash, with its default ordering and with METIS. It does all phases in one
// call, and applies Q to b without keeping it.
#include <SuiteSparseQR_C.h>

#include <algorithm>

#include "contender.hpp"
#include "status.hpp"

namespace carya::bench {
namespace {

class Spqr final : public Contender {
 public:
  Spqr(const Problem& problem, int ordering) : ordering_(ordering) {
    cholmod_l_start(&common_);
    cholmod_sparse* rows = cholmod_l_allocate_sparse(problem.n, problem.rows, problem.index.size(),
                                                     1, 1, 0, CHOLMOD_REAL, &common_);
    b_ = cholmod_l_zeros(problem.rows, problem.rhs, CHOLMOD_REAL, &common_);
    check(common_.status);
    std::ranges::copy(problem.start, static_cast<Index*>(rows->p));
    std::ranges::copy(problem.index, static_cast<Index*>(rows->i));
    std::ranges::copy(problem.values, static_cast<std::byte*>(rows->x));
    std::ranges::copy(problem.b, static_cast<std::byte*>(b_->x));
    a_ = cholmod_l_transpose(rows, 1, &common_);
    cholmod_l_free_sparse(&rows, &common_);
  }

  ~Spqr() override {
    for (cholmod_dense* dense : {b_, x_}) cholmod_l_free_dense(&dense, &common_);
    cholmod_l_free_sparse(&a_, &common_);
    cholmod_l_finish(&common_);
  }

  [[nodiscard]] std::string name() const override { return "SPQR"; }
  [[nodiscard]] bool is_one_call() const override { return true; }
  std::string remark() override { return ordering_ == SPQR_ORDERING_METIS ? "nd" : "default"; }
  void analyse() override {}
  void factor() override {}
  Index factor_entries() override { return common_.SPQR_istat[0]; }

  void solve() override {
    x_ = SuiteSparseQR_C_backslash(ordering_, SPQR_DEFAULT_TOL, a_, b_, &common_);
    check(common_.status);
  }

  Bytes solution() override { return bytes_of(x_->x, x_->nrow * x_->ncol * sizeof(double)); }

 private:
  int ordering_;
  cholmod_common common_{};
  cholmod_sparse* a_ = nullptr;
  cholmod_dense* b_ = nullptr;
  cholmod_dense* x_ = nullptr;
};

}  // namespace

std::unique_ptr<Contender> make_contender(const Device& /*device*/, const Problem& problem,
                                          int variant) {
  if (variant > 1 || !problem.is_double() || problem.method != Method::qr) return nullptr;
  return std::make_unique<Spqr>(problem,
                                variant == 0 ? SPQR_ORDERING_DEFAULT : SPQR_ORDERING_METIS);
}

}  // namespace carya::bench
