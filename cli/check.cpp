// carya check
#include <carya/error.hpp>
#include <cstdio>

#include "checks.hpp"
#include "commands.hpp"

namespace carya::cli {

int run_check(const std::string& device_id, const std::string& only, bool is_brief) {
  std::vector<conformance::Check> checks = conformance::all_checks();
  std::erase_if(checks, [&](const conformance::Check& check) {
    return check.name.find(only) == std::string::npos;
  });
  if (checks.empty()) throw InvalidArgument("no check has '" + only + "' in its name");
  int passed = 0;
  int failed = 0;
  int skipped = 0;
  for (const Device& device : chosen_devices(device_id)) {
    for (const conformance::Check& check : checks) {
      std::printf("%-8s %-52s ", device.info().id.c_str(), check.name.c_str());
      std::fflush(stdout);
      if (!check.applies_to(device)) {
        std::puts("skipped: the backend lacks these operations");
        ++skipped;
        continue;
      }
      try {
        check.run(device, is_brief ? conformance::Depth::brief : conformance::Depth::quick);
        std::puts("ok");
        ++passed;
      } catch (const Unsupported& error) {
        std::printf("skipped: %s\n", error.what());
        ++skipped;
      } catch (const std::exception& error) {
        std::printf("FAILED: %s\n", error.what());
        ++failed;
      }
    }
  }
  std::printf("%d passed, %d failed, %d skipped\n", passed, failed, skipped);
  if (failed > 0) throw NumericalError("a backend failed its conformance checks");
  return exit_solved;
}

}  // namespace carya::cli
