// Matrix Market files, plain or gzipped. docs/files.md lists what is read.
#pragma once

#include <carya/dense.hpp>
#include <carya/sparse.hpp>
#include <filesystem>
#include <memory>

namespace carya {

/// A file's contents, for a program that chooses the scalar type by what the file holds.
class CARYA_API MatrixMarketFile {
 public:
  /// Reads the whole file, once, so it may be a pipe. Throws FileError.
  explicit MatrixMarketFile(const std::filesystem::path& path);

  [[nodiscard]] Index rows() const;
  [[nodiscard]] Index columns() const;
  [[nodiscard]] bool is_complex() const;
  /// Whether the file lists every value, not coordinates.
  [[nodiscard]] bool is_array() const;

  /// The matrix with base 1, and its values in the file's order.
  template <Scalar T>
  [[nodiscard]] SparseMatrix<T> sparse() const;

  template <Scalar T>
  [[nodiscard]] HostMatrix<T> dense() const;

  struct Contents;

 private:
  std::shared_ptr<const Contents> contents_;
};

template <Scalar T>
SparseMatrix<T> read_matrix_market(const std::filesystem::path& path) {
  return MatrixMarketFile(path).sparse<T>();
}

template <Scalar T>
HostMatrix<T> read_dense_matrix_market(const std::filesystem::path& path) {
  return MatrixMarketFile(path).dense<T>();
}

/// Write a general matrix with digits that read back exactly, gzipped if the name ends in ".gz".
/// The file appears whole or not at all.
template <Scalar T>
CARYA_API void write_matrix_market(const std::filesystem::path& path, const SparseMatrix<T>& a);
template <Scalar T>
CARYA_API void write_matrix_market(const std::filesystem::path& path, const HostMatrix<T>& a);

}  // namespace carya
