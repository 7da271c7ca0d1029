// A rod cools by implicit steps, on the device that the first argument names. The temperatures
// stay there from step to step, and nothing here depends on the backend.
#include <carya/carya.hpp>
#include <cmath>
#include <iostream>
#include <numbers>

int main(int argc, char** argv) try {
  const auto device = carya::Device::open(argc > 1 ? argv[1] : "auto");
  constexpr int points = 999;
  constexpr int steps = 100;
  constexpr double spacing = 1.0 / (points + 1);
  constexpr double coupling = 0.1 / steps / (spacing * spacing);

  std::vector<int> row;
  std::vector<int> column;
  std::vector<double> values;
  std::vector<double> start;
  for (int i = 0; i < points; ++i) {
    for (int j = std::max(i - 1, 0); j <= i; ++j) {
      row.push_back(i);
      column.push_back(j);
      values.push_back(i == j ? 1 + 2 * coupling : -coupling);
    }
    start.push_back(std::sin(std::numbers::pi * (i + 1) * spacing));
  }
  const auto lower =
      carya::SparsePattern::coo(points, points, row, column, {carya::Symmetry::symmetric});
  carya::Cholesky step(device, carya::SparseMatrix<double>(lower, values));

  const carya::Vector<double> temperature(device, start);
  for (int k = 0; k < steps; ++k) step.solve(temperature, temperature);
  std::cout << "on " << device.info().id << " the middle has cooled to "
            << temperature.download()[points / 2] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
