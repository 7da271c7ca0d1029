// Checks the caller's index arrays and brings them into canonical form.
#include <algorithm>
#include <carya/sparse.hpp>
#include <functional>
#include <utility>

#include "instantiate.hpp"
#include "message.hpp"
#include "parallel.hpp"
#include "pattern.hpp"

namespace carya {
namespace detail {
namespace {

void check_sizes(Index rows, Index columns, Index entries, const Storage& storage) {
  check_sparse_sizes(rows, columns, entries);
  if (storage.base != 0 && storage.base != 1) {
    fail("the index base is ", storage.base, "; it must be 0 or 1");
  }
  if (storage.symmetry != Symmetry::general && rows != columns) {
    fail("a ", to_string(storage.symmetry), " matrix must be square, not ", rows, " x ", columns);
  }
}

Array<Int> zero_based(Indices indices, Index size, int base, const char* axis) {
  return tabulate(indices.size(), [&](Index e) {
    const Index index = indices[e];
    if (index < base || index - base >= size) {
      fail("entry ", e + base, " has ", axis, ' ', index, ", outside ", base, "..", size - 1 + base,
           "; check the sizes and the index base");
    }
    return static_cast<Int>(index - base);
  });
}

/// The row of each entry of a CSR matrix, or the column of each entry of a CSC one.
Array<Int> expand_starts(Indices start, Index size, Index entries, int base, const char* axis) {
  if (start.size() != size + 1) {
    fail("there are ", start.size(), ' ', axis, " starts; ", size, ' ', axis, "s need ", size + 1);
  }
  if (start[0] != base || start[size] != entries + base) {
    fail("the ", axis, " starts run from ", start[0], " to ", start[size], "; with ", entries,
         " entries and base ", base, " they must run from ", base, " to ", entries + base);
  }
  for_each_index(size, [&](Index i) {
    if (start[i] > start[i + 1]) fail("the ", axis, " starts decrease after ", axis, ' ', i + base);
  });
  Array<Int> result(entries);
  for_each_index(static_cast<Int>(size), [&](Int i) {
    std::fill(result.begin() + (start[i] - base), result.begin() + (start[i + 1] - base), i);
  });
  return result;
}

bool is_rising(std::span<const Int> list) {
  return std::ranges::adjacent_find(list, std::greater_equal()) == list.end();
}

/// Sorts each row by column. Within one position the given values come first, in the caller's
/// order. Returns whether a position repeats.
bool sort_rows(Pattern& pattern) {
  using Keys = std::vector<std::uint64_t>;
  std::atomic<bool> repeats = false;
  const auto sort = [&](Keys& keys, Int i) {
    if (is_rising(pattern.row(i))) return;
    const Int first = pattern.row_start[i];
    keys.resize(pattern.row(i).size());
    for (Int e = first; std::uint64_t& key : keys) {
      key = static_cast<std::uint64_t>(pattern.column[e]) << 32U |
            static_cast<std::uint32_t>(pattern.source[e]);
      ++e;
    }
    std::ranges::sort(keys);
    for (Int e = first; const std::uint64_t key : keys) {
      pattern.column[e] = static_cast<Int>(key >> 32U);
      pattern.source[e++] = static_cast<Int>(key);
    }
    if (!repeats && !is_rising(pattern.row(i))) repeats = true;
  };
  for_each_with<Keys>(pattern.rows, sort);
  return repeats;
}

void merge_repeats(Pattern& pattern) {
  const Array<Int> start = std::move(pattern.row_start);
  const Array<Int> column = std::move(pattern.column);
  const auto for_entries = [&](Int i, const auto& visit) {
    for (Int t = start[i]; t < start[i + 1]; ++t) {
      if (t == start[i] || column[t] != column[t - 1]) visit(t);
    }
  };
  pattern.row_start = starts_of(pattern.rows, [&](Int i) {
    Int entries = 0;
    for_entries(i, [&](Int /*term*/) { ++entries; });
    return entries;
  });
  pattern.column = Array<Int>(pattern.row_start.back());
  pattern.source_start.resize(pattern.column.size() + 1);
  pattern.source_start.back() = start.back();
  for_each_index(pattern.rows, [&](Int i) {
    Int e = pattern.row_start[i];
    for_entries(i, [&](Int term) {
      pattern.source_start[e] = term;
      pattern.column[e++] = column[term];
    });
  });
}

/// Takes the given entries, with their mirror images if asked.
void take_entries(Pattern& pattern, std::span<const Int> row, std::span<const Int> column,
                  bool mirror) {
  pattern.row_start = sort_by_key(
      pattern.given, Index{pattern.given} * (mirror ? 2 : 1), pattern.rows,
      [&](Int e, const auto& take) {
        take(row[e], column[e], e);
        if (mirror && row[e] != column[e]) take(column[e], row[e], ~e);
      },
      [&](Int terms) {
        pattern.column.resize(terms);
        pattern.source.resize(terms);
      },
      [&](Int at, Int j, Int source) {
        pattern.column[at] = j;
        pattern.source[at] = source;
      });
  pattern.source_start.clear();
  if (sort_rows(pattern)) merge_repeats(pattern);
}

/// Whether a pattern with mirror images was given both triangles. A mixture has no one meaning.
bool has_both_triangles(const Pattern& pattern) {
  if (pattern.is_one_to_one()) return false;
  std::string twice;
  std::string once;
  Int lone = 0;
  for (Int i = 0; i < pattern.rows; ++i) {
    for (Int e = pattern.row_start[i]; e < pattern.row_start[i + 1]; ++e) {
      const auto sources = pattern.sources(e);
      if (pattern.column[e] == i || sources.front() < 0) continue;
      std::string& example = sources.back() < 0 ? twice : once;
      const int base = pattern.storage.base;
      if (once.empty()) lone = sources.front();
      if (example.empty()) example = message('(', i + base, ", ", pattern.column[e] + base, ')');
    }
  }
  if (!twice.empty() && !once.empty()) {
    throw BadEntry(lone, "the matrix is declared ", to_string(pattern.storage.symmetry),
                   ", and entry ", twice, " is given with its mirror image but ", once,
                   " without; give one triangle, or both whole");
  }
  return !twice.empty();
}

std::shared_ptr<const Pattern> make_pattern(Index rows, Index columns, std::span<const Int> row,
                                            std::span<const Int> column, const Storage& storage) {
  auto pattern = std::make_shared<Pattern>();
  pattern->rows = static_cast<Int>(rows);
  pattern->columns = static_cast<Int>(columns);
  pattern->given = static_cast<Int>(row.size());
  pattern->storage = storage;
  const bool mirror = storage.symmetry != Symmetry::general;
  take_entries(*pattern, row, column, mirror);
  if (mirror && has_both_triangles(*pattern)) take_entries(*pattern, row, column, false);
  return pattern;
}

}  // namespace

}  // namespace detail

const char* to_string(Symmetry symmetry) {
  constexpr std::array names{"general", "symmetric", "hermitian", "skew-symmetric"};
  return names.at(static_cast<std::size_t>(symmetry));
}

SparsePattern SparsePattern::coo(Index rows, Index columns, Indices row, Indices column,
                                 Storage storage) {
  detail::check_sizes(rows, columns, row.size(), storage);
  const detail::ThreadLimit limit(detail::threads_for(row.size()));
  if (row.size() != column.size()) {
    detail::fail("there are ", row.size(), " row indices but ", column.size(), " column indices");
  }
  return SparsePattern(
      detail::make_pattern(rows, columns, detail::zero_based(row, rows, storage.base, "row"),
                           detail::zero_based(column, columns, storage.base, "column"), storage));
}

SparsePattern SparsePattern::csr(Index rows, Index columns, Indices row_start, Indices column,
                                 Storage storage) {
  detail::check_sizes(rows, columns, column.size(), storage);
  const detail::ThreadLimit limit(detail::threads_for(column.size()));
  return SparsePattern(detail::make_pattern(
      rows, columns, detail::expand_starts(row_start, rows, column.size(), storage.base, "row"),
      detail::zero_based(column, columns, storage.base, "column"), storage));
}

SparsePattern SparsePattern::csc(Index rows, Index columns, Indices column_start, Indices row,
                                 Storage storage) {
  detail::check_sizes(rows, columns, row.size(), storage);
  const detail::ThreadLimit limit(detail::threads_for(row.size()));
  return SparsePattern(detail::make_pattern(
      rows, columns, detail::zero_based(row, rows, storage.base, "row"),
      detail::expand_starts(column_start, columns, row.size(), storage.base, "column"), storage));
}

Index SparsePattern::rows() const { return data_->rows; }
Index SparsePattern::columns() const { return data_->columns; }
Storage SparsePattern::storage() const { return data_->storage; }
Index SparsePattern::given() const { return data_->given; }
Index SparsePattern::entries() const { return data_->row_start.back(); }
std::span<const std::int32_t> SparsePattern::row_start() const { return data_->row_start; }
std::span<const std::int32_t> SparsePattern::column() const { return data_->column; }

bool SparsePattern::operator==(const SparsePattern& other) const {
  return data_ == other.data_ || *data_ == *other.data_;
}

bool SparsePattern::is_symmetric() const {
  const detail::Pattern& a = *data_;
  return a.rows == a.columns && detail::for_all(a.rows, [&](detail::Int i) {
           return std::ranges::all_of(a.row(i), [&](detail::Int j) { return a.find(j, i) >= 0; });
         });
}

template <Scalar T>
SparseMatrix<T>::SparseMatrix(const SparsePattern& pattern, std::vector<T> values)
    : pattern_(pattern), values_(std::move(values)) {
  if (std::ssize(values_) != pattern.given()) {
    detail::fail("there are ", values_.size(), " values for ", pattern.given(), " indices");
  }
}

template <Scalar T>
std::vector<T> SparseMatrix<T>::csr_values() const {
  const detail::Pattern& pattern = pattern_.data();
  std::vector<T> result(pattern.column.size());
  detail::for_each_index(
      static_cast<detail::Int>(result.size()),
      [&](detail::Int e) { result[e] = detail::entry_value(pattern, values(), e); },
      8 * detail::light_step);
  return result;
}

#define CARYA_INSTANTIATE(T) template class SparseMatrix<T>;
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya
