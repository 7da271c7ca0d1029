// Transfers to and from a device's memory.
#include <carya/dense.hpp>

#include "checks.hpp"
#include "support.hpp"

namespace carya::conformance {
namespace {

void check_transfers(const Device& device, Depth /*depth*/) {
  constexpr Index rows = 7;
  constexpr Index columns = 5;
  Random random(1);
  std::vector<double> expected = random.values<double>(rows * columns);
  const Matrix<double> matrix(device, rows, columns, expected);
  require(matrix.download() == expected, "a matrix changed on its way to the device and back");

  const View<double> block = matrix.block(2, 1, 3, 2);
  const std::vector<double> patch = random.values<double>(block.size());
  block.upload(patch);
  for (Index e = 0; e < block.size(); ++e) expected[2 + e % 3 + (1 + e / 3) * rows] = patch[e];
  require(block.download() == patch && matrix.download() == expected, "a submatrix was misplaced");

  for (const Index stride : {4, -4, -1}) {
    const View<double> vector = vector_view(device, matrix.data() + 1, std::ssize(patch), stride);
    vector.upload(patch);
    for (Index e = 0; e < vector.size(); ++e) {
      expected[1 + (stride > 0 ? e : e + 1 - vector.size()) * stride] = patch[e];
    }
    require(vector.download() == patch && matrix.download() == expected, "a vector of stride ",
            stride, " was misplaced");
  }
}

}  // namespace

void add_memory_checks(std::vector<Check>& checks) {
  checks.push_back({"transfers", {}, check_transfers});
}

}  // namespace carya::conformance
