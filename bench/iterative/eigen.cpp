// Eigen, whose product with a row-major matrix uses OpenMP. It has no ILU(0) or IC(0), so it gets
// its own incomplete factorizations, limited to as many entries.
#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCore>
#include <functional>
#include <iostream>
#include <unsupported/Eigen/IterativeSolvers>

#include "contender.hpp"

namespace carya::bench {
namespace {

using Rows = Eigen::SparseMatrix<double, Eigen::RowMajor>;

class EigenContender : public Contender {
 public:
  explicit EigenContender(const System& system)
      : a_(Eigen::Map<const Rows>(system.rows(), system.rows(), system.entries(),
                                  system.pattern.row_start().data(), system.pattern.column().data(),
                                  system.values.data())),
        b_(Eigen::Map<const Eigen::VectorXd>(system.b.data(), system.rows())),
        x_(b_) {}

  [[nodiscard]] std::string name() const override { return "Eigen"; }
  void clear_set_up() override { solve_ = {}; }

  void set_up(const Task& task) override {
    using Cholesky = Eigen::IncompleteCholesky<double, Eigen::Lower, Eigen::NaturalOrdering<int>>;
    if (task.preconditioning == Preconditioning::ic0) {
      choose<Cholesky>(task);
      return;
    }
    if (task.preconditioning == Preconditioning::ilu0) {
      choose<Eigen::IncompleteLUT<double>>(task);
      return;
    }
    if (task.preconditioning == Preconditioning::jacobi)
      choose<Eigen::DiagonalPreconditioner<double>>(task);
  }

  int solve(const Task& /*task*/) override { return solve_(); }

  void multiply(bool transposed, int times) override {
    for (; times > 0 && transposed; --times) x_.noalias() = a_.transpose() * b_;
    for (; times > 0; --times) x_.noalias() = a_ * b_;
  }

  std::vector<double> x() override { return {x_.begin(), x_.end()}; }

 private:
  template <class M>
  void choose(const Task& task) {
    constexpr int both = Eigen::Lower | Eigen::Upper;
    if (task.method == Method::cg) return make<Eigen::ConjugateGradient<Rows, both, M>>(task);
    if (task.method == Method::bicgstab) return make<Eigen::BiCGSTAB<Rows, M>>(task);
    task.method == Method::gmres ? make<Eigen::GMRES<Rows, M>>(task)
                                 : make<Eigen::MINRES<Rows, both, M>>(task);
  }

  template <class Solver>
  void make(const Task& task) {
    const auto solver = std::make_shared<Solver>();
    if constexpr (requires { solver->preconditioner().setFillfactor(1); })
      solver->preconditioner().setFillfactor(1);
    solver->setTolerance(task.tolerance).setMaxIterations(task.max_iterations).compute(a_);
    solve_ = [this, solver] {
      x_ = solver->solve(b_);
      return static_cast<int>(solver->iterations());
    };
  }

  Rows a_;
  Eigen::VectorXd b_, x_;
  std::function<int()> solve_;
};

}  // namespace

std::unique_ptr<Contender> make_contender(const Device& /*device*/, const System& system) {
  return std::make_unique<EigenContender>(system);
}

}  // namespace carya::bench
