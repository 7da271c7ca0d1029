// Runs the tests on every device found, or on the one that --device=NAME asks for.
#include <doctest/doctest.h>

#include <cstdlib>
#include <iostream>
#include <print>

#include "support.hpp"

namespace {

/// CTest counts this status as skipped.
constexpr int exit_skipped = 77;

}  // namespace

int main(int argc, char** argv) try {
  using carya::Device;
  const char* const required = std::getenv("CARYA_REQUIRE_DEVICE");
  if (required != nullptr && *required != '\0') Device::open(required);

  std::string wanted;
  for (const std::string_view argument : std::span(argv, argc)) {
    if (argument.starts_with("--device=")) wanted = argument.substr(argument.find('=') + 1);
  }
  for (const carya::DeviceInfo& info : carya::list_devices().devices) {
    if (info.id.starts_with(wanted)) carya::test::devices().push_back(Device::open(info.id));
  }
  if (carya::test::devices().empty() && !wanted.empty() && wanted != "cpu") {
    std::println("skipped: there is no {} device", wanted);
    return exit_skipped;
  }
  const int status = doctest::Context(argc, argv).run();
  carya::test::devices().clear();
  return status;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
