// Carya with its defaults: the checks of the values, the residual and any refinement are timed too.
#include <carya/factorization.hpp>

#include "device_problem.hpp"

namespace carya::bench {
namespace {

class Carya final : public DeviceContender {
 public:
  using DeviceContender::DeviceContender;

  [[nodiscard]] std::string name() const override { return "Carya"; }

  /// QR is compared with peers that solve once, so it is ordered for one factorization.
  void analyse() override {
    const AnalysisOptions options =
        problem_.method == Method::qr ? AnalysisOptions{.factorizations = 1} : AnalysisOptions{};
    const Analysis analysis(problem_.method, SparseMatrix(pattern_of(problem_), problem_.values),
                            options);
    factors_ = std::make_unique<Factorization<double>>(x_.device(), analysis);
  }

  void factor() override {
    factors_->refactor(values_);
    replans_ += factors_->status().replans;
  }

  void solve() override {
    factors_->solve(b_, x_);
    x_.device().synchronize();
  }

  Index factor_entries() override { return factors_->analysis().factor_entries(); }

  std::string remark() override {
    const auto& inertia = factors_->status().inertia;
    return std::string(to_string(factors_->analysis().ordering())) + ", " +
           std::to_string(replans_) + " replans" +
           (inertia && inertia->negative > 0
                ? ", " + std::to_string(inertia->negative) + " negative"
                : "");
  }

 private:
  std::unique_ptr<Factorization<double>> factors_;
  int replans_ = 0;
};

}  // namespace

std::unique_ptr<Contender> make_contender(const Device& device, const Problem& problem,
                                          int variant) {
  return variant > 0 ? nullptr : std::make_unique<Carya>(device, problem);
}

}  // namespace carya::bench
