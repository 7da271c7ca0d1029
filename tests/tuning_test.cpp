// Tuning files, and the commands that search and time.
#include <nlohmann/json.hpp>

#include "../backends/cuda/requirements.hpp"
#include "support.hpp"

namespace carya::test {
namespace {

constexpr Index order = 2048;

/// On a new queue, which reads its file then. The bits tell the shapes apart.
std::vector<float> product(const Device& like, const std::optional<Tuning>& tuning = {}) {
  const Device device = Device::open(like.info().id);
  if (tuning) use_tuning(device, *tuning);
  Random random(1);
  const Matrix<float> a(device, order, order, random.values<float>(order * order));
  const Vector<float> y(device, order);
  symv(1, lower(a), a.column(0), 0, y);
  return y.download();
}

TEST_SUITE_BEGIN("device");

TEST_CASE("a tuning file is used, unless it is off, foreign, stale or damaged") {
  on_each_device([](const Device& device) {
    const Scratch folder;
    const Setting cache("XDG_CACHE_HOME", folder.path(""));
    const Setting unpinned("CARYA_TUNING", "");
    const std::vector<float> usual = product(device);
    const Tuning tuning{{"s", true, order, symv_shapes(device, "s", order).back()}};
    const std::vector<float> tuned = product(device, tuning);
    REQUIRE_FALSE(same_bits(tuned, usual));
    check_close(tuned, usual, 1e-4);

    const std::filesystem::path file = tuning_file(device);
    const std::string name = "carya/" + file.filename().string();
    std::filesystem::create_directory(file.parent_path());
    write_tuning(device, tuning, file);
    CHECK(read_tuning(device, file) == tuning);
    CHECK(same_bits(product(device), tuned));
    const std::string good = folder.read(name);
    const auto changed = [&](const std::string& old, const std::string& text) {
      return std::string(good).replace(good.find(old), old.size(), text);
    };
    folder.write(name, "\xEF\xBB\xBF# Saved by an editor\r\n\r\n" + changed("\n", " \r\n\t") +
                           "carya-tuning 1\ndevice other\ns lower 2048 x");
    CHECK(same_bits(product(device), tuned));
    {
      const Setting off("CARYA_TUNING", "off");
      CHECK(same_bits(product(device), usual));
    }
    for (const std::string& text :
         {changed("tuning 1", "tuning 2"), changed("device ", "device other-"),
          changed(tuning[0].shape, "gone"), changed("2048", "-5"),
          changed("2048", "99999999999999999999"), changed("2048", "9999999999"),
          good + "s sideways", std::string(), std::string(100, '\0')}) {
      folder.write(name, text);
      CHECK(same_bits(product(device), usual));
    }

    const Setting pinned("CARYA_TUNING", folder.path("pinned"));
    check_contains(failure<FileError>([&] { product(device); }), "CARYA_TUNING: cannot open");
    folder.write("pinned", changed("lower", "sideways"));
    check_contains(failure<FileError>([&] { product(device); }), "pinned:3: expected");
    folder.write("pinned", changed("\n", "\r"));
    check_contains(failure<FileError>([&] { product(device); }), "must start a new line");
    folder.write("pinned", good);
    CHECK(same_bits(product(device), tuned));
  });
}

TEST_CASE("tune writes a file of known shapes, and keeps other types, devices and files") {
  on_each_device([](const Device& device) {
    const Scratch folder;
    const TunedShape kept{"z", false, 724, symv_shapes(device, "z", 724).front()};
    const std::string other = "device a-card\nd upper 9 its-own\n";
    folder.write("t", "carya-tuning 1\n" + other);
    write_tuning(device, {kept}, folder.path("t"));
    const std::string command = "tune --types s --device " + device.info().id;
    const Run run = run_carya(folder, command + " -o t");
    REQUIRE(run.status == 0);
    check_contains(run.out, "cases searched");
    const Tuning tuning = read_tuning(device, folder.path("t"));
    CHECK(tuning.front() == kept);
    for (const TunedShape& choice : tuning)
      CHECK(std::ranges::count(symv_shapes(device, choice.type, choice.size), choice.shape) == 1);
    check_contains(folder.read("t"), other);
    CHECK(folder.files() == 1);

    folder.write("notes", "not a tuning file");
    CHECK(run_carya(folder, command + " -o notes").status == 2);
    CHECK(folder.read("notes") == "not a tuning file");
    check_contains(run_carya(folder, command + " -o missing/t").err, "cannot write");
  });
}

TEST_CASE("bench writes JSON and CSV, and refuses a bad size") {
  const Scratch folder;
  on_each_device([&](const Device& device) {
    const std::string command =
        "bench --device " + device.info().id + " --types h,zz --kernels symv-upper,iamax ";
    const Run run = run_carya(folder, command + "--sizes 70/75 --json");
    REQUIRE(run.status == 0);
    const auto rows = nlohmann::json::parse(run.out);
    REQUIRE(rows.size() == 4);
    CHECK(rows[0]["type"] == "zz");
    CHECK(rows[0]["gb_per_s"].get<double>() ==
          doctest::Approx(70 * 71 * 16 / rows[0]["us"].get<double>() / 1e3));
    const std::string csv = run_carya(folder, command + "--sizes 9 --csv").out;
    check_contains(csv, "limit_gb_per_s,share\n\"" + device.info().id + "\",symv-upper,zz,9,");
    const Run bad = run_carya(folder, command + "--sizes 9x3 --csv");
    CHECK(bad.status == 2);
    CHECK(bad.out.empty());
  });
}

TEST_SUITE_END;

TEST_SUITE_BEGIN("host");

TEST_CASE("an old driver or card is told what it needs") {
  using namespace backend::cuda;
  check_contains(old_driver_message(12040, 13000),
                 "serves CUDA 12.4, but this build needs CUDA 13.0");
  check_contains(old_driver_message(0, 13000), "no NVIDIA driver");
  check_contains(old_card_message(70, 75), "7.5 or later");
  check_contains(old_card_message(70, 75), "CUDA 12 and -DCMAKE_CUDA_ARCHITECTURES=70");
  check_contains(old_card_message(61, 75), "less than 7.0");
  CHECK(old_card_message(75, 75).empty());
}

TEST_SUITE_END;

}  // namespace
}  // namespace carya::test
