// Carya's side of a PETSc factorization, for a matrix in one process.
#pragma once

#include <petscsystypes.h>

#include <carya/factorization.hpp>

namespace carya::petsc {

/// A matrix by rows. For Cholesky it has the upper triangle alone.
struct Rows {
  std::vector<PetscInt> start{0};
  std::vector<PetscInt> column;
  std::vector<PetscScalar> values;
  Symmetry symmetry = Symmetry::general;
};

class Factors {
 public:
  Factors(const Device& device, Ordering ordering, int threads)
      : device_(device), ordering_(ordering), threads_(threads) {
    device.set_threads(threads);
  }

  /// Analyses only if the pattern is new. PETSc's Cholesky also takes an indefinite matrix, so this
  /// goes over to LDLT for one. If `is_tolerant`, a singular matrix is no error.
  void factor(Rows rows, bool is_tolerant);
  void solve(std::span<const PetscScalar> b, std::span<PetscScalar> x, Transpose transpose);

  [[nodiscard]] std::optional<Inertia> inertia() const;
  [[nodiscard]] std::string describe() const;

 private:
  void analyse(Method method);

  Device device_;
  Ordering ordering_;
  int threads_;
  Rows rows_;
  std::optional<Factorization<PetscScalar>> factors_;
  int analyses_ = 0;
  int factorizations_ = 0;
};

}  // namespace carya::petsc
