#include "support.hpp"

#include <dlfcn.h>
#include <sys/wait.h>

#include <cstdlib>
#include <fstream>

namespace carya::test {
namespace {

namespace fs = std::filesystem;

fs::path program_folder() { return fs::canonical("/proc/self/exe").parent_path(); }

}  // namespace

bool is_sanitized() noexcept { return dlsym(RTLD_DEFAULT, "__asan_init") != nullptr; }

std::vector<Device>& devices() {
  static std::vector<Device> list;
  return list;
}

void on_each_device(const std::function<void(const Device&)>& test) {
  REQUIRE(!devices().empty());
  for (const Device& device : devices()) {
    INFO("on ", device.info().id);
    test(device);
  }
}

void check_contains(const std::string& text, const std::string& part) {
  INFO("looking for '", part, "' in: ", text);
  CHECK(text.contains(part));
}

Scratch::Scratch() {
  std::string name = fs::temp_directory_path() / "carya-test-XXXXXX";
  require(mkdtemp(name.data()) != nullptr, "cannot make ", name);
  folder_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string Scratch::write(const std::string& name, const std::string& text) const {
  fs::create_directories((folder_ / name).parent_path());
  std::ofstream(path(name), std::ios::binary) << text;
  return path(name);
}

std::string Scratch::read(const std::string& name) const {
  std::ostringstream text;
  text << std::ifstream(path(name), std::ios::binary).rdbuf();
  return text.str();
}

Index Scratch::files() const { return std::distance(fs::directory_iterator(folder_), {}); }

Run run_carya(const Scratch& folder, const std::string& arguments, const std::string& settings) {
  const Scratch streams;
  const std::string command = "cd '" + folder.path("") + "' && " + settings + " '" +
                              (program_folder() / "carya").string() + "' " + arguments + " >'" +
                              streams.path("out") + "' 2>'" + streams.path("err") + "'";
  const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, streams.read("out"), streams.read("err")};
}

std::string built_library(const std::string& name) {
  return program_folder().parent_path() / "lib" / name;
}

}  // namespace carya::test
