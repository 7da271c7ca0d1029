// Parses the command line, and turns errors into messages and exit statuses.
#include <CLI/CLI.hpp>
#include <carya/error.hpp>
#include <climits>
#include <cstdio>
#include <iostream>

#include "cases.hpp"
#include "commands.hpp"
#include "dense_support.hpp"

namespace carya::cli {
namespace {

constexpr const char* unwritable_output = "cannot write to standard output";

template <class Choice>
void add_choice(CLI::App& command, const char* flag, Choice& value, Choice last, const char* help) {
  std::vector<std::string> names;
  for (int c = 0; c <= static_cast<int>(last); ++c)
    names.emplace_back(to_string(static_cast<Choice>(c)));
  command
      .add_option_function<std::string>(
          flag,
          [&value, names](const std::string& name) {
            value = static_cast<Choice>(std::ranges::find(names, name) - names.begin());
          },
          help)
      ->check(CLI::IsMember(names));
}

/// An empty value is most often an unset shell variable, and must not mean 0 or "no file".
const CLI::Validator& not_empty() {
  static const CLI::Validator validator(
      [](const std::string& text) { return text.empty() ? "is empty" : ""; }, "");
  return validator;
}

const CLI::Validator& file_name() {
  static const CLI::Validator validator(
      [](const std::string& text) {
        return text == "-" ? "must name a file; write ./- for one of that name" : "";
      },
      "");
  return validator;
}

void add_system_options(CLI::App& command, SolveArguments& arguments) {
  command.add_option("matrix", arguments.matrix, "A, as a Matrix Market file")->required();
  command.add_option("--rhs", arguments.rhs, "The right-hand sides (default: all ones)")
      ->check(not_empty());
  add_choice(command, "--method", arguments.options.method, Method::minres,
             "The factorization or the iteration");
  add_choice(command, "--precond", arguments.options.preconditioning, Preconditioning::ic0,
             "The preconditioner (default: jacobi)");
  command
      .add_option_function<double>(
          "--tol", [&](double value) { arguments.options.iteration.tolerance = value; },
          "Iterate until |b-Ax|/|b| is within this, in the 2-norm (default: 1e-10)")
      ->check(not_empty());
  command
      .add_option("--max-iters", arguments.options.iteration.max_iterations, "The most iterations")
      ->check(not_empty())
      ->capture_default_str();
  command
      .add_option("--restart", arguments.options.restart,
                  "The iterations after which GMRES restarts")
      ->check(not_empty())
      ->capture_default_str();
  add_choice(command, "--ordering", arguments.options.ordering, Ordering::metis,
             "The fill-reducing ordering");
  command
      .add_option_function<double>(
          "--singular-tol",
          [&](double value) { arguments.options.factor.singular_tolerance = value; },
          "Count a scaled pivot up to this as zero (default: judge by the condition number)")
      ->check(not_empty());
  command
      .add_option("--threads", arguments.options.threads, "The CPU's threads (default: OpenMP's)")
      ->check(CLI::Range(1, INT_MAX).description(""));
}

/// A flag that the method would ignore is most often a forgotten --method.
void refuse_idle_flags(const CLI::App& command, Method method) {
  const auto refuse = [&](std::initializer_list<const char*> flags, const char* need) {
    for (const char* flag : flags) {
      if (command.count(flag) > 0) throw InvalidArgument(std::string(flag) + " needs " + need);
    }
  };
  if (method != Method::gmres) refuse({"--restart"}, "--method gmres");
  is_iterative(method)
      ? refuse({"--ordering", "--singular-tol"}, "a direct method")
      : refuse({"--precond", "--tol", "--max-iters"}, "--method cg, bicgstab, gmres or minres");
}

void add_types(CLI::App& command, std::vector<std::string>& types) {
  std::vector<std::string> letters;
  conformance::for_types({}, [&]<class T>() { letters.emplace_back(type_letters<T>()); });
  command.add_option("--types", types, "The scalar types (default: all)")
      ->delimiter(',')
      ->check(CLI::IsMember(letters));
}

CLI::App& add_tune(CLI::App& app, TuneArguments& arguments) {
  CLI::App& tune = *app.add_subcommand("tune", "Search for the fastest shapes of SYMV and HEMV");
  tune.add_option("--device", arguments.device, "auto, cpu, cuda or cuda:N");
  tune.add_option("--level", arguments.level, "Under a minute, or under ten")
      ->check(CLI::IsMember({"rough", "full"}));
  add_types(tune, arguments.types);
  tune.add_option("-o,--output", arguments.output,
                  "The file to write (default: in the cache folder)")
      ->check(not_empty())
      ->check(file_name());
  return tune;
}

CLI::App& add_bench(CLI::App& app, BenchArguments& arguments) {
  CLI::App& bench = *app.add_subcommand("bench", "Time the dense kernels");
  bench.add_option("--device", arguments.device, "The device to time (default: every one)");
  add_types(bench, arguments.types);
  bench.add_option("--kernels", arguments.kernels, "The kernels (default: all)")
      ->delimiter(',')
      ->check(CLI::IsMember(
          std::vector<std::string>(measure::kernel_names.begin(), measure::kernel_names.end())));
  bench.add_option("--sizes", arguments.sizes, "Each N, ROWSxCOLUMNS, or N/WHOLE for a submatrix")
      ->delimiter(',');
  bench.add_flag("--csv", arguments.csv, "Print CSV")
      ->excludes(bench.add_flag("--json", arguments.json, "Print one JSON array"));
  return bench;
}

int run(int argc, char** argv) {
  CLI::App app("Sparse solvers and dense kernels, on the CPU or a GPU.", "carya");
  app.set_version_flag("--version", "carya " CARYA_VERSION);
  app.require_subcommand(1);
  int status = exit_solved;
  SolveArguments arguments;

  app.add_subcommand("devices", "List the devices, and the plugins that were skipped")
      ->callback([&] { status = run_devices(); });

  CLI::App& solve = *app.add_subcommand("solve", "Solve A x = b");
  add_system_options(solve, arguments);
  solve.add_option("-o,--output", arguments.output, "Write x to this Matrix Market file")
      ->check(not_empty())
      ->check(file_name());
  solve.add_option("--device", arguments.options.device, "auto, cpu, cuda or cuda:N");
  solve.add_flag("--json", arguments.json, "Print the report as one JSON object");
  solve.callback([&] {
    refuse_idle_flags(solve, arguments.options.method);
    status = run_solve(arguments);
  });

  CLI::App& compare = *app.add_subcommand("compare", "Solve on every device, side by side");
  add_system_options(compare, arguments);
  compare.callback([&] {
    refuse_idle_flags(compare, arguments.options.method);
    status = run_compare(arguments);
  });

  std::string device;
  std::string only;
  bool is_brief = false;
  CLI::App& check = *app.add_subcommand("check", "Run the conformance checks");
  check.add_option("--device", device, "The device to check (default: every one)");
  check.add_option("--only", only, "Run the checks with this in their name");
  check.add_flag("--brief", is_brief, "Use small cases, as for a sanitizer");
  check.callback([&] { status = run_check(device, only, is_brief); });

  TuneArguments tune;
  add_tune(app, tune).callback([&] { status = run_tune(tune); });
  BenchArguments bench;
  add_bench(app, bench).callback([&] { status = run_bench(bench); });

  CLI::App& convert = *app.add_subcommand("convert", "Rewrite a matrix as general Matrix Market");
  convert.add_option("input", arguments.matrix, "The file to read")->required();
  convert.add_option("output", arguments.output, "The file to write")
      ->required()
      ->check(file_name());
  convert.callback([&] { status = run_convert(arguments.matrix, arguments.output); });

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_solved : exit_bad_input;
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw FileError(unwritable_output);
  return status;
}

/// The exception of std::print does not name its stream.
int report(const char* cause, int status) {
  std::cerr << "carya: " << (std::ferror(stdout) != 0 ? unwritable_output : cause) << '\n';
  return status;
}

}  // namespace
}  // namespace carya::cli

int main(int argc, char** argv) {
  using namespace carya::cli;
  try {
    return run(argc, argv);
  } catch (const carya::NumericalError& error) {
    return report(error.what(), exit_numerical_failure);
  } catch (const std::bad_alloc&) {
    return report("the host is out of memory", exit_bad_input);
  } catch (const std::exception& error) {
    return report(error.what(), exit_bad_input);
  }
}
