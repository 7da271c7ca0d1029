// PETSc, on the ranks that mpirun gives it. On several, ILU(0) and IC(0) are of each rank's own
// block.
#include <petscksp.h>

#include <cstdlib>

#include "contender.hpp"
#include "status.hpp"

namespace carya::bench {
namespace {

/// For MINRES, which otherwise stops on the preconditioner's norm.
PetscErrorCode test_true_residual(KSP ksp, PetscInt /*iteration*/, PetscReal /*estimate*/,
                                  KSPConvergedReason* reason, void* /*context*/) {
  Vec b = nullptr;
  Vec r = nullptr;
  PetscReal tolerance = 0;
  PetscReal b_norm = 0;
  PetscReal r_norm = 0;
  check(KSPGetRhs(ksp, &b));
  check(KSPBuildResidual(ksp, nullptr, nullptr, &r));
  check(KSPGetTolerances(ksp, &tolerance, nullptr, nullptr, nullptr));
  check(VecNorm(b, NORM_2, &b_norm));
  check(VecNorm(r, NORM_2, &r_norm));
  *reason = r_norm <= tolerance * b_norm ? KSP_CONVERGED_RTOL : KSP_CONVERGED_ITERATING;
  return VecDestroy(&r);
}

class Petsc : public Contender {
 public:
  explicit Petsc(const System& system) : system_(system) {
    MPI_Comm_rank(PETSC_COMM_WORLD, &rank_);
    MPI_Comm_size(PETSC_COMM_WORLD, &ranks_);
    // Whole nodes of three unknowns stay together.
    const auto first_of = [&](int rank) {
      return rank == ranks_ ? system.rows()
                            : static_cast<int>(Index{system.rows()} / 3 * rank / ranks_ * 3);
    };
    first_ = first_of(rank_);
    rows_ = first_of(rank_ + 1) - first_;
    check(VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, rows_, system.rows(), system.b.data() + first_,
                                &b_));
    check(VecDuplicate(b_, &x_));
  }

  ~Petsc() override {
    KSPDestroy(&ksp_);
    VecDestroy(&x_);
    VecDestroy(&b_);
    MatDestroy(&a_);
  }

  [[nodiscard]] std::string name() const override { return ranks_ == 1 ? "PETSc" : "PETSc on MPI"; }
  [[nodiscard]] bool is_leader() const override { return rank_ == 0; }

  void clear_set_up() override {
    check(KSPDestroy(&ksp_));
    check(MatDestroy(&a_));
    check(VecSet(x_, 0));
    MPI_Barrier(PETSC_COMM_WORLD);
  }

  void set_up(const Task& task) override {
    assemble();
    const bool is_minres = task.method == Method::minres;
    const bool is_jacobi = task.preconditioning == Preconditioning::jacobi;
    const bool factors = !is_jacobi && task.preconditioning != Preconditioning::none;
    const std::string kind = !factors
                                 ? to_string(task.preconditioning)
                                 : (task.preconditioning == Preconditioning::ic0 ? "icc" : "ilu");
    const std::string prefix = factors && ranks_ > 1 ? " -pc_type bjacobi -sub_pc_" : " -pc_";
    std::string options =
        "-ksp_type " +
        std::string(task.method == Method::bicgstab ? "bcgs" : to_string(task.method)) + prefix +
        "type " + kind;
    if (factors) options += prefix + "factor_shift_type none";
    if (is_minres && is_jacobi) options += " -pc_jacobi_abs";
    if (!is_minres) options += " -ksp_norm_type unpreconditioned";
    if (!is_minres && task.method != Method::cg) options += " -ksp_pc_side right";
    check(PetscOptionsClear(nullptr));
    check(PetscOptionsInsertString(nullptr, options.c_str()));
    check(KSPCreate(PETSC_COMM_WORLD, &ksp_));
    check(KSPSetOperators(ksp_, a_, a_));
    check(KSPSetTolerances(ksp_, task.tolerance, 0, PETSC_MAX_REAL, task.max_iterations));
    check(KSPSetFromOptions(ksp_));
    if (is_minres && task.is_for_count)
      check(KSPSetConvergenceTest(ksp_, test_true_residual, nullptr, nullptr));
    if (KSPSetUp(ksp_) != 0 || KSPSetUpOnBlocks(ksp_) != 0)
      throw PivotError("PETSc has no preconditioner", -1);
  }

  int solve(const Task& /*task*/) override {
    PetscInt iterations = 0;
    if (KSPSolve(ksp_, b_, x_) == 0) check(KSPGetIterationNumber(ksp_, &iterations));
    return iterations;
  }

  void multiply(bool transposed, int times) override {
    for (; times > 0; --times)
      check(transposed ? MatMultTranspose(a_, b_, x_) : MatMult(a_, b_, x_));
    MPI_Barrier(PETSC_COMM_WORLD);
  }

  std::vector<double> x() override {
    VecScatter scatter = nullptr;
    Vec whole = nullptr;
    PetscInt size = 0;
    const PetscScalar* values = nullptr;
    check(VecScatterCreateToAll(x_, &scatter, &whole));
    check(VecScatterBegin(scatter, x_, whole, INSERT_VALUES, SCATTER_FORWARD));
    check(VecScatterEnd(scatter, x_, whole, INSERT_VALUES, SCATTER_FORWARD));
    check(VecGetSize(whole, &size));
    check(VecGetArrayRead(whole, &values));
    std::vector<double> result(values, values + size);
    check(VecRestoreArrayRead(whole, &values));
    check(VecDestroy(&whole));
    check(VecScatterDestroy(&scatter));
    return result;
  }

 private:
  void assemble() {
    const int skipped = system_.pattern.row_start()[first_];
    std::vector<PetscInt> start(rows_ + 1);
    std::ranges::transform(system_.pattern.row_start().subspan(first_, rows_ + 1), start.begin(),
                           [&](int e) { return e - skipped; });
    const PetscInt* const column = system_.pattern.column().data() + skipped;
    check(MatCreate(PETSC_COMM_WORLD, &a_));
    check(MatSetSizes(a_, rows_, rows_, system_.rows(), system_.rows()));
    check(MatSetType(a_, MATAIJ));
    check(MatSeqAIJSetPreallocationCSR(a_, start.data(), column, system_.values.data() + skipped));
    check(MatMPIAIJSetPreallocationCSR(a_, start.data(), column, system_.values.data() + skipped));
  }

  const System& system_;
  int first_ = 0;
  int rows_ = 0;
  int rank_ = 0;
  int ranks_ = 1;
  Mat a_ = nullptr;
  Vec b_ = nullptr;
  Vec x_ = nullptr;
  KSP ksp_ = nullptr;
};

}  // namespace

std::unique_ptr<Contender> make_contender(const Device& /*device*/, const System& system) {
  [[maybe_unused]] static const int started = [] {
    check(PetscInitializeNoArguments());
    check(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
    return std::atexit([] { PetscFinalize(); });
  }();
  return std::make_unique<Petsc>(system);
}

}  // namespace carya::bench
