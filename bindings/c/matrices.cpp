// The C interface to sparse matrices and their files.
#include "handles.hpp"
#include "pattern.hpp"

namespace carya::c {
namespace {

template <class Integer>
SparsePattern pattern_of(const carya_device* device, const carya_pattern& p) {
  const carya_format format = chosen(p.format, CARYA_CSC, "format");
  detail::check_sparse_sizes(p.rows, p.columns, p.entries);
  const OnHost row(device, static_cast<const Integer*>(p.row),
                   format == CARYA_CSR ? p.rows + 1 : p.entries);
  const OnHost column(device, static_cast<const Integer*>(p.column),
                      format == CARYA_CSC ? p.columns + 1 : p.entries);
  const Storage storage{chosen(p.symmetry, Symmetry::skew_symmetric, "symmetry"), p.base};
  if (format == CARYA_CSC) return SparsePattern::csc(p.rows, p.columns, column, row, storage);
  return (format == CARYA_CSR ? SparsePattern::csr : SparsePattern::coo)(p.rows, p.columns, row,
                                                                         column, storage);
}

template <Scalar T>
SparseMatrix<T> make_matrix(const carya_device* device, const carya_pattern& p, const T* values) {
  const SparsePattern pattern =
      p.is_wide != 0 ? pattern_of<std::int64_t>(device, p) : pattern_of<std::int32_t>(device, p);
  const OnHost given(device, values, p.entries);
  return {pattern, {given.begin(), given.end()}};
}

void store_indices(std::span<const std::int32_t> from, int base, std::int32_t* to) {
  detail::check_vector(to, std::ssize(from), 1);
  std::ranges::transform(from, to, [base](std::int32_t index) { return index + base; });
}

template <Scalar T>
void get_csr(const SparseMatrix<T>& a, int base, T* values, std::int32_t* row_start,
             std::int32_t* column) {
  chosen(base, 1, "index base");
  store(nullptr, a.csr_values(), values);
  store_indices(a.pattern().row_start(), base, row_start);
  store_indices(a.pattern().column(), base, column);
}

template <Scalar T>
void read_dense(const char* path, Index rows, Index columns, T* values) {
  const MatrixMarketFile file(text(path, "the path"));
  if (file.rows() != rows || file.columns() != columns)
    fail(path, " holds ", file.rows(), " x ", file.columns(), " values, not ", rows, " x ",
         columns);
  store(nullptr, file.dense<T>().values, values);
}

template <Scalar T>
void write_dense(const char* path, Index rows, Index columns, const T* values) {
  detail::check_matrix(values, rows, columns, rows);
  write_matrix_market(text(path, "the path"),
                      HostMatrix<T>{rows, columns, {values, values + rows * columns}});
}

}  // namespace
}  // namespace carya::c

using namespace carya;
using namespace carya::c;

carya_status carya_matrix_sizes(const carya_matrix* a, int64_t* rows, int64_t* columns,
                                int64_t* given, int64_t* entries) {
  return guarded([&] {
    const SparsePattern pattern = std::visit([](const auto& matrix) { return matrix.pattern(); },
                                             required(a, "the matrix").value);
    for (const auto& [to, size] : {std::pair(rows, pattern.rows()),
                                   {columns, pattern.columns()},
                                   {given, pattern.given()},
                                   {entries, pattern.entries()}}) {
      if (to != nullptr) *to = size;
    }
  });
}

carya_status carya_write_matrix(const char* path, const carya_matrix* a) {
  return guarded([&] {
    std::visit([&](const auto& matrix) { write_matrix_market(text(path, "the path"), matrix); },
               required(a, "the matrix").value);
  });
}

void carya_free_matrix(carya_matrix* a) { delete a; }

#define CARYA_DEFINE(t, T, Real)                                                                   \
  carya_status carya_##t##create_matrix(const carya_device* device, const carya_pattern* pattern,  \
                                        const T* values, carya_matrix** a) {                       \
    return create(a,                                                                               \
                  [&] { return make_matrix(device, required(pattern, "the pattern"), values); });  \
  }                                                                                                \
  carya_status carya_##t##get_csr(const carya_matrix* a, int base, T* values, int32_t* row_start,  \
                                  int32_t* column) {                                               \
    return guarded([&] { get_csr(typed<T>(a, "the matrix"), base, values, row_start, column); });  \
  }                                                                                                \
  carya_status carya_##t##read_matrix(const char* path, carya_matrix** a) {                        \
    return create(a, [&] { return read_matrix_market<T>(text(path, "the path")); });               \
  }                                                                                                \
  carya_status carya_##t##read_dense(const char* path, int64_t rows, int64_t columns, T* values) { \
    return guarded([&] { read_dense(path, rows, columns, values); });                              \
  }                                                                                                \
  carya_status carya_##t##write_dense(const char* path, int64_t rows, int64_t columns,             \
                                      const T* values) {                                           \
    return guarded([&] { write_dense(path, rows, columns, values); });                             \
  }
CARYA_SOLVER_TYPES(CARYA_DEFINE)
