#include "factors.hpp"

#include <carya/error.hpp>

namespace carya::petsc {

void Factors::analyse(Method method) {
  factors_.reset();
  const Index n = std::ssize(rows_.start) - 1;
  const SparseMatrix<PetscScalar> a(
      SparsePattern::csr(n, n, rows_.start, rows_.column, {rows_.symmetry}), rows_.values);
  const bool is_host = device_.info().is_host;
  factors_.emplace(
      device_, Analysis(method, a,
                        {.ordering = ordering_, .for_accelerator = !is_host, .threads = threads_}));
  ++analyses_;
}

// NOLINTBEGIN(bugprone-unchecked-optional-access): `analyse` sets it.
void Factors::factor(Rows rows, bool is_tolerant) {
  const bool is_new =
      rows.start != rows_.start || rows.column != rows_.column || rows.symmetry != rows_.symmetry;
  rows_ = std::move(rows);
  if (is_new || !factors_) {
    analyse(rows_.symmetry == Symmetry::general
                ? Method::lu
                : (rows_.symmetry == Symmetry::hermitian ? Method::cholesky : Method::ldlt));
  }
  ++factorizations_;
  if (factors_->analysis().method() == Method::cholesky) {
    try {
      factors_->refactor(rows_.values);
      if (!is_tolerant ||
          factors_->status().smallest_pivot > std::sqrt(std::numeric_limits<PetscReal>::epsilon()))
        return;
    } catch (const PivotError&) {  // NOLINT(bugprone-empty-catch): LDLT has the last word.
    }
    analyse(Method::ldlt);
  }
  is_tolerant ? void(factors_->try_refactor(rows_.values)) : factors_->refactor(rows_.values);
}
// NOLINTEND(bugprone-unchecked-optional-access)

void Factors::solve(std::span<const PetscScalar> b, std::span<PetscScalar> x, Transpose transpose) {
  if (!factors_) throw InvalidArgument("there are no factors");
  if (factors_->status().outcome != Outcome::singular) {
    factors_->solve(b, x, transpose);
    return;
  }
  // b may be outside the range, and a preconditioner still owes an answer.
  const Vector<PetscScalar> both(device_, b);
  factors_->apply(both, both, transpose);
  both.download(x);
}

std::optional<Inertia> Factors::inertia() const {
  return factors_ ? factors_->status().inertia : std::nullopt;
}

std::string Factors::describe() const {
  if (!factors_) return "Carya on " + device_.info().id + ", without factors";
  const Analysis& analysis = factors_->analysis();
  return std::string("Carya ") + to_string(analysis.method()) + " on " + device_.info().id +
         ", ordering " + to_string(analysis.ordering()) + ", factor entries " +
         std::to_string(analysis.factor_entries()) + ", analyses " + std::to_string(analyses_) +
         ", factorizations " + std::to_string(factorizations_);
}

}  // namespace carya::petsc
