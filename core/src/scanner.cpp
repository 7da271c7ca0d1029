#include "scanner.hpp"

#include <charconv>

namespace carya::detail {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool is_line_end(char c) { return c == '\n' || c == '\r'; }

/// from_chars takes no plus sign.
std::string_view without_plus(std::string_view word) {
  return word.starts_with('+') && !word.starts_with("+-") ? word.substr(1) : word;
}

template <class Number>
std::errc parse(std::string_view word, Number& value) {
  const auto [stop, status] = std::from_chars(word.data(), word.data() + word.size(), value);
  return stop == word.data() + word.size() ? status : std::errc::invalid_argument;
}

}  // namespace

void Scanner::skip_blanks() {
  while (!rest_.empty() && is_blank(rest_.front())) rest_.remove_prefix(1);
}

bool Scanner::next_text() {
  for (skip_blanks(); !rest_.empty() && is_line_end(rest_.front()); skip_blanks()) {
    if (!rest_.starts_with("\r\n")) ++line_;
    rest_.remove_prefix(1);
  }
  return !rest_.empty();
}

bool Scanner::next_data() {
  while (next_text() && rest_.front() == '%') {
    rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
  }
  return !rest_.empty();
}

std::string_view Scanner::word() {
  skip_blanks();
  std::size_t size = 0;
  while (size < rest_.size() && !is_blank(rest_[size]) && !is_line_end(rest_[size])) ++size;
  const std::string_view result = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return result;
}

bool Scanner::at_line_end() {
  skip_blanks();
  return rest_.empty() || is_line_end(rest_.front()) || rest_.front() == '%';
}

void Scanner::end_line(const char* layout) {
  if (!at_line_end())
    error(quoted(word()), " is one word too many; this line should hold ", layout);
}

Index Scanner::integer(const char* what) {
  const std::string_view text = word();
  Index value = 0;
  if (parse(without_plus(text), value) == std::errc{}) return value;
  if (text.empty()) error("the ", what, " is missing");
  // Programs that save all columns as floating point write an index as 1.0 or 1e+00.
  constexpr double exact_limit = 0x1p53;
  double real = 0;
  if (parse(without_plus(text), real) != std::errc{} || !(std::abs(real) < exact_limit) ||
      real != std::trunc(real)) {
    error("the ", what, " is ", quoted(text), ", not a whole number within range",
          text.find_first_of(",;") != std::string_view::npos ? "; separate columns by spaces" : "");
  }
  return static_cast<Index>(real);
}

double Scanner::number() {
  const std::string_view text = without_plus(word());
  double value = 0;
  return parse(text, value) == std::errc{} ? value : unusual_number(text);
}

double Scanner::unusual_number(std::string_view word) const {
  if (word.empty()) error("a value is missing");
  std::string text(word);
  std::ranges::replace_if(text, [](char c) { return c == 'd' || c == 'D' || c == 'E'; }, 'e');
  // Fortran drops the letter before an exponent of three digits: 1.5-100.
  const std::size_t sign = text.find_last_of("+-");
  if (sign != std::string::npos && sign > 0 && sign + 4 == text.size() && text[sign - 1] != 'e' &&
      text.find('.') < sign) {
    text.insert(sign, 1, 'e');
  }
  double value = 0;
  const std::errc status = parse(text, value);
  if (status == std::errc{}) return value;
  if (status == std::errc::result_out_of_range) {
    error(quoted(word), " is outside the range of double precision");
  }
  error(quoted(word), " is not a number",
        word.find(',') != std::string_view::npos
            ? "; write a decimal point, not a comma, and separate values by spaces"
            : "");
}

std::string Scanner::quoted(std::string_view word) {
  constexpr std::size_t longest = 40;
  std::string text(word.substr(0, longest));
  std::ranges::replace_if(text, [](char c) { return c < ' ' || c > '~'; }, '?');
  return '\'' + text + (word.size() > longest ? "...'" : "'");
}

}  // namespace carya::detail
