// Times reading Matrix Market files, for bench/read.py, and prints a JSON line for each.
#include <carya/matrix_market.hpp>
#include <cstdio>
#include <numeric>
#include <span>

#include "timing.hpp"

int main(int argc, char** argv) try {
  using carya::measure::median_seconds;
  for (const char* path : std::span(argv, argc).subspan(1)) {
    const double parse = median_seconds([&] { const carya::MatrixMarketFile file(path); }, 5, 1);
    const double matrix = median_seconds([&] { carya::read_matrix_market<double>(path); }, 5, 1);
    const std::vector<double> values = carya::read_matrix_market<double>(path).csr_values();
    std::printf("{\"parse\": %g, \"matrix\": %g, \"sum\": %.17g}\n", parse, matrix,
                std::reduce(values.begin(), values.end()));
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
