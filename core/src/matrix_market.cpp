// From a parsed Matrix Market file to matrices.
#include <carya/matrix_market.hpp>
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
      throw detail::BadEntry(
          std::max(pattern.sources(e).back(), pattern.sources(pattern.find(j, i)).back()),
          "the matrix is declared ", to_string(file.symmetry), ", but entries (", i + 1, ", ",
          j + 1, ") and (", j + 1, ", ", i + 1,
          ") disagree; list one triangle, or declare it general");
    }
  }
}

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
  } catch (const detail::BadEntry& error) {
    fail<FileError>(file.name, ", line ", file.lines.at(error.entry), ": ", error.what());
  } catch (const InvalidArgument& error) {
    fail<FileError>(file.name, ": ", error.what());
  }
}

template <Scalar T>
HostMatrix<T> MatrixMarketFile::dense() const {
  if (is_general_array(*contents_)) return {rows(), columns(), values_as<T>(*contents_)};
  if (rows() * columns() > detail::host_memory() / Index{2 * sizeof(T)}) {
    fail<FileError>(contents_->name, ": at ", rows(), " x ", columns(),
                    " the matrix is too large to make dense on this machine");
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

#define CARYA_INSTANTIATE(T)                                 \
  template SparseMatrix<T> MatrixMarketFile::sparse() const; \
  template HostMatrix<T> MatrixMarketFile::dense() const;
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya
