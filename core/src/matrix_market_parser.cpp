#include "matrix_market_parser.hpp"

#include <algorithm>
#include <initializer_list>

#include "scanner.hpp"

namespace carya::detail {
namespace {

using namespace std::string_view_literals;

std::string lower_case(std::string_view word) {
  std::string text(word);
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

/// Names the kinds of file that people hand over in place of a matrix.
void refuse_other_formats(const std::string& name, std::string_view text) {
  const auto refuse = [&](const char* cause) { fail<FileError>(name, ": this is ", cause); };
  constexpr std::size_t tar_magic_at = 257;
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    refuse("UTF-16 or UTF-32 text; save it as UTF-8 or ASCII");
  }
  const bool is_binary = text.substr(0, tar_magic_at).contains('\0');
  if (text.starts_with("PK\x03\x04") || text.starts_with("BZh") ||
      text.starts_with("\xFD\x37zXZ") ||
      (is_binary && text.substr(std::min(tar_magic_at, text.size())).starts_with("ustar"))) {
    refuse("an archive; unpack it and give the .mtx file inside");
  }
  if (is_binary) {
    refuse("binary data or UTF-16 text, not Matrix Market in UTF-8 or ASCII");
  }
}

class Parser {
 public:
  Parser(const std::string& name, std::string_view text) : scanner_(name, text) {
    file_.name = name;
  }

  MatrixMarketFile::Contents parse() && {
    if (!scanner_.next_text()) fail<FileError>(file_.name, ": the file is empty");
    if (!scanner_.rest().starts_with('%')) {
      read_plain_column();
    } else {
      read_banner();
      read_sizes();
      file_.is_array ? read_array() : read_coordinates();
    }
    return std::move(file_);
  }

 private:
  std::string keyword(const char* what, std::initializer_list<std::string_view> choices) {
    const std::string_view word = scanner_.word();
    std::string text = lower_case(word);
    if (std::ranges::count(choices, text) != 0) return text;
    std::string list;
    for (const std::string_view choice : choices) list += message(list.empty() ? "" : ", ", choice);
    scanner_.error("the banner's ", what, " is ", Scanner::quoted(word), ", not one of ", list);
  }

  [[noreturn]] static void refuse_banner(const Scanner& line) {
    line.error("a Matrix Market file must start with a banner such as '%%MatrixMarket matrix ",
               "coordinate real general'; without one, only a column of numbers is read");
  }

  void read_banner() {
    const std::string start = lower_case(scanner_.word());
    if (start != "%%matrixmarket" && start != "%matrixmarket") refuse_banner(scanner_);
    is_vector_ = keyword("object", {"matrix"sv, "vector"sv}) == "vector";
    file_.is_array = keyword("format", {"coordinate"sv, "array"sv}) == "array";
    const std::string field =
        keyword("field", {"real"sv, "double"sv, "integer"sv, "complex"sv, "pattern"sv});
    file_.is_complex = field == "complex";
    is_pattern_ = field == "pattern";
    const std::string symmetry =
        keyword("symmetry", {"general"sv, "symmetric"sv, "hermitian"sv, "skew-symmetric"sv});
    for (const Symmetry kind :
         {Symmetry::symmetric, Symmetry::hermitian, Symmetry::skew_symmetric}) {
      if (symmetry == to_string(kind)) file_.symmetry = kind;
    }
    scanner_.end_line("the object, format, field and symmetry");
    if (is_pattern_ && file_.is_array) scanner_.error("an array cannot have the field 'pattern'");
  }

  Index size(const char* what) {
    const Index value = scanner_.integer(what);
    if (value < 0 || value > max_sparse_size) {
      scanner_.error("the ", what, " is ", value, ", outside 0..", max_sparse_size);
    }
    return value;
  }

  void read_sizes() {
    if (!scanner_.next_data()) scanner_.error("the file ends before its size line");
    file_.rows = size("row count");
    file_.columns = is_vector_ ? 1 : size("column count");
    const Index n = file_.rows;
    if (file_.symmetry != Symmetry::general && n != file_.columns) {
      scanner_.error("a ", to_string(file_.symmetry), " matrix must be square, not ", n, " x ",
                     file_.columns);
    }
    if (!file_.is_array) {
      count_ = is_vector_ && scanner_.at_line_end() ? n : size("entry count");
    } else if (file_.symmetry == Symmetry::general) {
      count_ = n * file_.columns;
    } else {
      count_ = n * (n + (file_.symmetry == Symmetry::skew_symmetric ? -1 : 1)) / 2;
    }
    scanner_.end_line(file_.is_array ? "an array's sizes" : "the sizes and the entry count");
    if (count_ > std::ssize(scanner_.rest())) {
      scanner_.error("the size line promises ", count_, " entries, more than the file can hold; ",
                     "it may be cut off");
    }
    // A row or a column without entries costs the file nothing, and a solver about this much.
    constexpr Index line_bytes = 128;
    if (const Index bytes = (n + file_.columns - 2 * count_) * line_bytes; bytes > host_memory()) {
      scanner_.error("a ", n, " x ", file_.columns, " matrix needs about ", bytes / 1000000,
                     " MB even without entries, but this machine has ", host_memory() / 1000000,
                     "; check the sizes");
    }
  }

  /// Calls read(line, e) for entry e on each remaining line, in parallel, and returns their number.
  /// The lines are counted first, so that every entry goes straight to its place.
  template <class Read>
  Index read_lines(bool has_positions, const Read& read) {
    constexpr std::size_t piece_bytes = 1U << 17U;
    const std::vector<Scanner> pieces = scanner_.pieces(piece_bytes);
    const auto count = static_cast<Int>(pieces.size());
    const auto first = starts_of<Index>(count, [&](Int p) { return pieces[p].count_data(); }, 1);
    const Index entries = std::min(first.back(), count_);
    file_.numbers.resize(parts() * entries);
    file_.row.resize(has_positions ? entries : 0);
    file_.column.resize(file_.row.size());
    for_each_index(
        count,
        [&](Int p) {
          Scanner line = pieces[p];
          for (Index e = first[p]; line.next_data(); ++e) {
            if (e >= entries)
              line.error("there are more entries than the ", count_, " that the size line gives");
            read(line, e);
          }
        },
        1);
    scanner_.finish();
    return entries;
  }

  void require_all(Index entries) const {
    if (entries == count_) return;
    scanner_.error("the file ends after ", entries, " of the ", count_,
                   " entries that the size line gives; it may be cut off");
  }

  [[nodiscard]] Index parts() const { return file_.is_complex ? 2 : 1; }

  /// Returns whether it is zero.
  bool read_value(Scanner& line, Index e) {
    const double real = file_.numbers[parts() * e] = is_pattern_ ? 1.0 : line.number();
    const double imaginary = file_.is_complex ? file_.numbers[2 * e + 1] = line.number() : 0;
    return real == 0 && imaginary == 0;
  }

  static Int position(Scanner& line, const char* what, Index size) {
    const Index value = line.integer(what);
    if (value >= 1 && value <= size) return static_cast<Int>(value);
    line.error("the ", what, " is ", value, ", outside 1..", size,
               value == 0 ? "; Matrix Market counts from 1" : "");
  }

  void read_coordinates() {
    const char* const layout = is_pattern_        ? "a position alone, as the field is 'pattern'"
                               : file_.is_complex ? "a position and two numbers"
                                                  : "a position and one real number";
    const Scanner body = scanner_;
    require_all(read_lines(true, [&](Scanner& line, Index e) {
      const Int i = file_.row[e] = position(line, "row", file_.rows);
      const Int j = file_.column[e] = is_vector_ ? 1 : position(line, "column", file_.columns);
      if (!read_value(line, e) && i == j && file_.symmetry == Symmetry::skew_symmetric) {
        line.error("a skew-symmetric matrix has zeros on its diagonal, but (", i, ", ", j,
                   ") is not zero; declare the matrix general");
      }
      line.end_line(layout);
    }));
    const auto is_triangle = [&](const auto& order) {
      return for_all(
          count_, [&](Index e) { return order(file_.row[e], file_.column[e]); }, 16 * light_step);
    };
    if (file_.symmetry != Symmetry::general && !is_triangle(std::greater_equal()) &&
        !is_triangle(std::less_equal()))
      file_.lines = body.data_lines();
  }

  /// Values come one to a line, so that a table typed row by row is never read as its transpose.
  void read_array() {
    const bool is_packed = file_.symmetry != Symmetry::general;
    require_all(read_lines(is_packed, [&](Scanner& line, Index e) {
      read_value(line, e);
      line.end_line("one value, as an array lists its columns one entry to a line");
    }));
    const Int below = file_.symmetry == Symmetry::skew_symmetric ? 1 : 0;
    Index e = 0;
    for (Int j = 1; e < std::ssize(file_.row); ++j) {
      for (Int i = j + below; i <= file_.rows; ++i, ++e)
        std::tie(file_.row[e], file_.column[e]) = std::pair(i, j);
    }
  }

  void read_plain_column() {
    if (!"+-.0123456789"sv.contains(scanner_.rest().front())) refuse_banner(scanner_);
    file_.is_array = true;
    file_.columns = 1;
    file_.rows = read_lines(false, [&](Scanner& line, Index e) {
      read_value(line, e);
      if (!line.at_line_end()) refuse_banner(line);
    });
  }

  Scanner scanner_;
  MatrixMarketFile::Contents file_;
  Index count_ = std::numeric_limits<Index>::max();  ///< As the size line gives it.
  bool is_vector_ = false;
  bool is_pattern_ = false;
};

}  // namespace

MatrixMarketFile::Contents parse_matrix_market(const std::string& name, Array<char> bytes) {
  std::string_view text(bytes.data(), bytes.size());
  refuse_other_formats(name, text);
  // A carriage return ends a line unless a line feed does so after it.
  for (auto at = text.find('\r'); at != std::string_view::npos; at = text.find('\r', at + 1)) {
    if (!text.substr(at + 1).starts_with('\n')) bytes[at] = '\n';
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  return Parser(name, text).parse();
}

}  // namespace carya::detail
