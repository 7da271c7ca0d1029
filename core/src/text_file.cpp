#include "text_file.hpp"

#include <zlib.h>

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
  // "x" never takes over an existing file, and "e" closes it across exec.
  std::error_code ignored;
  const fs::file_status status = fs::status(path_, ignored);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    file_ = std::fopen(path_.c_str(), "wbe");
  } else {
    target_ = fs::exists(status) ? fs::canonical(path_, ignored) : path_;
    draft_ = target_.parent_path() / message(".carya-", std::random_device()(), ".part");
    file_ = std::fopen(draft_.c_str(), "wbxe");
    if (file_ != nullptr && fs::exists(status))
      fs::permissions(draft_, status.permissions(), ignored);
  }
  if (file_ == nullptr) raise();
}

TextFileWriter::~TextFileWriter() {
  if (file_ != nullptr) std::fclose(file_);
  std::error_code ignored;
  if (!draft_.empty()) fs::remove(draft_, ignored);
}

std::string_view TextFileWriter::encode(std::string_view text, Array<char>& room) const {
  if (path_.extension() != ".gz") return text;
  constexpr int gzip_window = MAX_WBITS + 16;
  constexpr int default_memory_level = 8;
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window, default_memory_level,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> ending(&stream, deflateEnd);
  room.resize(deflateBound(&stream, text.size()));
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(text.data()));
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(room.data());
  stream.avail_out = room.size();
  if (deflate(&stream, Z_FINISH) != Z_STREAM_END)
    fail<FileError>("cannot compress ", path_.string());
  return {room.data(), stream.total_out};
}

void TextFileWriter::append(std::string_view encoded) {
  if (std::fwrite(encoded.data(), 1, encoded.size(), file_) != encoded.size()) raise();
}

void TextFileWriter::write(std::string_view text) {
  Array<char> room;
  append(encode(text, room));
}

void TextFileWriter::commit() {
  if (std::fclose(std::exchange(file_, nullptr)) != 0) raise();
  if (!draft_.empty() && std::rename(draft_.c_str(), target_.c_str()) != 0) raise();
  draft_.clear();
}

void TextFileWriter::raise() const {
  fail<FileError>("cannot write ", path_.string(), ": ", system_reason());
}

}  // namespace carya::detail
