// Carya in one page: a device, a dense kernel, a one-call solve, a factorization that is reused,
// and an iterative solver.
#include <carya/carya.hpp>
#include <iostream>

int main() try {
  const auto device = carya::Device::open("auto");
  std::cout << "running on " << device.info().id << '\n';

  // y = 2 H x for H = [2 1; 1 3], of which only the lower triangle is read.
  const carya::Matrix<double> h(device, 2, 2, std::vector{2.0, 1.0, 0.0, 3.0});
  const carya::Vector<double> x(device, std::vector{1.0, 2.0});
  const carya::Vector<double> y(device, 2);
  carya::hemv(2.0, carya::lower(h), x, 0.0, y);
  const std::vector<double> product = y.download();
  std::cout << "2 H x = " << product[0] << ' ' << product[1] << '\n';

  // The same matrix in sparse form, solved in one call.
  const auto pattern = carya::SparsePattern::coo(2, 2, std::vector{0, 1, 1}, std::vector{0, 0, 1},
                                                 {carya::Symmetry::symmetric});
  const carya::SparseMatrix<double> a(pattern, {2, 1, 3});
  const auto [u, report] = carya::solve(a, std::vector{4.0, 7.0});
  std::cout << "u = " << u[0] << ' ' << u[1] << ", backward error "
            << report.accuracy.backward_error << '\n';

  // New values need no new analysis, and the vectors can stay on the device.
  carya::Cholesky cholesky(device, a);
  cholesky.refactor(std::vector{4.0, 2.0, 6.0});
  cholesky.solve(y, y);
  const std::vector<double> again = y.download();
  std::cout << "x again = " << again[0] << ' ' << again[1] << '\n';

  // A system too large to factor is solved by iteration.
  const carya::CsrMatrix csr(device, a);
  carya::IterativeSolver cg(carya::Method::cg, csr,
                            carya::Preconditioner(carya::Preconditioning::jacobi, csr));
  std::cout << "CG took " << cg.solve(x, y).iterations << " iterations\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
