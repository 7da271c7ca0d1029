// Carya, with its defaults.
#include "contender.hpp"

namespace carya::bench {
namespace {

class Carya : public DeviceContender {
 public:
  using DeviceContender::DeviceContender;

  [[nodiscard]] std::string name() const override { return "Carya"; }

  void clear_set_up() override {
    solver_.reset();
    a_.reset();
  }

  void set_up(const Task& task) override {
    const CsrMatrix<double>& a = *(a_ = std::make_unique<CsrMatrix<double>>(
                                       x_.rows(), x_.rows(), row_start_, column_, values_));
    solver_ = std::make_unique<IterativeSolver<double>>(task.method, a,
                                                        Preconditioner(task.preconditioning, a));
    x_.device().synchronize();
  }

  int solve(const Task& task) override {
    const IterationOptions options{.tolerance = task.tolerance,
                                   .max_iterations = task.max_iterations};
    return static_cast<int>(solver_->try_solve(b_, x_, options).iterations);
  }

  void multiply(bool transposed, int times) override {
    for (; times > 0; --times) spmv(1, *a_, b_, 0, x_, transposed ? Transpose::yes : Transpose::no);
    x_.device().synchronize();
  }

 private:
  std::unique_ptr<CsrMatrix<double>> a_;
  std::unique_ptr<IterativeSolver<double>> solver_;
};

}  // namespace

std::unique_ptr<Contender> make_contender(const Device& device, const System& system) {
  return std::make_unique<Carya>(device, system);
}

}  // namespace carya::bench
