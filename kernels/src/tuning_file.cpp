// Reads and writes tuning files, which have a section for each model of device.
#include "tuning_file.hpp"

#include <algorithm>
#include <carya/tuning.hpp>
#include <map>

#include "message.hpp"
#include "text_file.hpp"

namespace carya {
namespace detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view header = "carya-tuning 1";

using Sections = std::map<std::string, Tuning>;

std::string read_small_file(const fs::path& path) {
  constexpr std::size_t most_bytes = 1U << 20U;
  std::error_code ignored;
  if (fs::exists(path, ignored) && fs::file_size(path, ignored) > most_bytes)
    fail<FileError>(path.string(), " is no tuning file, which is a plain file of at most 1 MiB");
  const Array<char> bytes = read_text_file(path);
  const std::string text(bytes.data(), bytes.size());
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

Sections read_sections(const fs::path& path) {
  std::istringstream lines(read_small_file(path));
  Sections sections;
  Tuning* section = nullptr;
  bool has_header = false;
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
    if (message(first, ' ', second) == header) {
      has_header = true;
    } else if (has_header && first == "device") {
      section = &sections[second];
    } else if (section != nullptr && std::ranges::count(letters, first) > 0 &&
               (second == "lower" || second == "upper") && words >> choice.size >> choice.shape &&
               choice.size > 0) {
      section->push_back(choice);
    } else {
      fail<FileError>(
          path.string(), ':', number, ": expected '",
          section != nullptr ? "TYPE lower|upper SIZE SHAPE" : (has_header ? "device KEY" : header),
          "'; if this is a tuning file, remove it and run carya tune");
    }
    if (std::string extra; words >> extra && !extra.starts_with('#'))
      fail<FileError>(path.string(), ':', number, ": '", extra,
                      "' must start a new line; lines end with LF or CR LF");
  }
  return sections;
}

}  // namespace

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

}  // namespace detail

Tuning read_tuning(const Device& device, const std::filesystem::path& path) {
  return detail::read_sections(path)[detail::key_of(device.info())];
}

void write_tuning(const Device& device, const Tuning& tuning, const std::filesystem::path& path) {
  std::error_code ignored;
  detail::Sections sections =
      std::filesystem::exists(path, ignored) ? detail::read_sections(path) : detail::Sections();
  sections[detail::key_of(device.info())] = tuning;
  detail::TextFileWriter file(path);
  file.write(detail::message(detail::header, '\n'));
  for (const auto& [key, choices] : sections) {
    file.write(detail::message("device ", key, '\n'));
    for (const auto& [type, is_lower, size, shape] : choices)
      file.write(detail::message(type, is_lower ? " lower " : " upper ", size, ' ', shape, '\n'));
  }
  file.commit();
}

}  // namespace carya
