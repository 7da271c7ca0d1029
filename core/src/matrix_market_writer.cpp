// Writes matrices as Matrix Market. Threads print and compress pieces, which go to the file in
// order.
#include <carya/matrix_market.hpp>
#include <charconv>

#include "instantiate.hpp"
#include "pattern.hpp"
#include "text_file.hpp"

namespace carya {
namespace {

using detail::Int;

/// Lines of numbers, each with the fewest digits that read back exactly.
class Piece {
 public:
  static constexpr Index lines = 8192;

  template <class... Numbers>
  void line(Numbers... numbers) {
    (append(numbers), ...);
    text_[size_ - 1] = '\n';
  }

  void encode(const detail::TextFileWriter& file) {
    encoded_ = file.encode({text_.data(), std::exchange(size_, 0)}, room_);
  }

  void move_to(detail::TextFileWriter& file) {
    if (!encoded_.empty()) file.append(std::exchange(encoded_, {}));
  }

 private:
  static constexpr Index longest_line = 80;  ///< Two indices and two doubles.

  template <class Number>
  void append(Number number) {
    if constexpr (ComplexScalar<Number>) {
      append(number.real());
      append(number.imag());
    } else {
      size_ = std::to_chars(&text_[size_], &text_.back(), number).ptr - text_.data();
      text_[size_++] = ' ';
    }
  }

  detail::Array<char> text_ = detail::Array<char>(lines * longest_line);
  std::size_t size_ = 0;
  detail::Array<char> room_;
  std::string_view encoded_;
};

/// print(piece, first, end) adds the lines of those entries.
template <Scalar T, class Print>
void write_entries(const std::filesystem::path& path, const char* format, const std::string& sizes,
                   Index entries, const Print& print) {
  detail::TextFileWriter file(path);
  file.write(detail::message("%%MatrixMarket matrix ", format,
                             ComplexScalar<T> ? " complex" : " real", " general\n", sizes, '\n'));
  const Index count = (entries + Piece::lines - 1) / Piece::lines;
  const Index round = std::min<Index>(count, Index{8} * omp_get_max_threads());
  // One thread writes the last round's pieces while the others print the next.
  std::vector<Piece> printing(round);
  std::vector<Piece> printed(std::min(round, count - round));
  const auto write = [&](std::vector<Piece>& pieces) {
    for (Piece& piece : pieces) piece.move_to(file);
  };
  for (Index done = 0; done < count; done += round) {
    if (done > 0) std::swap(printing, printed);
    const Index writers = done > 0 ? 1 : 0;
    const auto work = [&](Index item) {
      if (item < writers) return write(printed);
      const Index first = (done + item - writers) * Piece::lines;
      Piece& piece = printing[item - writers];
      print(piece, first, std::min(entries, first + Piece::lines));
      piece.encode(file);
    };
    detail::for_each_index(writers + std::min(round, count - done), work, 1);
  }
  write(printing);
  detail::stop_if_cancelled();
  file.commit();
}

}  // namespace

template <Scalar T>
void write_matrix_market(const std::filesystem::path& path, const SparseMatrix<T>& a) {
  const detail::Pattern& pattern = a.pattern().data();
  const Index entries = a.pattern().entries();
  write_entries<T>(path, "coordinate", detail::message(a.rows(), ' ', a.columns(), ' ', entries),
                   entries, [&](Piece& piece, Index first, Index end) {
                     // Values may lie anywhere, and a short loop waits for many at once.
                     detail::Array<T> values(end - first);
                     for (auto e = static_cast<Int>(first); e < end; ++e)
                       values[e - first] = detail::entry_value(pattern, a.values(), e);
                     // The row, from 1, is the position of the first start beyond the entry.
                     auto next = std::ranges::upper_bound(pattern.row_start, first);
                     for (Index e = first; e < end; ++e) {
                       while (*next <= e) ++next;
                       piece.line(next - pattern.row_start.begin(), pattern.column[e] + 1,
                                  values[e - first]);
                     }
                   });
}

template <Scalar T>
void write_matrix_market(const std::filesystem::path& path, const HostMatrix<T>& a) {
  detail::check_host_matrix(a.rows, a.columns, std::ssize(a.values));
  write_entries<T>(path, "array", detail::message(a.rows, ' ', a.columns), std::ssize(a.values),
                   [&](Piece& piece, Index first, Index end) {
                     for (Index e = first; e < end; ++e) piece.line(a.values[e]);
                   });
}

#define CARYA_INSTANTIATE(T)                                                               \
  template void write_matrix_market(const std::filesystem::path&, const SparseMatrix<T>&); \
  template void write_matrix_market(const std::filesystem::path&, const HostMatrix<T>&);
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya
