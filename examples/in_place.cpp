// Carya computes on the memory of Eigen's matrices and Kokkos's views.
#include <Eigen/SparseCore>
#include <Kokkos_Core.hpp>
#include <carya/carya.hpp>
#include <iostream>

namespace {

void with_eigen() {
  const auto cpu = carya::Device::open("cpu");
  Eigen::MatrixXd h(2, 2);
  h << 2, 1, 1, 3;
  const Eigen::Vector2d x(1, 2);
  Eigen::Vector2d y;
  const auto product = carya::vector_view(cpu, y.data(), y.size());
  carya::symv(1,
              carya::lower(carya::matrix_view(cpu, h.data(), h.rows(), h.cols(), h.outerStride())),
              carya::vector_view(cpu, x.data(), x.size()), 0, product);

  // The analysis keeps a pattern of its own. Values and vectors are used where they are.
  Eigen::SparseMatrix<double> a = h.sparseView();
  a.makeCompressed();
  const auto pattern =
      carya::SparsePattern::csc(a.rows(), a.cols(), std::span(a.outerIndexPtr(), a.cols() + 1),
                                std::span(a.innerIndexPtr(), a.nonZeros()));
  carya::Cholesky<double> cholesky(cpu, carya::Analysis(carya::Method::cholesky, pattern));
  cholesky.refactor(carya::vector_view(cpu, a.valuePtr(), a.nonZeros()));
  cholesky.solve(product, product);
  std::cout << "Eigen: x again = " << y.transpose() << '\n';
}

void with_kokkos() {
  using Memory = Kokkos::DefaultExecutionSpace::memory_space;
  const auto device =
      carya::Device::open(std::is_same_v<Memory, Kokkos::HostSpace> ? "cpu" : "cuda");
  const Kokkos::View<double**, Kokkos::LayoutRight> a("a", 2, 3);
  const Kokkos::View<double*> x("x", 3);
  const Kokkos::View<double*> y("y", 2);
  Kokkos::parallel_for(
      3, KOKKOS_LAMBDA(int j) {
        a(0, j) = x(j) = 1;
        a(1, j) = j + 1;
      });
  Kokkos::fence();

  // A matrix that is stored by rows is the transpose of one that is stored by columns.
  const auto by_rows =
      carya::matrix_view(device, a.data(), 3, 2, static_cast<carya::Index>(a.stride(0)))
          .transposed();
  carya::gemv(1, by_rows, carya::vector_view(device, x.data(), 3), 0,
              carya::vector_view(device, y.data(), 2));
  device.synchronize();
  const auto sums = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), y);
  std::cout << "Kokkos: row sums = " << sums(0) << ' ' << sums(1) << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  with_eigen();
  with_kokkos();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
