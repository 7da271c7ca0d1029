// carya convert
#include <carya/matrix_market.hpp>

#include "commands.hpp"
#include "output.hpp"
#include "progress.hpp"

namespace carya::cli {

int run_convert(const std::string& input, const std::string& output) {
  Progress progress;
  progress.show("read");
  const MatrixMarketFile file(input);
  progress.show("write");
  const auto write = [&]<Scalar T>(T /*type*/) {
    file.is_array() ? write_output(output, file.dense<T>())
                    : write_output(output, file.sparse<T>());
  };
  file.is_complex() ? write(std::complex<double>()) : write(double());
  return exit_solved;
}

}  // namespace carya::cli
