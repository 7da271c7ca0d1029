// The registry, against fake plugins. Discovery happens once, so most cases start a new process.
#include "support.hpp"

namespace carya::test {
namespace {

std::string fake(const std::string& name) { return built_library("tests/libfake_" + name + ".so"); }

constexpr const char* two_by_two = "%%MatrixMarket matrix array real symmetric\n2 2\n2\n1\n3\n";

TEST_SUITE_BEGIN("host");

TEST_CASE("a bad plugin is skipped, and its reason is kept") {
  const Scratch folder;
  folder.write("a.mtx", two_by_two);
  folder.write("v/missing.icd", "libnowhere.so\n");
  folder.write("v/foreign.icd", built_library("libcarya.so"));
  folder.write("v/future.icd", fake("future") + "\r\n");
  folder.write("v/empty.icd", "\n  " + fake("empty") + " \n");
  folder.write("v/blank.icd", "");
  folder.write("v/ignored.txt", fake("partial"));
  const Run listed = run_carya(folder, "devices", "CARYA_VENDOR_PATH=v:");
  CHECK(listed.status == 0);
  check_contains(listed.out, "cpu ");
  CHECK(!listed.out.contains("ignored"));
  for (const auto& [name, reason] :
       std::vector<std::pair<std::string, std::string>>{{"missing", "libnowhere.so"},
                                                        {"foreign", "not a Carya backend"},
                                                        {"future", "another ABI version"},
                                                        {"empty", "the card is unplugged"},
                                                        {"blank", "unreadable or empty"}}) {
    check_contains(listed.out, reason);
    const Run asked = run_carya(folder, "solve a.mtx --device " + name, "CARYA_VENDOR_PATH=v:");
    CHECK(asked.status == 2);
    check_contains(asked.err, reason);
  }
  CHECK(run_carya(folder, "solve a.mtx", "CARYA_VENDOR_PATH=v:").status == 0);
}

TEST_CASE("the search path replaces the defaults, and its first folder wins") {
  const Scratch folder;
  folder.write("v/cpu.icd", fake("future"));
  folder.write("local.icd", fake("partial"));
  const Run alone = run_carya(folder, "devices", "CARYA_VENDOR_PATH=absent");
  CHECK(alone.status == 2);
  check_contains(alone.err, "absent");
  check_contains(run_carya(folder, "devices", "CARYA_VENDOR_PATH=v:").out, "another ABI");
  const Run defaults_first = run_carya(folder, "devices", "CARYA_VENDOR_PATH=:v");
  CHECK(!defaults_first.out.contains("another ABI"));
  CHECK(!defaults_first.out.contains("local"));
}

TEST_CASE("a plugin loads only when needed, and CARYA_DEVICE decides only for auto") {
  const Scratch folder;
  folder.write("a.mtx", two_by_two);
  folder.write("v/noisy.icd", fake("noisy"));
  const std::string settings = "CARYA_VENDOR_PATH=v: CARYA_DEVICE=noisy";
  CHECK(run_carya(folder, "solve a.mtx --device cpu", settings).err.empty());
  const Run chosen = run_carya(folder, "solve a.mtx", settings);
  check_contains(chosen.err, "was loaded");
  check_contains(chosen.out, "on noisy");
}

TEST_CASE("solve starts an accelerator only if that is predicted to pay") {
  const Scratch folder;
  folder.write("small.mtx", two_by_two);
  write_matrix_market(folder.path("large.mtx"), laplacian<double>(grid(20, 20, 20), 6));
  for (const std::string card : {"fast", "slow"}) {
    folder.write(card + "/cpu.icd", fake("weak"));
    folder.write(card + "/gpu.icd", fake(card));
  }
  const Run small = run_carya(folder, "solve small.mtx", "CARYA_VENDOR_PATH=fast");
  check_contains(small.out, "on cpu");
  CHECK(small.err.empty());
  check_contains(run_carya(folder, "solve large.mtx", "CARYA_VENDOR_PATH=fast").out, "on gpu:0");
  check_contains(run_carya(folder, "solve large.mtx", "CARYA_VENDOR_PATH=slow").out, "on cpu");
  folder.write("alone/gpu.icd", fake("slow"));
  check_contains(run_carya(folder, "solve small.mtx", "CARYA_VENDOR_PATH=alone").out, "on gpu:0");
}

TEST_CASE("check and compare find a wrong backend, and pass over a partial one") {
  const Scratch folder;
  folder.write("a.mtx", two_by_two);
  folder.write("bad/wrong.icd", fake("wrong"));
  folder.write("good/noisy.icd", fake("noisy"));
  folder.write("good/partial.icd", fake("partial"));
  const Run differing = run_carya(folder, "compare a.mtx", "CARYA_VENDOR_PATH=bad:");
  CHECK(differing.status == 1);
  check_contains(differing.err, "on wrong differs");
  CHECK(
      run_carya(folder, "check --device wrong --only cholesky", "CARYA_VENDOR_PATH=bad:").status ==
      1);
  const Run agreeing = run_carya(folder, "compare a.mtx", "CARYA_VENDOR_PATH=good:");
  CHECK(agreeing.status == 0);
  check_contains(agreeing.out, "The devices agree");
  check_contains(agreeing.out, "partial is skipped");
  check_contains(run_carya(folder, "check --device partial", "CARYA_VENDOR_PATH=good:").out,
                 "1 passed, 0 failed");
}

TEST_CASE("a program can register a plugin") {
  register_backend("own", fake("partial"));
  const Device device = Device::open("own:0");
  CHECK(!device.offers("dense"));
  const Matrix<double> a(device, 1, 1, std::vector{2.0});
  CHECK(a.download() == std::vector{2.0});
  check_contains(failure<Unsupported>([&] { symv(1, lower(a), a, 0, Vector<double>(device, 1)); }),
                 "dense");
  check_contains(failure<InvalidArgument>([] { register_backend("own", "other.so"); }), "already");
  check_contains(failure<InvalidArgument>([] { register_backend("a:b", "other.so"); }),
                 "cannot name");
  for (const char* id : {"own:1", "own:", "own:-1", "own:x", "gpu", ""})
    CHECK_THROWS_AS(Device::open(id), DeviceError);
}

TEST_SUITE_END;

}  // namespace
}  // namespace carya::test
