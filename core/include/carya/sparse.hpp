// Sparse matrices on the host, from COO, CSR or CSC arrays in any order.
#pragma once

#include <carya/scalar.hpp>
#include <cstdint>
#include <memory>
#include <ranges>
#include <span>
#include <vector>

namespace carya {

namespace detail {
struct Pattern;
}

/// What the given entries say about the others. Under all but `general`, give each off-diagonal
/// pair once, in either triangle, or give both triangles whole.
enum class Symmetry : std::uint8_t { general, symmetric, hermitian, skew_symmetric };

/// The name that Matrix Market uses.
CARYA_API const char* to_string(Symmetry symmetry);

struct Storage {
  Symmetry symmetry = Symmetry::general;
  int base = 0;  ///< The number of the first row and column: 0 or 1.

  friend bool operator==(const Storage&, const Storage&) = default;
};

/// The caller's array of signed 32- or 64-bit indices.
class Indices {
 public:
  Indices() = default;

  template <std::ranges::contiguous_range Range, class Item = std::ranges::range_value_t<Range>>
    requires std::signed_integral<Item> && (sizeof(Item) == 4 || sizeof(Item) == 8)
  Indices(const Range& range)
      : data_(std::ranges::data(range)),
        size_(std::ranges::ssize(range)),
        read_([](const void* data, Index at) -> Index {
          return static_cast<const Item*>(data)[at];
        }) {}

  [[nodiscard]] Index size() const { return size_; }
  Index operator[](Index at) const { return read_(data_, at); }

 private:
  const void* data_ = nullptr;
  Index size_ = 0;
  Index (*read_)(const void*, Index) = nullptr;
};

/// Where a matrix's entries lie, and the order in which the caller lists their values. Entries may
/// be unsorted, and repeats add. It is immutable and cheap to copy, and keeps no caller's array.
class CARYA_API SparsePattern {
 public:
  static SparsePattern coo(Index rows, Index columns, Indices row, Indices column,
                           Storage storage = {});
  static SparsePattern csr(Index rows, Index columns, Indices row_start, Indices column,
                           Storage storage = {});
  static SparsePattern csc(Index rows, Index columns, Indices column_start, Indices row,
                           Storage storage = {});

  SparsePattern(const SparsePattern&) = default;
  SparsePattern& operator=(const SparsePattern&) = default;
  ~SparsePattern() = default;

  [[nodiscard]] Index rows() const;
  [[nodiscard]] Index columns() const;
  [[nodiscard]] Storage storage() const;
  /// How many values the caller gives.
  [[nodiscard]] Index given() const;
  /// The entries of the whole matrix: both triangles, with repeats merged.
  [[nodiscard]] Index entries() const;

  /// Whether it is square, and has (j, i) wherever it has (i, j).
  [[nodiscard]] bool is_symmetric() const;

  /// The whole matrix as sorted, 0-based CSR.
  [[nodiscard]] std::span<const std::int32_t> row_start() const;
  [[nodiscard]] std::span<const std::int32_t> column() const;

  /// Whether they have the same entries and storage, listed in the same order.
  bool operator==(const SparsePattern& other) const;

  [[nodiscard]] const detail::Pattern& data() const { return *data_; }

  explicit SparsePattern(std::shared_ptr<const detail::Pattern> data) : data_(std::move(data)) {}

 private:
  std::shared_ptr<const detail::Pattern> data_;
};

/// A pattern with its values, in the caller's order.
template <Scalar T>
class CARYA_API SparseMatrix {
 public:
  SparseMatrix(const SparsePattern& pattern, std::vector<T> values);

  [[nodiscard]] const SparsePattern& pattern() const { return pattern_; }
  [[nodiscard]] Index rows() const { return pattern_.rows(); }
  [[nodiscard]] Index columns() const { return pattern_.columns(); }
  [[nodiscard]] std::span<const T> values() const { return values_; }
  [[nodiscard]] std::span<T> values() { return values_; }

  /// The values that go with the pattern's row_start() and column().
  [[nodiscard]] std::vector<T> csr_values() const;

 private:
  SparsePattern pattern_;
  std::vector<T> values_;
};

}  // namespace carya
