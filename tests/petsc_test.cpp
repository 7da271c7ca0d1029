// The PETSc plugin where the tutorials do not reach: failures, other formats, transposes and
// inertia. It is started with the options that load the plugin.
#include <doctest/doctest.h>
#include <petscksp.h>

#include <cmath>

#define OK(call) REQUIRE((call) == 0)

namespace {

constexpr PetscInt n = 40;

/// A tridiagonal matrix, and a direct solver for it.
class System {
 public:
  System(MatType type, PCType method) {
    OK(MatCreate(PETSC_COMM_WORLD, &a));
    OK(MatSetSizes(a, PETSC_DECIDE, PETSC_DECIDE, n, n));
    OK(MatSetType(a, type));
    OK(MatSetUp(a));
    OK(MatCreateVecs(a, &x, &b));
    OK(KSPCreate(PETSC_COMM_WORLD, &ksp));
    OK(KSPSetType(ksp, KSPPREONLY));
    OK(KSPGetPC(ksp, &pc));
    OK(PCSetType(pc, method));
    OK(PCFactorSetMatSolverType(pc, "carya"));
  }
  System(const System&) = delete;
  System& operator=(const System&) = delete;
  ~System() {
    KSPDestroy(&ksp);
    VecDestroy(&x);
    VecDestroy(&b);
    MatDestroy(&a);
  }

  /// `ends` is on the diagonal in the first and the last row.
  void fill(double below, double diagonal, double above, double ends) const {
    PetscInt first = 0;
    PetscInt end = 0;
    OK(MatGetOwnershipRange(a, &first, &end));
    for (PetscInt i = first; i < end; ++i) {
      if (i > 0) OK(MatSetValue(a, i, i - 1, below, INSERT_VALUES));
      OK(MatSetValue(a, i, i, i == 0 || i == n - 1 ? ends : diagonal, INSERT_VALUES));
      if (i < n - 1) OK(MatSetValue(a, i, i + 1, above, INSERT_VALUES));
    }
    OK(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
    OK(MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY));
    OK(KSPSetOperators(ksp, a, a));
  }

  /// For a solution of ones.
  void check_solve(bool is_transposed = false) const {
    OK(VecSet(x, 1));
    OK((is_transposed ? MatMultTranspose : MatMult)(a, x, b));
    OK(VecSet(x, 0));
    OK((is_transposed ? KSPSolveTranspose : KSPSolve)(ksp, b, x));
    CHECK(reason() > 0);
    PetscReal error = 0;
    OK(VecShift(x, -1));
    OK(VecNorm(x, NORM_INFINITY, &error));
    CHECK(error < 1e-10);
  }

  [[nodiscard]] KSPConvergedReason reason() const {
    KSPConvergedReason found{};
    OK(KSPGetConvergedReason(ksp, &found));
    return found;
  }

  Mat a = nullptr;
  Vec x = nullptr, b = nullptr;
  KSP ksp = nullptr;
  PC pc = nullptr;
};

TEST_CASE("LU pivots, and solves with the transpose") {
  for (const MatType type : {MATAIJ, MATBAIJ}) {
    const System system(type, PCLU);
    for (const double diagonal : {4, 0}) {
      system.fill(-1, diagonal, 1.1, diagonal);
      system.check_solve();
      system.check_solve(true);
    }
  }
}

TEST_CASE("Cholesky goes over to LDLT, and counts the inertia") {
  for (const MatType type : {MATAIJ, MATSBAIJ}) {
    const System system(type, PCCHOLESKY);
    for (const double diagonal : {4, 0}) {
      system.fill(-1, diagonal, -1, diagonal);
      system.check_solve();
      Mat factors = nullptr;
      PetscInt negative = -1;
      PetscInt positive = -1;
      OK(PCFactorGetMatrix(system.pc, &factors));
      OK(MatGetInertia(factors, &negative, nullptr, &positive));
      CHECK(negative == (diagonal == 0 ? n / 2 : 0));
      CHECK(positive == n - negative);
    }
  }
}

TEST_CASE("floating-point traps do not end the way to LDLT") {
  const System system(MATAIJ, PCCHOLESKY);
  OK(PetscFPTrapPush(PETSC_FP_TRAP_INDIV));
  system.fill(-1, -4, -1, -4);
  system.check_solve();
  OK(PetscFPTrapPop());
}

TEST_CASE("failures are PETSc's own, on every rank, and pass with the next values") {
  for (const PCType method : {PCLU, PCCHOLESKY}) {
    const System system(MATAIJ, method);
    for (const double ends : {1.0, std::nan("")}) {
      system.fill(-1, 2, -1, ends);
      OK(VecSet(system.b, 1));
      OK(KSPSolve(system.ksp, system.b, system.x));
      PCFailedReason cause{};
      OK(PCGetFailedReason(system.pc, &cause));
      CHECK(system.reason() == KSP_DIVERGED_PC_FAILED);
      CHECK(cause == PC_FACTOR_NUMERIC_ZEROPIVOT);
      system.fill(-1, 2, -1, 2);
      system.check_solve();
    }

    OK(PCFactorSetShiftType(system.pc, MAT_SHIFT_NONZERO));
    system.fill(-1, 2, -1, 1);
    OK(KSPSolve(system.ksp, system.b, system.x));
    CHECK(system.reason() > 0);

    OK(PCFactorSetShiftType(system.pc, MAT_SHIFT_NONE));
    OK(KSPSetErrorIfNotConverged(system.ksp, PETSC_TRUE));
    system.fill(-1, 2, -1, 1);
    OK(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
    CHECK(KSPSetUp(system.ksp) == PETSC_ERR_MAT_LU_ZRPVT);
    OK(PetscPopErrorHandler());
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (PetscInitialize(&argc, &argv, nullptr, nullptr) != 0) return 1;
  const int status = doctest::Context().run();
  return PetscFinalize() != 0 ? 1 : status;
}
