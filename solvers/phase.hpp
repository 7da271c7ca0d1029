// The phases of a solve in one call.
#pragma once

#include <carya/solve.hpp>
#include <chrono>

namespace carya::detail {

/// Announces a phase, runs it, and records how long it took.
template <class Work>
auto run_phase(const SolveOptions& options, std::string_view name, double& ms, const Work& work) {
  if (options.on_phase) options.on_phase(name);
  const auto start = std::chrono::steady_clock::now();
  auto result = work();
  ms += std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  return result;
}

/// The phases of an iterative method, one column after another.
template <Scalar T>
void iterate(const SparseMatrix<T>& a, const View<const T>& b, const View<T>& x,
             const SolveOptions& options, Report& report);

}  // namespace carya::detail
