// Carya with its defaults: the checks of the values, the residual and any refinement are timed too.
#include <carya/factorization.hpp>

#include "device_problem.hpp"

namespace carya::bench {
namespace {

class Carya final : public DeviceContender {
 public:
  using DeviceContender::DeviceContender;

  [[nodiscard]] std::string name() const override { return "Carya"; }

  void analyse() override {
    const auto pattern = SparsePattern::csr(problem_.n, problem_.n, problem_.start, problem_.index,
                                            {Symmetry::symmetric});
    cholesky_ =
        std::make_unique<Cholesky<double>>(x_.device(), Analysis(Method::cholesky, pattern));
  }

  void factor() override { cholesky_->refactor(values_); }

  void solve() override {
    cholesky_->solve(b_, x_);
    x_.device().synchronize();
  }

  Index factor_entries() override { return cholesky_->analysis().factor_entries(); }

 private:
  std::unique_ptr<Cholesky<double>> cholesky_;
};

}  // namespace

std::unique_ptr<Contender> make_contender(const Device& device, const Problem& problem) {
  return std::make_unique<Carya>(device, problem);
}

}  // namespace carya::bench
