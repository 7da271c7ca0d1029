#include "scanner.hpp"

#include <charconv>
#include <cmath>
#include <utility>

namespace carya::detail {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }
bool is_space(char c) { return is_blank(c) || c == '\n'; }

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

void Scanner::skip_line() { rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size())); }

std::vector<Scanner> Scanner::pieces(std::size_t bytes) const {
  std::vector<Scanner> result;
  for (std::string_view left = rest_; !left.empty();) {
    const std::string_view piece = left.substr(0, left.find('\n', bytes));
    result.emplace_back(*this).rest_ = piece;
    left.remove_prefix(piece.size());
  }
  return result;
}

Index Scanner::count_data() const {
  Index count = 0;
  for (Scanner lines = *this; lines.next_data(); lines.skip_line()) ++count;
  return count;
}

std::vector<Index> Scanner::data_lines() const {
  std::vector<Index> numbers;
  Index number = 1;
  for (Scanner lines = *this; lines.next_data(); lines.skip_line()) {
    number +=
        std::count(std::exchange(lines.start_, lines.rest_.begin()), lines.rest_.begin(), '\n');
    numbers.push_back(number);
  }
  return numbers;
}

bool Scanner::next_text() {
  while (!rest_.empty() && is_space(rest_.front())) rest_.remove_prefix(1);
  return !rest_.empty();
}

bool Scanner::next_data() {
  while (next_text() && rest_.front() == '%') skip_line();
  return !rest_.empty();
}

std::string_view Scanner::word() {
  skip_blanks();
  std::size_t size = 0;
  while (size < rest_.size() && !is_space(rest_[size])) ++size;
  const std::string_view result = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return result;
}

bool Scanner::at_line_end() {
  skip_blanks();
  return rest_.empty() || rest_.front() == '\n' || rest_.front() == '%';
}

void Scanner::end_line(const char* layout) {
  if (!at_line_end())
    error(quoted(word()), " is one word too many; this line should hold ", layout);
}

template <class Number>
bool Scanner::plain(Number& value) {
  skip_blanks();
  const auto [stop, status] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
  const std::string_view after(stop, rest_.data() + rest_.size());
  if (status != std::errc{} || !(after.empty() || is_space(after.front()))) return false;
  rest_ = after;
  return true;
}

Index Scanner::integer(const char* what) {
  std::uint32_t value = 0;
  return plain(value) ? value : unusual_integer(what);
}

Index Scanner::unusual_integer(const char* what) {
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
  double value = 0;
  return plain(value) ? value : unusual_number();
}

double Scanner::unusual_number() {
  const std::string_view word = without_plus(this->word());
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
        word.contains(',') ? "; write a decimal point, not a comma, and separate values by spaces"
                           : "");
}

std::string Scanner::quoted(std::string_view word) {
  constexpr std::size_t longest = 40;
  std::string text(word.substr(0, longest));
  std::ranges::replace_if(text, [](char c) { return c < ' ' || c > '~'; }, '?');
  return '\'' + text + (word.size() > longest ? "...'" : "'");
}

}  // namespace carya::detail
