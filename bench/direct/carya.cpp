// Carya with its defaults: the checks of the values, the residual and any refinement are timed too.
#include <carya/factorization.hpp>

#include "device_problem.hpp"

namespace carya::bench {
namespace {

template <Scalar T>
class Carya final : public DeviceContender {
 public:
  Carya(const Device& device, const Problem& problem)
      : DeviceContender(device, problem), host_values_(items_of<T>(problem.values)) {}

  [[nodiscard]] std::string name() const override { return "Carya"; }

  /// Ordered for one factorization, as carya::solve does.
  void analyse() override {
    const Analysis analysis(problem_.method,
                            SparseMatrix(pattern_of(problem_), std::move(host_values_)),
                            {.ordering = problem_.ordering,
                             .factorizations = 1,
                             .for_accelerator = !x_.device().info().is_host});
    factors_ = std::make_unique<Factorization<T>>(x_.device(), analysis);
  }

  void factor() override {
    factors_->refactor(view(values_, std::ssize(problem_.index), 1));
    replans_ += factors_->status().replans;
  }

  void solve() override {
    factors_->solve(view(b_, problem_.rows, problem_.rhs), view(x_, problem_.n, problem_.rhs),
                    problem_.is_transposed ? Transpose::yes : Transpose::no);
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
  static View<T> view(const Words& words, Index rows, Index columns) {
    return matrix_view(words.device(), as<T>(words), rows, columns, rows);
  }

  std::vector<T> host_values_;
  std::unique_ptr<Factorization<T>> factors_;
  int replans_ = 0;
};

}  // namespace

std::unique_ptr<Contender> make_contender(const Device& device, const Problem& problem,
                                          int variant) {
  if (variant > 0) return nullptr;
  return with_scalar(problem.is_single, problem.is_complex,
                     [&]<class T>() -> std::unique_ptr<Contender> {
                       return std::make_unique<Carya<T>>(device, problem);
                     });
}

}  // namespace carya::bench
