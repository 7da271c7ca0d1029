// Reads the system that `solve` and `compare` work on.
#pragma once

#include <carya/matrix_market.hpp>
#include <chrono>
#include <climits>
#include <optional>

#include "commands.hpp"
#include "progress.hpp"

namespace carya::cli {

template <Scalar A, Scalar B>
struct System {
  SparseMatrix<A> a;
  HostMatrix<B> b;
  double read_ms;
};

/// The options, with the phase and the residual shown after `prefix`.
inline SolveOptions shown(SolveOptions options, Progress& progress,
                          const std::string& prefix = "") {
  options.on_phase = [&progress, prefix](std::string_view phase) {
    progress.show(prefix + std::string(phase));
  };
  if (!progress.is_live()) return options;
  options.iteration.lag = INT_MAX;
  options.iteration.on_iteration = [&progress](Index iteration, double residual) {
    progress.show_iteration(iteration, residual);
    return true;
  };
  return options;
}

/// Returns work(system), with each of A and b complex only if it has to be.
template <class Work>
int with_system(const SolveArguments& arguments, Progress& progress, const Work& work) {
  progress.show("read");
  const auto start = std::chrono::steady_clock::now();
  std::optional<MatrixMarketFile> matrix(arguments.matrix);
  std::optional<MatrixMarketFile> rhs;
  if (!arguments.rhs.empty()) rhs.emplace(arguments.rhs);
  const auto run = [&]<Scalar A, Scalar B>(A /*type*/, B /*type*/) {
    const Index n = matrix->rows();
    System<A, B> system{matrix->sparse<A>(),
                        rhs ? rhs->dense<B>() : HostMatrix<B>{n, 1, std::vector<B>(n, 1)}, 0};
    matrix.reset();
    rhs.reset();
    system.read_ms =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    return work(system);
  };
  const std::complex<double> complex;
  if (matrix->is_complex()) return run(complex, complex);
  return rhs && rhs->is_complex() ? run(double(), complex) : run(double(), double());
}

}  // namespace carya::cli
