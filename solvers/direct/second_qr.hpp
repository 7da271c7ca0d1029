// With dependent columns, F = Q R has an R that is wide, and F^T x = b has no solution in general.
// Its least-squares problem is that of R^T, which is tall and of full rank, and gets a QR of its
// own.
#pragma once

#include <carya/dense.hpp>
#include <memory>

#include "device_array.hpp"
#include "pattern.hpp"

namespace carya::detail {

template <Scalar T>
class Factors;

/// The rows of R, each named by the column of its diagonal entry.
template <Scalar T>
struct TriangularRows {
  /// The diagonal entry comes first. Zeros are dropped.
  void append(std::span<const Int> row, const T* entries) {
    for (std::size_t e = 0; e < row.size(); ++e) {
      if (entries[e] == T{}) continue;
      column.push_back(row[e]);
      values.push_back(entries[e]);
    }
    if (std::ssize(column) > max_sparse_size)
      fail<OutOfMemory>("R has too many entries for a second QR");
    name.push_back(row.front());
    start.push_back(static_cast<Int>(column.size()));
  }

  Int columns = 0;
  std::vector<Int> name{};
  std::vector<Int> start{0};
  std::vector<Int> column{};
  std::vector<T> values{};
};

/// Each vector has one entry for each column of R; one that goes with the rows has it at their
/// names.
template <Scalar T>
class SecondQr {
 public:
  SecondQr(const Device& device, const TriangularRows<T>& r);
  SecondQr(const SecondQr&) = delete;
  SecondQr& operator=(const SecondQr&) = delete;
  ~SecondQr();

  /// The shortest z with R z = c.
  void solve(const View<const T>& c, const View<T>& z);
  /// The y that minimises |R^T y - b|.
  void solve_transposed(const View<const T>& b, const View<T>& y);

 private:
  View<T> by_row(Index count);

  DeviceArray<Int> name_;
  DeviceArray<Int> row_of_;
  Matrix<T> by_row_;
  std::unique_ptr<Factors<T>> factors_;
};

}  // namespace carya::detail
