// The command line, as a user runs it.
#include <future>
#include <map>
#include <nlohmann/json.hpp>

#include "support.hpp"

namespace carya::test {
namespace {

constexpr const char* spd_file =
    "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 3\n2 1 1\n2 2 2\n";

TEST_SUITE_BEGIN("device");

TEST_CASE("solve prints one JSON object and writes x") {
  const Scratch folder;
  folder.write("a.mtx", spd_file);
  folder.write("b.mtx", "%%MatrixMarket matrix array complex general\n2 1\n3 1\n1 2\n");
  on_each_device([&](const Device& device) {
    const Run run = run_carya(
        folder,
        "solve a.mtx --rhs b.mtx -o x.mtx --json --method cholesky --ordering rcm --device " +
            device.info().id);
    REQUIRE(run.status == 0);
    CHECK(run.err.empty());
    const auto report = nlohmann::json::parse(run.out);
    CHECK(report["device"] == device.info().id);
    CHECK(report["method"] == "cholesky");
    CHECK(report["ordering"] == "rcm");
    CHECK(std::vector<int>{report["rows"], report["cols"], report["nnz"], report["factor_nnz"]} ==
          std::vector{2, 2, 4, 3});
    CHECK(report["backward_error"] < 1e-15);
    for (const char* phase : {"read", "analyze", "factor", "solve"}) CHECK(report["ms"][phase] > 0);
    check_close(read_dense_matrix_market<Complex>(folder.path("x.mtx")).values, {1, {0, 1}});
  });
}

TEST_CASE("solve chooses a method, and reports inertia, rank and singularity") {
  const Scratch folder;
  write_matrix_market(folder.path("indefinite.mtx"),
                      entries(2, 2, {{1, 1, 1}, {2, 1, 2}, {1, 2, 2}, {2, 2, 1}}));
  write_matrix_market(folder.path("singular.mtx"),
                      entries(2, 2, {{1, 1, 1}, {2, 1, 2}, {1, 2, 3}, {2, 2, 6}}));
  write_matrix_market(folder.path("close.mtx"),
                      entries(2, 2, {{1, 1, 1}, {2, 1, 2}, {1, 2, 3}, {2, 2, 6 + 1e-8}}));
  on_each_device([&](const Device& device) {
    const auto run = [&](const std::string& arguments) {
      return run_carya(folder, "solve --json --device " + device.info().id + ' ' + arguments);
    };
    const auto indefinite = nlohmann::json::parse(run("indefinite.mtx").out);
    CHECK(indefinite["method"] == "ldlt");
    CHECK(indefinite["inertia"] == nlohmann::json{{"positive", 1}, {"negative", 1}, {"zero", 0}});
    CHECK(indefinite["replans"] == 0);
    const Run refused = run("singular.mtx");
    CHECK(refused.status == 1);
    for (const char* part : {"singular", "row ", "--method qr"}) check_contains(refused.err, part);
    CHECK(nlohmann::json::parse(run("singular.mtx --method qr").out)["rank"] == 1);
    CHECK(run("close.mtx").status == 0);
    CHECK(run("close.mtx --singular-tol 1e-6").status == 1);
    CHECK(run("close.mtx --singular-tol -1").status == 2);
  });
}

TEST_CASE("solve and compare iterate, and no convergence is exit 1") {
  const Scratch folder;
  write_matrix_market(folder.path("a.mtx"), laplacian<double>(grid(30, 30), 4));
  on_each_device([&](const Device& device) {
    const auto run = [&](const std::string& arguments) {
      return run_carya(
          folder, "solve a.mtx -o x.mtx --json --device " + device.info().id + ' ' + arguments);
    };
    const auto report = nlohmann::json::parse(run("--method cg --precond ic0 --tol 1e-6").out);
    CHECK(report["method"] == "cg");
    CHECK(report["precond"] == "ic0");
    CHECK(report["iterations"] > 15);
    CHECK(report["iterations"] < 30);
    CHECK(report["relative_residual"] <= 1e-6);
    const std::string written = folder.read("x.mtx");
    const Run limited = run("--method gmres --restart 5 --max-iters 7");
    CHECK(limited.status == 1);
    for (const char* part : {"iteration limit", "7 iterations"}) check_contains(limited.err, part);
    CHECK(folder.read("x.mtx") == written);
  });
  const Run compared =
      run_carya(folder, "compare a.mtx --method bicgstab --precond ilu0 --tol 1e-4");
  CHECK(compared.status == 0);
  check_contains(compared.out, "iterations");
}

TEST_CASE("compare runs on every device") {
  const Scratch folder;
  write_matrix_market(folder.path("a.mtx.gz"), laplacian<double>(grid(12, 12, 12), 6));
  const Run run = run_carya(folder, "compare a.mtx.gz");
  CHECK(run.status == 0);
  on_each_device(
      [&](const Device& device) { check_contains(run.out, '\n' + device.info().id + ' '); });
}

TEST_SUITE_END;
TEST_SUITE_BEGIN("host");

TEST_CASE("without --rhs, b is all ones") {
  const Scratch folder;
  folder.write("a.mtx", spd_file);
  const Run run = run_carya(folder, "solve a.mtx -o x.mtx");
  for (const char* part :
       {"2 x 2", "symmetric", "|A| = 4", "|x| = 0.4", "backward error", "analyze"})
    check_contains(run.out, part);
  check_close(read_dense_matrix_market<double>(folder.path("x.mtx")).values, {0.2, 0.4});
}

TEST_CASE("a failure has its status and cause, and leaves the output as it was") {
  const Scratch folder;
  folder.write("a.mtx", spd_file);
  folder.write("indefinite.mtx",
               "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 1\n2 2 -1\n");
  folder.write("long.txt", "1\n2\n3\n");
  folder.write("x.mtx", "precious");
  for (const auto& [arguments, status, cause] :
       std::vector<std::tuple<std::string, int, std::string>>{
           {"indefinite.mtx --method cholesky", 1, "row 2"},
           {"absent.mtx", 2, "absent.mtx"},
           {"a.mtx --rhs long.txt", 2, "3 x 1"},
           {"a.mtx --rhs ''", 2, "--rhs"},
           {"a.mtx --singular-tol ''", 2, "--singular-tol"},
           {"a.mtx --device cuda:99", 2, "cuda:99"},
           {"a.mtx --ordering best", 2, "best"},
           {"a.mtx --precond ilu0", 2, "--precond needs --method cg"},
           {"a.mtx --method cg --ordering amd", 2, "--ordering needs a direct"},
           {"a.mtx --method cg --tol -1", 2, "tolerance is -1"},
           {"indefinite.mtx --method cg --precond ic0", 1, "row 2"},
           {"indefinite.mtx --method cg", 1, "breakdown"},
           {"a.mtx --threads 0", 2, "--threads"},
           {"", 2, "matrix"}}) {
    const Run run = run_carya(folder, "solve -o x.mtx " + arguments);
    CHECK(run.status == status);
    CHECK(run.out.empty());
    check_contains(run.err, cause);
  }
  write_matrix_market(folder.path("a.mtx"), laplacian<double>(grid(30, 30), 4));
  const Run full =
      run_carya(folder, "solve a.mtx -o x.mtx --device cpu", "trap '' XFSZ; ulimit -f 2;");
  CHECK(full.status == 2);
  check_contains(full.err, "cannot write x.mtx");
  CHECK(folder.read("x.mtx") == "precious");
  check_contains(run_carya(folder, "convert a.mtx -").err, "must name a file");
  CHECK(folder.files() == 4);
  CHECK(run_carya(folder, "").status == 2);
  CHECK(run_carya(folder, "--help").status == 0);
}

TEST_CASE("a full disk or Ctrl-C leaves the old output whole, and no draft") {
  const Scratch folder;
  write_matrix_market(folder.path("a.mtx"), laplacian<double>(grid(700, 700), 4.5));
  folder.write("out.gz", "old");
  const Run full = run_carya(folder, "convert a.mtx out.gz", "trap '' XFSZ; ulimit -f 100;");
  CHECK(full.status == 2);
  check_contains(full.err, "cannot write out.gz");
  // The shell becomes carya, and its child interrupts it once the draft is there.
  const Run stopped = run_carya(folder, "convert a.mtx out.gz",
                                "{ (while kill -0 $$ && [ ! -e .carya-* ]; do :; done; kill -INT "
                                "$$) & } && exec env --default-signal");
  CHECK(stopped.status == -1);
  CHECK(folder.read("out.gz") == "old");
  CHECK(folder.files() == 2);
}

TEST_CASE("the settings of an application's own Kokkos change nothing") {
  const Scratch folder;
  write_matrix_market(folder.path("a.mtx"), entries(1, 1, {{1, 1, 2}}));
  const Run run = run_carya(folder, "solve a.mtx --device cpu",
                            "KOKKOS_NUM_THREADS=4 KOKKOS_DISABLE_WARNINGS=0");
  CHECK(run.err == "");
  CHECK(run.status == 0);
}

TEST_CASE("convert writes both triangles") {
  const Scratch folder;
  folder.write("a.mtx", spd_file);
  CHECK(run_carya(folder, "convert a.mtx a.mtx").status == 0);
  CHECK(folder.read("a.mtx") ==
        "%%MatrixMarket matrix coordinate real general\n2 2 4\n1 1 3\n1 2 1\n2 1 1\n2 2 2\n");
}

TEST_CASE("every instruction set passes the quick checks" * doctest::skip(is_sanitized())) {
  const Scratch folder;
  // The one in use has had the full checks. Most of the time is the reference's, on one thread.
  const std::string in_use = Device::open("cpu").info().features;
  std::map<std::string, std::future<Run>> runs;
  for (const std::string limit : {"avx2", "portable"}) {
    if (in_use.ends_with(limit)) continue;
    runs[limit] = std::async(std::launch::async, run_carya, std::cref(folder), "check --device cpu",
                             "OMP_NUM_THREADS=1 CARYA_CPU_SIMD=" + limit);
  }
  for (auto& pending : runs) {
    const Run run = pending.second.get();
    INFO(pending.first, '\n', run.out);
    CHECK(run.status == 0);
  }
  check_contains(run_carya(folder, "check --device cpu --brief").out, " 0 failed, 0 skipped");
  check_contains(run_carya(folder, "devices", "CARYA_CPU_SIMD=portable").out, ", portable");
  check_contains(run_carya(folder, "devices", "CARYA_CPU_SIMD=mmx").out, "CARYA_CPU_SIMD is 'mmx'");
}

TEST_SUITE_END;

}  // namespace
}  // namespace carya::test
