// carya check
#include <carya/error.hpp>
#include <cstdio>
#include <print>

#include "checks.hpp"
#include "commands.hpp"

namespace carya::cli {

int run_check(const std::string& device_id, const std::string& only, bool is_brief) {
  std::vector<conformance::Check> checks = conformance::all_checks();
  std::erase_if(checks,
                [&](const conformance::Check& check) { return !check.name.contains(only); });
  if (checks.empty()) throw InvalidArgument("no check has '" + only + "' in its name");
  int passed = 0;
  int failed = 0;
  int skipped = 0;
  for (const Device& device : chosen_devices(device_id)) {
    for (const conformance::Check& check : checks) {
      std::print("{:8} {:52} ", device.info().id, check.name);
      std::fflush(stdout);
      if (!check.applies_to(device)) {
        std::println("skipped: the backend lacks these operations");
        ++skipped;
        continue;
      }
      try {
        check.run(device, is_brief ? conformance::Depth::brief : conformance::Depth::quick);
        std::println("ok");
        ++passed;
      } catch (const Unsupported& error) {
        std::println("skipped: {}", error.what());
        ++skipped;
      } catch (const std::exception& error) {
        std::println("FAILED: {}", error.what());
        ++failed;
      }
    }
  }
  std::println("{} passed, {} failed, {} skipped", passed, failed, skipped);
  if (failed > 0) throw NumericalError("a backend failed its conformance checks");
  return exit_solved;
}

}  // namespace carya::cli
