// What the solvers' handles hold, and the translation of their options and reports.
#pragma once

#include "arrays.hpp"

namespace carya::c {

/// One of the two is set. An operator may share the first.
template <Scalar T>
struct Factored {
  std::shared_ptr<Factorization<T>> single{};
  std::optional<Batch<T>> batch{};

  [[nodiscard]] Factorization<T>& alone() const {
    if (!single) fail("this call takes the factorization of one matrix, not a batch");
    return *single;
  }
};

/// The defaults, for null.
inline const carya_options& or_defaults(const carya_options* options) {
  static constexpr carya_options defaults{};
  return options != nullptr ? *options : defaults;
}

Method method_of(const carya_options& options);
Ordering ordering_of(const carya_options& options);
Preconditioning preconditioning_of(carya_preconditioning code);
FactorOptions factor_options(const carya_options& options, Index rows);
IterationOptions iteration_options(const carya_options& options);

inline int restart_of(const carya_options& options) {
  return options.restart != 0 ? options.restart : usual_restart;
}

/// Does nothing for null.
void write_report(const Report& from, carya_report* to);

/// Writes the report that work() returns, or that of an iteration that did not converge.
void write_report(carya_report* to, const std::function<Report()>& work);

}  // namespace carya::c

// NOLINTBEGIN(readability-identifier-naming): the C interface names them.
struct carya_matrix {
  carya::c::AnyOf<carya::SparseMatrix> value;
};

struct carya_analysis {
  carya::Analysis value;
};

struct carya_factorization {
  carya::Device device;
  carya::Analysis analysis;
  carya::c::AnyOf<carya::c::Factored> value;
  bool records_failure = false;
};
// NOLINTEND(readability-identifier-naming)
