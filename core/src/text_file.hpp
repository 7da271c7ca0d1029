// Whole text files, gzipped or not: read at once, and written all or nothing.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

#include "array.hpp"

namespace carya::detail {

Array<char> read_text_file(const std::filesystem::path& path);

/// Writes beside the target and renames on `commit`, so that a failure leaves the old file whole.
/// A device or pipe is written directly.
class TextFileWriter {
 public:
  explicit TextFileWriter(std::filesystem::path path);
  TextFileWriter(const TextFileWriter&) = delete;
  TextFileWriter& operator=(const TextFileWriter&) = delete;
  ~TextFileWriter();

  /// The bytes that stand for `text` in the file: itself, or a gzip member in `room`. Any thread
  /// may call this.
  std::string_view encode(std::string_view text, Array<char>& room) const;
  void append(std::string_view encoded);
  void write(std::string_view text);
  void commit();

 private:
  [[noreturn]] void raise() const;

  std::filesystem::path path_;
  std::filesystem::path target_;
  std::filesystem::path draft_;
  std::FILE* file_ = nullptr;
};

}  // namespace carya::detail
