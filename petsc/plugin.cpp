// The solver type "carya" for PETSc's LU and Cholesky. A matrix on several ranks is gathered on the
// first, and the others go through the same steps with an empty one.
#include <petsc/private/matimpl.h>

#include <array>
#include <carya/error.hpp>
#include <utility>

#include "device_in_turn.hpp"
#include "factors.hpp"

namespace carya::petsc {
namespace {

constexpr const char* solver_type = "carya";
constexpr PetscErrorCode success{};

mpi::detail::Turn turn;

struct State {
  std::optional<Factors> factors;
  /// For a matrix on several ranks.
  VecScatter gathering = nullptr;
  Vec gathered = nullptr;
};

State& state_of(Mat f) { return *static_cast<State*>(f->data); }
MPI_Comm ranks_of(Mat a) { return PetscObjectComm(reinterpret_cast<PetscObject>(a)); }

struct Verdict {
  PetscErrorCode code = success;
  MatFactorError failure = MAT_FACTOR_NOERROR;
  PetscInt row = 0;
  std::array<char, 512> cause{};
};

/// A zero pivot is the one failure that PETSc forgets with the next values, so it stands for all
/// that the values cause.
template <class Work>
Verdict attempt(const Work& work) noexcept {
  Verdict verdict;
  const auto set = [&](PetscErrorCode code, MatFactorError failure, const std::exception& error) {
    verdict = {code, failure};
    std::snprintf(verdict.cause.data(), verdict.cause.size(), "%s", error.what());
  };
  try {
    work();
  } catch (const PivotError& error) {
    set(PETSC_ERR_MAT_LU_ZRPVT, MAT_FACTOR_NUMERIC_ZEROPIVOT, error);
    verdict.row = static_cast<PetscInt>(error.row());
  } catch (const NumericalError& error) {
    set(PETSC_ERR_NOT_CONVERGED, MAT_FACTOR_NUMERIC_ZEROPIVOT, error);
  } catch (const InvalidArgument& error) {  // PETSc has checked all but the values.
    set(PETSC_ERR_FP, MAT_FACTOR_NUMERIC_ZEROPIVOT, error);
  } catch (const OutOfMemory& error) {
    set(PETSC_ERR_MEM, MAT_FACTOR_OUTMEMORY, error);
  } catch (const std::bad_alloc& error) {
    set(PETSC_ERR_MEM, MAT_FACTOR_OUTMEMORY, error);
  } catch (const std::exception& error) {
    set(PETSC_ERR_LIB, MAT_FACTOR_NOERROR, error);
  }
  return verdict;
}

/// All ranks take the verdict of the first that failed. As PETSc has it, a failure of the method is
/// only recorded, unless the caller has asked for errors.
PetscErrorCode settle(Mat f, Verdict verdict, bool wants_errors) {
  PetscFunctionBegin;
  std::array<int, 2> first{verdict.code == 0 ? 1 : 0, 0};
  PetscCallMPI(MPI_Comm_rank(ranks_of(f), &first[1]));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, first.data(), 1, MPI_2INT, MPI_MINLOC, ranks_of(f)));
  if (first[0] == 1) PetscFunctionReturn(success);
  PetscCallMPI(MPI_Bcast(&verdict, sizeof verdict, MPI_BYTE, first[1], ranks_of(f)));
  PetscCheck(!wants_errors && verdict.failure != MAT_FACTOR_NOERROR, ranks_of(f), verdict.code,
             "Carya: %s", verdict.cause.data());
  PetscCall(PetscInfo(f, "Carya: %s\n", verdict.cause.data()));
  f->factorerrortype = verdict.failure;
  f->factorerror_zeropivot_row = verdict.row;
  PetscFunctionReturn(success);
}

/// A copy that fails is left in the verdict.
PetscErrorCode read_rows(Mat a, Rows& rows, Verdict& verdict) {
  PetscFunctionBegin;
  PetscCall(MatGetRowUpperTriangular(a));
  for (PetscInt i = 0; i < a->rmap->n && verdict.code == 0; ++i) {
    PetscInt count = 0;
    const PetscInt* column = nullptr;
    const PetscScalar* values = nullptr;
    PetscCall(MatGetRow(a, i, &count, &column, &values));
    verdict = attempt([&] {
      for (PetscInt e = 0; e < count; ++e) {
        if (rows.symmetry != Symmetry::general && column[e] < i) continue;
        rows.column.push_back(column[e]);
        rows.values.push_back(values[e]);
      }
      rows.start.push_back(static_cast<PetscInt>(rows.column.size()));
    });
    PetscCall(MatRestoreRow(a, i, &count, &column, &values));
  }
  PetscCall(MatRestoreRowUpperTriangular(a));
  PetscFunctionReturn(success);
}

PetscErrorCode gather_rows(Mat a, Vec gathered, Rows& rows, Verdict& verdict) {
  PetscFunctionBegin;
  PetscInt size = 0;
  IS all = nullptr;
  Mat* parts = nullptr;
  PetscCall(VecGetLocalSize(gathered, &size));
  PetscCall(ISCreateStride(PETSC_COMM_SELF, size, 0, 1, &all));
  PetscCall(MatCreateSubMatrices(a, 1, &all, &all, MAT_INITIAL_MATRIX, &parts));
  PetscCall(read_rows(parts[0], rows, verdict));
  PetscCall(MatDestroySubMatrices(1, &parts));
  PetscCall(ISDestroy(&all));
  PetscFunctionReturn(success);
}

PetscErrorCode factor_numeric(Mat f, Mat a, const MatFactorInfo* info) {
  PetscFunctionBegin;
  State& state = state_of(f);
  Rows rows;
  if (f->factortype == MAT_FACTOR_CHOLESKY) {
    PetscBool is_known = PETSC_FALSE;
    PetscBool is_hermitian = PETSC_FALSE;
    PetscCall(MatIsHermitianKnown(a, &is_known, &is_hermitian));
    rows.symmetry =
        RealScalar<PetscScalar> || (is_known == PETSC_TRUE && is_hermitian == PETSC_TRUE)
            ? Symmetry::hermitian
            : Symmetry::symmetric;
  }
  Verdict verdict;
  PetscCall(state.gathered != nullptr ? gather_rows(a, state.gathered, rows, verdict)
                                      : read_rows(a, rows, verdict));
  const bool may_shift =
      info != nullptr && info->shifttype != static_cast<PetscReal>(MAT_SHIFT_NONE);
  // A bad pivot is found by the NaN or Inf that it leaves.
  PetscCall(PetscFPTrapPush(PETSC_FP_TRAP_OFF));
  if (verdict.code == 0)
    verdict = attempt([&] { state.factors.value().factor(std::move(rows), may_shift); });
  PetscCall(PetscFPTrapPop());
  f->factorerrortype = MAT_FACTOR_NOERROR;
  PetscCall(settle(f, verdict, a->erroriffailure));
  f->assembled = PETSC_TRUE;
  PetscFunctionReturn(success);
}

/// A b that is not finite gives Inf, by which a Krylov method sees it. Other failures are errors,
/// because PETSc would overlook a record of them.
template <Transpose transpose>
PetscErrorCode solve(Mat f, Vec b, Vec x) {
  PetscFunctionBegin;
  State& state = state_of(f);
  Vec own = state.gathered != nullptr ? state.gathered : x;
  if (own == x) {
    PetscCall(VecCopy(b, x));
  } else {
    PetscCall(VecScatterBegin(state.gathering, b, own, INSERT_VALUES, SCATTER_FORWARD));
    PetscCall(VecScatterEnd(state.gathering, b, own, INSERT_VALUES, SCATTER_FORWARD));
  }
  PetscInt size = 0;
  PetscScalar* entries = nullptr;
  PetscCall(VecGetLocalSize(own, &size));
  PetscCall(VecGetArray(own, &entries));
  const std::span<PetscScalar> both(entries, size);
  PetscCall(PetscFPTrapPush(PETSC_FP_TRAP_OFF));
  Verdict verdict = attempt([&] { state.factors.value().solve(both, both, transpose); });
  PetscCall(PetscFPTrapPop());
  if (verdict.code != 0) std::ranges::fill(both, std::numeric_limits<PetscReal>::infinity());
  if (verdict.code == PETSC_ERR_FP) verdict = {};  // The fault is b's, and the factors stay good.
  PetscCall(VecRestoreArray(own, &entries));
  if (own != x) {
    PetscCall(VecScatterBegin(state.gathering, own, x, INSERT_VALUES, SCATTER_REVERSE));
    PetscCall(VecScatterEnd(state.gathering, own, x, INSERT_VALUES, SCATTER_REVERSE));
  }
  PetscCall(settle(f, verdict, true));
  PetscFunctionReturn(success);
}

/// Takes the options. The analysis waits for the first values, which LU and LDLT plan by.
PetscErrorCode factor_symbolic(Mat f, Mat a) {
  PetscFunctionBegin;
  constexpr std::array orderings{"auto", "none", "rcm", "amd", "nd", "metis"};
  std::array<char, 64> device{"cpu"};
  PetscInt ordering = 0;
  PetscInt threads = 0;
  PetscOptionsBegin(
      ranks_of(f),
      f->factorprefix != nullptr ? f->factorprefix : reinterpret_cast<PetscObject>(f)->prefix,
      "Carya", "Mat");
  PetscCall(PetscOptionsString("-mat_carya_device", "cpu, cuda, cuda:N or auto", nullptr, "cpu",
                               device.data(), device.size(), nullptr));
  PetscCall(PetscOptionsEList("-mat_carya_ordering", "The ordering", nullptr, orderings.data(),
                              orderings.size(), "auto", &ordering, nullptr));
  PetscCall(PetscOptionsInt("-mat_carya_threads",
                            "The host threads; 0 shares the cores among the ranks", nullptr, 0,
                            &threads, nullptr));
  PetscOptionsEnd();

  State& state = state_of(f);
  PetscMPIInt sharers = 0;
  PetscCallMPI(MPI_Comm_size(ranks_of(f), &sharers));
  if (sharers > 1 && state.gathering == nullptr) {
    Vec like = nullptr;
    PetscCall(MatCreateVecs(a, &like, nullptr));
    PetscCall(VecScatterCreateToZero(like, &state.gathering, &state.gathered));
    PetscCall(VecDestroy(&like));
  }
  PetscMPIInt own_rank = 0;
  PetscCallMPI(MPI_Comm_rank(ranks_of(f), &own_rank));
  const Verdict verdict = attempt([&] {
    state.factors.emplace(
        mpi::detail::device_in_turn(own_rank == 0 ? device.data() : "cpu", turn),
        static_cast<Ordering>(ordering),
        threads != 0 ? static_cast<int>(threads) : mpi::detail::share_of_threads(turn));
  });
  PetscCall(settle(f, verdict, true));
  f->ops->lufactornumeric = f->ops->choleskyfactornumeric = factor_numeric;
  f->ops->solve = solve<Transpose::no>;
  f->ops->solvetranspose = solve<Transpose::yes>;
  PetscFunctionReturn(success);
}

PetscErrorCode get_inertia(Mat f, PetscInt* negative, PetscInt* zero, PetscInt* positive) {
  PetscFunctionBegin;
  const std::optional<Factors>& factors = state_of(f).factors;
  Inertia found = (factors ? factors->inertia() : std::nullopt).value_or(Inertia{-1});
  PetscCallMPI(MPI_Bcast(&found, sizeof found, MPI_BYTE, 0, ranks_of(f)));
  PetscCheck(found.positive >= 0, ranks_of(f), PETSC_ERR_SUP,
             "Only the Cholesky factors of a Hermitian matrix have an inertia");
  for (const auto& [to, count] :
       {std::pair(negative, found.negative), {zero, found.zero}, {positive, found.positive}}) {
    if (to != nullptr) *to = static_cast<PetscInt>(count);
  }
  PetscFunctionReturn(success);
}

PetscErrorCode view(Mat f, PetscViewer viewer) {
  PetscFunctionBegin;
  PetscBool is_text = PETSC_FALSE;
  PetscCall(
      PetscObjectTypeCompare(reinterpret_cast<PetscObject>(viewer), PETSCVIEWERASCII, &is_text));
  std::string text;
  attempt([&] { text = state_of(f).factors.value().describe(); });
  if (is_text == PETSC_TRUE) PetscCall(PetscViewerASCIIPrintf(viewer, "%s\n", text.c_str()));
  PetscFunctionReturn(success);
}

PetscErrorCode destroy(Mat f) {
  PetscFunctionBegin;
  const std::unique_ptr<State> state(static_cast<State*>(std::exchange(f->data, nullptr)));
  PetscCall(VecScatterDestroy(&state->gathering));
  PetscCall(VecDestroy(&state->gathered));
  PetscCall(PetscObjectComposeFunction(reinterpret_cast<PetscObject>(f), "MatFactorGetSolverType_C",
                                       nullptr));
  PetscFunctionReturn(success);
}

PetscErrorCode get_solver_type(Mat /*f*/, MatSolverType* type) {
  *type = solver_type;
  return success;
}

PetscErrorCode get_factor(Mat a, MatFactorType kind, Mat* made) {
  PetscFunctionBegin;
  PetscCall(MatCreate(ranks_of(a), made));
  Mat f = *made;
  PetscCall(MatSetSizes(f, a->rmap->n, a->cmap->n, a->rmap->N, a->cmap->N));
  PetscCall(PetscStrallocpy(solver_type, &reinterpret_cast<PetscObject>(f)->type_name));
  PetscCall(MatSetUp(f));
  f->data = new (std::nothrow) State;
  PetscCheck(f->data != nullptr, PETSC_COMM_SELF, PETSC_ERR_MEM, "The host is out of memory");
  f->factortype = kind;
  f->trivialsymbolic = f->assembled = f->preallocated = PETSC_TRUE;
  f->ops->lufactorsymbolic = [](Mat own, Mat of, IS, IS, const MatFactorInfo*) {
    return factor_symbolic(own, of);
  };
  f->ops->choleskyfactorsymbolic = [](Mat own, Mat of, IS, const MatFactorInfo*) {
    return factor_symbolic(own, of);
  };
  f->ops->getinertia = get_inertia;
  f->ops->getinfo = [](Mat, MatInfoType, MatInfo* info) -> PetscErrorCode {
    *info = {};
    return success;
  };
  f->ops->view = view;
  f->ops->destroy = destroy;
  PetscCall(PetscFree(f->solvertype));
  PetscCall(PetscStrallocpy(solver_type, &f->solvertype));
  PetscCall(PetscObjectComposeFunction(reinterpret_cast<PetscObject>(f), "MatFactorGetSolverType_C",
                                       get_solver_type));
  PetscFunctionReturn(success);
}

}  // namespace
}  // namespace carya::petsc

// NOLINTNEXTLINE(readability-identifier-naming): PETSc derives it from the file's name.
extern "C" CARYA_API PetscErrorCode PetscDLLibraryRegister_carya_petsc() {
  using namespace carya::petsc;
  PetscFunctionBegin;
  turn = carya::mpi::detail::turn_on_node(PETSC_COMM_WORLD);
  // PETSc's own solvers come first, and so stay the default.
  PetscCall(MatInitializePackage());
  for (const MatType type : {MATSEQAIJ, MATMPIAIJ, MATSEQBAIJ, MATMPIBAIJ})
    PetscCall(MatSolverTypeRegister(solver_type, type, MAT_FACTOR_LU, get_factor));
  for (const MatType type :
       {MATSEQAIJ, MATMPIAIJ, MATSEQBAIJ, MATMPIBAIJ, MATSEQSBAIJ, MATMPISBAIJ})
    PetscCall(MatSolverTypeRegister(solver_type, type, MAT_FACTOR_CHOLESKY, get_factor));
  PetscFunctionReturn(success);
}
