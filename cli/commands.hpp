// The commands of `carya`. Each returns its exit status, or throws.
#pragma once

#include <carya/solve.hpp>
#include <string>

namespace carya::cli {

constexpr int exit_solved = 0;
constexpr int exit_numerical_failure = 1;
constexpr int exit_bad_input = 2;

struct SolveArguments {
  std::string matrix;
  std::string rhs;
  std::string output;
  SolveOptions options;
  bool json = false;
};

int run_devices();
int run_solve(const SolveArguments& arguments);
int run_compare(const SolveArguments& arguments);
/// Runs the checks whose names contain `only`, on every device if `device` is empty.
int run_check(const std::string& device, const std::string& only, bool is_brief);
int run_convert(const std::string& input, const std::string& output);

}  // namespace carya::cli
