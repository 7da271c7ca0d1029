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

struct TuneArguments {
  std::string device = "auto";
  std::string level = "rough";
  std::vector<std::string> types;
  std::string output;
};

/// An empty list or name stands for all, or for the usual sizes.
struct BenchArguments {
  std::string device;
  std::vector<std::string> types;
  std::vector<std::string> kernels;
  std::vector<std::string> sizes;
  bool csv = false;
  bool json = false;
};

/// Every device if `id` is empty.
std::vector<Device> chosen_devices(const std::string& id);

int run_tune(const TuneArguments& arguments);
int run_bench(const BenchArguments& arguments);
int run_devices();
int run_solve(const SolveArguments& arguments);
int run_compare(const SolveArguments& arguments);
/// Runs the checks whose names contain `only`, on every device if `device` is empty.
int run_check(const std::string& device, const std::string& only, bool is_brief);
int run_convert(const std::string& input, const std::string& output);

}  // namespace carya::cli
