// The benchmark's matrices, made from a seed.
#pragma once

#include <carya/sparse.hpp>
#include <string>

namespace carya::bench {

/// "mesh:N", "lap2d:N", "lap3d:N" or "tets:N", where N is the points along a side; or a file.
SparseMatrix<double> make_workload(const std::string& name);

}  // namespace carya::bench
