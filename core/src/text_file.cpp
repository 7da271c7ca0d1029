#include "text_file.hpp"

#include <algorithm>
#include <cerrno>
#include <memory>
#include <random>
#include <system_error>
#include <utility>

#include "message.hpp"

namespace carya::detail {
namespace {

namespace fs = std::filesystem;

constexpr unsigned buffer_bytes = 1U << 18U;

std::string system_reason() { return std::generic_category().message(errno); }

}  // namespace

Array<char> read_text_file(const fs::path& path) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) fail<FileError>("cannot open ", path.string(), ": ", system_reason());
  std::error_code unknown;
  const std::uintmax_t file_size = fs::file_size(path, unknown);
  const std::size_t expansion = gzdirect(file.get()) != 0 ? 1 : 8;
  Array<char> text((unknown ? 0 : expansion * file_size) + buffer_bytes);
  std::size_t size = gzfread(text.data(), 1, text.size(), file.get());
  while (size == text.size()) {
    text.resize(2 * size);
    size += gzfread(text.data() + size, 1, size, file.get());
  }
  text.resize(size);
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status == Z_ERRNO) fail<FileError>("cannot read ", path.string(), ": ", system_reason());
  if (status != Z_OK) {
    fail<FileError>(path.string(), ", line ", 1 + std::ranges::count(text, '\n'),
                    ": the gzip data is ", status == Z_BUF_ERROR ? "cut off" : "damaged",
                    "; copy or download it again");
  }
  return text;
}

TextFileWriter::TextFileWriter(fs::path path) : path_(std::move(path)) {
  // "T" writes plain text, "x" never takes over an existing file, "e" closes it across exec.
  const std::string format = path_.extension() == ".gz" ? "e" : "eT";
  std::error_code ignored;
  const fs::file_status status = fs::status(path_, ignored);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    file_ = gzopen(path_.c_str(), ("wb" + format).c_str());
  } else {
    target_ = fs::exists(status) ? fs::canonical(path_, ignored) : path_;
    draft_ = target_.parent_path() / message(".carya-", std::random_device()(), ".part");
    file_ = gzopen(draft_.c_str(), ("wbx" + format).c_str());
    if (file_ != nullptr && fs::exists(status))
      fs::permissions(draft_, status.permissions(), ignored);
  }
  if (file_ == nullptr) raise();
  gzbuffer(file_, buffer_bytes);
}

TextFileWriter::~TextFileWriter() {
  if (file_ != nullptr) gzclose(file_);
  std::error_code ignored;
  if (!draft_.empty()) fs::remove(draft_, ignored);
}

void TextFileWriter::write(std::string_view text) {
  if (gzfwrite(text.data(), 1, text.size(), file_) != text.size()) raise();
}

void TextFileWriter::commit() {
  if (gzclose(std::exchange(file_, nullptr)) != Z_OK) raise();
  if (!draft_.empty() && std::rename(draft_.c_str(), target_.c_str()) != 0) raise();
  draft_.clear();
}

void TextFileWriter::raise() const {
  fail<FileError>("cannot write ", path_.string(), ": ", system_reason());
}

}  // namespace carya::detail
