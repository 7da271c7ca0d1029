// Splits a text into lines and words and reads numbers, naming the file and line in each error.
#pragma once

#include <algorithm>
#include <carya/scalar.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "message.hpp"

namespace carya::detail {

class Scanner {
 public:
  /// A line feed ends a line, and a carriage return is a blank. Both arguments must outlive the
  /// scanner.
  Scanner(std::string_view name, std::string_view text)
      : name_(name), start_(text.begin()), rest_(text) {}

  /// Scanners for the rest, each with whole lines of about that many bytes.
  [[nodiscard]] std::vector<Scanner> pieces(std::size_t bytes) const;
  /// The lines of the rest that hold more than blanks or a comment.
  [[nodiscard]] Index count_data() const;
  /// Their numbers.
  [[nodiscard]] std::vector<Index> data_lines() const;

  /// Moves to the first word that is not in a comment, if there is one.
  bool next_data();
  /// Moves to the first word, comment or not, if there is one.
  bool next_text();

  /// Moves to the end of the text.
  void finish() { rest_.remove_prefix(rest_.size()); }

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
    fail<FileError>(name_, ", line ", 1 + std::count(start_, rest_.begin(), '\n'), ": ", parts...);
  }

  /// A word from the file, shortened and made printable for an error.
  static std::string quoted(std::string_view word);

 private:
  void skip_blanks();
  void skip_line();
  /// Takes the next word if it is a number just as from_chars reads one.
  template <class Number>
  bool plain(Number& value);
  Index unusual_integer(const char* what);
  double unusual_number();

  std::string_view name_;
  std::string_view::iterator start_;
  std::string_view rest_;
};

}  // namespace carya::detail
