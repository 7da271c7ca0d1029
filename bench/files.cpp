// Times reading a Matrix Market file and writing it to another, for bench/files.py.
#include <carya/matrix_market.hpp>
#include <iostream>
#include <print>

#include "timing.hpp"

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: files INPUT OUTPUT");
  const auto time = [](const auto& work) { return carya::measure::median_seconds(work, 5, 1); };
  const double parse = time([&] { const carya::MatrixMarketFile file(argv[1]); });
  const double read = time([&] { carya::read_matrix_market<double>(argv[1]); });
  const auto a = carya::read_matrix_market<double>(argv[1]);
  const double write = time([&] { carya::write_matrix_market(argv[2], a); });
  std::println("{} {} {}", parse, read, write);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
