// Tuning files, and their way into a queue. A file names its shapes, so one that a backend no
// longer has, or has not at that size, is passed over.
#include <carya/tuning.hpp>
#include <cstdlib>

#include "message.hpp"
#include "queue.hpp"
#include "text_file.hpp"
#include "tuned_shapes.hpp"

namespace carya {
namespace detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view header = "carya-tuning 1";
constexpr std::array<std::string_view, type_count> letters{"s", "d", "c", "z", "dd", "zz", "h"};

Type type_named(std::string_view name) {
  const auto found = std::ranges::find(letters, name) - letters.begin();
  if (found == type_count) fail("'", name, "' is no scalar type; use s, d, c, z, dd, zz or h");
  return static_cast<Type>(found);
}

std::string setting(const char* name) {
  const char* const value = secure_getenv(name);
  return value != nullptr ? value : "";
}

/// The backend and the model, as one word that a file name can hold.
std::string key_of(const DeviceInfo& info) {
  std::string key;
  for (const char c :
       message(info.id.substr(0, info.id.find(':')), ' ', info.name, ' ', info.features)) {
    if (std::isalnum(c, std::locale::classic())) {
      key += std::tolower(c, std::locale::classic());
    } else if (!key.ends_with('-')) {
      key += '-';
    }
  }
  return key;
}

/// Calls visit(number, name) for each shape that the device can use at that size.
template <class Visit>
void for_shapes(const Device& device, Type type, Index size, const Visit& visit) {
  for (std::int32_t number = 1; number <= UINT8_MAX; ++number) {
    carya_shape shape{};
    device.queue().call(device.queue().dense().symv_shape, code_of(type), number, &shape);
    if (shape.name[0] == '\0') return;
    if (size >= shape.least && size <= shape.most) visit(number, std::string_view(shape.name));
  }
}

void fill(const Device& device, const Tuning& tuning) {
  ShapeTable made;
  for (const TunedShape& choice : tuning) {
    const Type type = type_named(choice.type);
    for_shapes(device, type, choice.size, [&](int number, std::string_view name) {
      if (name == choice.shape) made.at(type, choice.is_lower, choice.size) = number;
    });
  }
  std::ranges::transform(made.shapes, device.queue().shapes.shapes.begin(),
                         [](const auto& n) { return n.load(); });
}

/// A file that the user pinned must be usable; one in the cache is only a help.
Tuning first_tuning(const Device& device) {
  const std::string pinned = setting("CARYA_TUNING");
  if (pinned == "off") return {};
  try {
    return read_tuning(device, pinned.empty() ? tuning_file(device) : fs::path(pinned));
  } catch (const FileError& error) {
    if (!pinned.empty()) fail<FileError>("CARYA_TUNING: ", error.what());
    return {};
  }
}

}  // namespace

std::string_view type_letters(Type type) { return letters.at(static_cast<int>(type)); }

ShapeTable& tuned_shapes(const Device& device) {
  ShapeTable& table = device.queue().shapes;
  if (!table.is_filled) {
    const std::scoped_lock lock(table.mutex);
    if (!table.is_filled) fill(device, first_tuning(device));
    table.is_filled = true;
  }
  return table;
}

}  // namespace detail

std::vector<std::string> symv_shapes(const Device& device, std::string_view type, Index size) {
  std::vector<std::string> names;
  detail::for_shapes(device, detail::type_named(type), size,
                     [&](int /*number*/, std::string_view name) { names.emplace_back(name); });
  return names;
}

void use_tuning(const Device& device, const Tuning& tuning) {
  detail::ShapeTable& table = device.queue().shapes;
  const std::scoped_lock lock(table.mutex);
  detail::fill(device, tuning);
  table.is_filled = true;
}

std::filesystem::path tuning_file(const Device& device) {
  std::filesystem::path cache = detail::setting("XDG_CACHE_HOME");
  if (!cache.is_absolute()) cache = std::filesystem::path(detail::setting("HOME")) / ".cache";
  return cache.is_absolute() ? cache / "carya" / (detail::key_of(device.info()) + ".tuning") : "";
}

Tuning read_tuning(const Device& device, const std::filesystem::path& path) {
  constexpr std::size_t most_bytes = 1U << 20U;
  std::error_code ignored;
  if (std::filesystem::exists(path, ignored) &&
      std::filesystem::file_size(path, ignored) > most_bytes)
    detail::fail<FileError>(path.string(),
                            " is no tuning file, which is a plain file of at most 1 MiB");
  const detail::Array<char> bytes = detail::read_text_file(path);
  std::string_view text(bytes.data(), bytes.size());
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::istringstream lines{std::string(text)};
  Tuning tuning;
  bool has_header = false;
  bool is_ours = false;
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    std::istringstream words(line);
    words.imbue(std::locale::classic());
    std::string first;
    std::string second;
    if (!(words >> first) || first.starts_with('#')) continue;
    words >> second;
    TunedShape choice{first, second == "lower", 0, ""};
    if (detail::message(first, ' ', second) == detail::header) {
      has_header = true;
    } else if (has_header && first == "device") {
      is_ours = second == detail::key_of(device.info());
    } else if (has_header && std::ranges::count(detail::letters, first) > 0 &&
               (second == "lower" || second == "upper") && words >> choice.size >> choice.shape &&
               choice.size > 0) {
      if (is_ours) tuning.push_back(choice);
    } else {
      detail::fail<FileError>(path.string(), ':', number, ": expected '",
                              has_header ? "TYPE lower|upper SIZE SHAPE" : detail::header,
                              "'; run carya tune to write the file anew");
    }
  }
  if (!has_header)
    detail::fail<FileError>(path.string(), " is empty; run carya tune to write it anew");
  return tuning;
}

void write_tuning(const Device& device, const Tuning& tuning, const std::filesystem::path& path) {
  detail::TextFileWriter file(path);
  file.write(detail::message(detail::header, "\ndevice ", detail::key_of(device.info()), '\n'));
  for (const auto& [type, is_lower, size, shape] : tuning)
    file.write(detail::message(type, is_lower ? " lower " : " upper ", size, ' ', shape, '\n'));
  file.commit();
}

}  // namespace carya
