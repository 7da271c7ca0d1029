// From a parsed Matrix Market file to matrices, and from matrices to files.
#include <array>
#include <carya/matrix_market.hpp>
#include <charconv>
#include <cmath>

#include "instantiate.hpp"
#include "matrix_market_parser.hpp"
#include "message.hpp"
#include "text_file.hpp"

namespace carya {
namespace {

using detail::fail;
using detail::Int;
using Contents = MatrixMarketFile::Contents;

template <Scalar T>
std::vector<T> values_as(const Contents& file) {
  if (file.is_complex && !ComplexScalar<T>) {
    fail<FileError>(file.name, " holds complex values; read it with a complex scalar type");
  }
  const auto narrow = [&](double number) {
    const auto result = static_cast<Real<T>>(number);
    if (std::isinf(result) && !std::isinf(number)) {
      fail<FileError>(file.name, " holds ", number, ", too large for single precision");
    }
    return result;
  };
  const Index parts = file.is_complex ? 2 : 1;
  std::vector<T> values(std::ssize(file.numbers) / parts);
  detail::for_each_index(std::ssize(values), [&](Index e) {
    values[e] = narrow(file.numbers[parts * e]);
    if constexpr (ComplexScalar<T>) {
      if (file.is_complex) values[e].imag(narrow(file.numbers[2 * e + 1]));
    }
  });
  return values;
}

bool is_general_array(const Contents& file) {
  return file.is_array && file.symmetry == Symmetry::general;
}

/// The nonzero entries of a dense matrix.
template <Scalar T>
SparseMatrix<T> without_zeros(const HostMatrix<T>& a) {
  std::vector<Index> row;
  std::vector<Index> column;
  std::vector<T> values;
  for (Index e = 0; e < std::ssize(a.values); ++e) {
    if (a.values[e] == T{}) continue;
    row.push_back(e % a.rows + 1);
    column.push_back(e / a.rows + 1);
    values.push_back(a.values[e]);
  }
  return {SparsePattern::coo(a.rows, a.columns, row, column, {.base = 1}), std::move(values)};
}

/// A file that lists both triangles under a symmetry must mean the same in each.
template <Scalar T>
void check_triangles_agree(const Contents& file, const SparseMatrix<T>& a) {
  const detail::Pattern& pattern = a.pattern().data();
  if (file.symmetry == Symmetry::general || pattern.is_mirrored()) return;
  const std::vector<T> values = a.csr_values();
  for (Int i = 0; i < pattern.rows; ++i) {
    for (Int e = pattern.row_start[i]; e < pattern.row_start[i + 1] && pattern.column[e] < i; ++e) {
      const Int j = pattern.column[e];
      if (values[pattern.find(j, i)] == detail::mirror_image(values[e], file.symmetry)) continue;
      fail("the matrix is declared ", to_string(file.symmetry), ", but entries (", i + 1, ", ",
           j + 1, ") and (", j + 1, ", ", i + 1,
           ") disagree; list one triangle, or declare it general");
    }
  }
}

/// Writes lines of numbers, each with the fewest digits that read back exactly.
template <Scalar T>
class Printer {
 public:
  Printer(const std::filesystem::path& path, const char* format) : file_(path) {
    file_.write(detail::message("%%MatrixMarket matrix ", format,
                                ComplexScalar<T> ? " complex" : " real", " general\n"));
  }

  template <class... Numbers>
  void line(Numbers... numbers) {
    size_ = 0;
    (append(numbers), ...);
    line_[size_ - 1] = '\n';
    file_.write({line_.data(), size_});
  }

  void commit() { file_.commit(); }

 private:
  template <class Number>
  void append(Number number) {
    if constexpr (ComplexScalar<Number>) {
      append(number.real());
      append(number.imag());
    } else {
      size_ = std::to_chars(&line_[size_], &line_.back(), number).ptr - line_.data();
      line_[size_++] = ' ';
    }
  }

  detail::TextFileWriter file_;
  std::array<char, 128> line_{};  // Four numbers of at most 24 characters.
  std::size_t size_ = 0;
};

}  // namespace

MatrixMarketFile::MatrixMarketFile(const std::filesystem::path& path)
    : contents_(std::make_shared<const Contents>(
          detail::parse_matrix_market(path.string(), detail::read_text_file(path)))) {}

Index MatrixMarketFile::rows() const { return contents_->rows; }
Index MatrixMarketFile::columns() const { return contents_->columns; }
bool MatrixMarketFile::is_complex() const { return contents_->is_complex; }
bool MatrixMarketFile::is_array() const { return contents_->is_array; }

template <Scalar T>
SparseMatrix<T> MatrixMarketFile::sparse() const {
  const Contents& file = *contents_;
  try {
    if (is_general_array(file)) return without_zeros<T>({rows(), columns(), values_as<T>(file)});
    SparseMatrix<T> a(
        SparsePattern::coo(rows(), columns(), file.row, file.column, {file.symmetry, 1}),
        values_as<T>(file));
    check_triangles_agree(file, a);
    return a;
  } catch (const InvalidArgument& error) {
    fail<FileError>(file.name, ": ", error.what());
  }
}

template <Scalar T>
HostMatrix<T> MatrixMarketFile::dense() const {
  if (is_general_array(*contents_)) return {rows(), columns(), values_as<T>(*contents_)};
  if (rows() * columns() > detail::max_sparse_size) {
    fail<FileError>(contents_->name, ": at ", rows(), " x ", columns(),
                    " the matrix is too large to make dense; the limit is ",
                    detail::max_sparse_size, " values");
  }
  const SparseMatrix<T> a = sparse<T>();
  const detail::Pattern& pattern = a.pattern().data();
  const std::vector<T> values = a.csr_values();
  HostMatrix<T> result{rows(), columns(), std::vector<T>(rows() * columns())};
  for (Int i = 0, e = 0; i < pattern.rows; ++i) {
    for (const Int j : pattern.row(i)) result.values[i + j * result.rows] = values[e++];
  }
  return result;
}

template <Scalar T>
void write_matrix_market(const std::filesystem::path& path, const SparseMatrix<T>& a) {
  const detail::Pattern& pattern = a.pattern().data();
  const std::vector<T> values = a.csr_values();
  Printer<T> printer(path, "coordinate");
  printer.line(a.rows(), a.columns(), values.size());
  for (Int i = 0, e = 0; i < pattern.rows; ++i) {
    for (const Int j : pattern.row(i)) printer.line(i + 1, j + 1, values[e++]);
  }
  printer.commit();
}

template <Scalar T>
void write_matrix_market(const std::filesystem::path& path, const HostMatrix<T>& a) {
  detail::check_host_matrix(a.rows, a.columns, std::ssize(a.values));
  Printer<T> printer(path, "array");
  printer.line(a.rows, a.columns);
  for (const T& value : a.values) printer.line(value);
  printer.commit();
}

#define CARYA_INSTANTIATE(T)                                                               \
  template SparseMatrix<T> MatrixMarketFile::sparse() const;                               \
  template HostMatrix<T> MatrixMarketFile::dense() const;                                  \
  template void write_matrix_market(const std::filesystem::path&, const SparseMatrix<T>&); \
  template void write_matrix_market(const std::filesystem::path&, const HostMatrix<T>&);
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya
