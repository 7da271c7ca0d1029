// The benchmark's matrices, made from a seed.
#pragma once

#include <carya/analysis.hpp>
#include <string>

namespace carya::bench {

struct Workload {
  SparseMatrix<double> a;
  Method method;
};

/// "KIND:N", where N is the points along a side, or a file. The kinds are mesh, lap2d, lap3d and
/// tets for Cholesky, flow2d and flow3d for LU, kkt for LDLT, and fit2d and fit3d for least
/// squares. web has N rows of very uneven lengths, for SpMV.
Workload make_workload(const std::string& name);

/// The same, without solving to find a file's method.
SparseMatrix<double> make_matrix(const std::string& name);

}  // namespace carya::bench
