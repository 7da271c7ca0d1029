// Splits a text into lines and words and reads numbers, naming the file and line in each error.
#pragma once

#include <algorithm>
#include <carya/scalar.hpp>
#include <string>
#include <string_view>

#include "message.hpp"

namespace carya::detail {

class Scanner {
 public:
  Scanner(std::string name, std::string_view text) : name_(std::move(name)), rest_(text) {}

  /// Moves to the first word that is not in a comment, if there is one.
  bool next_data();
  /// Moves to the first word, comment or not, if there is one.
  bool next_text();

  /// The next word on this line; empty at its end.
  std::string_view word();
  /// Whether only blanks or a comment remain on this line.
  bool at_line_end();
  /// Throws unless at_line_end(); `layout` says what the line should hold.
  void end_line(const char* layout);

  Index integer(const char* what);
  double number();

  [[nodiscard]] std::string_view rest() const { return rest_; }

  template <class... Parts>
  [[noreturn]] void error(const Parts&... parts) const {
    fail<FileError>(name_, ", line ", line_, ": ", parts...);
  }

  /// A word from the file, shortened and made printable for an error.
  static std::string quoted(std::string_view word);

 private:
  void skip_blanks();
  [[nodiscard]] double unusual_number(std::string_view word) const;

  std::string name_;
  std::string_view rest_;
  Index line_ = 1;
};

}  // namespace carya::detail
