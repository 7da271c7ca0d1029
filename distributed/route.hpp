// Between a vector's owners and the ranks that have the matching rows of a matrix, or columns.
//
// The ranks that share those rows each look after an equal piece of them. Entries travel between
// their owner and their piece, and pieces among the sharers, so no rank's traffic is more than its
// own entries and its rows. All buffers are on the host, and are made before the first message.
#pragma once

#include <numeric>

#include "share.hpp"

namespace carya::mpi::detail {

template <Scalar T>
MPI_Datatype datatype() {
  return std::array{MPI_FLOAT, MPI_DOUBLE, MPI_C_FLOAT_COMPLEX, MPI_C_DOUBLE_COMPLEX}.at(
      static_cast<int>(carya::detail::type_of<T>));
}

/// Where each rank's items lie in a message buffer.
struct Sections {
  explicit Sections(int ranks) : count(ranks), start(ranks) {}

  void line_up() { std::exclusive_scan(count.begin(), count.end(), start.begin(), 0); }

  std::vector<int> count, start;
};

/// One end of an exchange: an array's entries, sorted by the rank at their other end.
template <Scalar T>
class End {
 public:
  /// find(local) gives that rank, and how many entries from there on are sure to have the same.
  template <class Find>
  End(int ranks, Index size, const Find& find) : sections_(ranks), buffer_(size) {
    for (Index local = 0; local < size;) {
      const auto [rank, most] = find(local);
      runs_.push_back(
          {rank, sections_.count[rank], static_cast<int>(std::min(most, size - local))});
      sections_.count[rank] += runs_.back().count;
      local += runs_.back().count;
    }
    sections_.line_up();
  }

  /// Moves this end's entries `from` to the other ends, whose entries are `to`.
  void send(const T* from, End& other, T* to, MPI_Comm ranks) {
    for (const Run& run : runs_) {
      std::copy_n(from, run.count, place_of(run));
      from += run.count;
    }
    MPI_Alltoallv(buffer_.data(), sections_.count.data(), sections_.start.data(), datatype<T>(),
                  other.buffer_.data(), other.sections_.count.data(), other.sections_.start.data(),
                  datatype<T>(), ranks);
    for (const Run& run : other.runs_) to = std::copy_n(other.place_of(run), run.count, to);
  }

 private:
  struct Run {
    int rank, offset, count;
  };

  T* place_of(const Run& run) { return buffer_.data() + sections_.start[run.rank] + run.offset; }

  Sections sections_;
  std::vector<Run> runs_;
  std::vector<T> buffer_;
};

template <Scalar T>
class Route {
 public:
  Route(const Ranks& ranks, const Share& vector, const Axis& axis, Direction direction)
      : ranks_(ranks),
        sharers_(ranks.sharing(direction)),
        pieces_(cut(axis.count(ranks.place(direction)), sharers_.size)),
        copies_(sharers_.size),
        received_(Index{own_count()} * sharers_.size),
        at_owner_(ranks.all().size, vector.entries(),
                  [&](Index local) {
                    const Axis& own = vector.axis(vector.length());
                    const Index i = own.position(ranks.place(vector.length()), local);
                    const int process = axis.owner(i);
                    const Index length = piece_length(axis.count(process), sharers_.size);
                    const Index at = axis.before(process, i);
                    return std::pair(
                        ranks.rank_at(direction, process, static_cast<int>(at / length)),
                        std::min({own.run(i), axis.run(i), length - at % length}));
                  }),
        at_piece_(ranks.all().size, own_count(), [&](Index local) {
          const Index i = axis.position(ranks.place(direction), own_start() + local);
          return std::pair(vector.owner(i),
                           std::min(axis.run(i), vector.axis(vector.length()).run(i)));
        }) {
    std::ranges::fill(copies_.count, own_count());
    copies_.line_up();
  }

  /// From this rank's own entries to those that go with its rows.
  void spread(const T* own, T* by_row) {
    at_owner_.send(own, at_piece_, by_row + own_start(), ranks_.all());
    MPI_Allgatherv(MPI_IN_PLACE, 0, datatype<T>(), by_row, pieces_.count.data(),
                   pieces_.start.data(), datatype<T>(), sharers_);
  }

  /// The way back, on which the sharers' values are added in their order.
  void collect(const T* by_row, T* own) {
    MPI_Alltoallv(by_row, pieces_.count.data(), pieces_.start.data(), datatype<T>(),
                  received_.data(), copies_.count.data(), copies_.start.data(), datatype<T>(),
                  sharers_);
    for (int k = 1; k < sharers_.size; ++k)
      std::transform(received_.data(), received_.data() + own_count(),
                     received_.data() + copies_.start[k], received_.data(), std::plus());
    at_piece_.send(received_.data(), at_owner_, own, ranks_.all());
  }

 private:
  static Index piece_length(Index rows, int sharers) { return (rows + sharers - 1) / sharers; }

  static Sections cut(Index rows, int sharers) {
    Sections pieces(sharers);
    const Index length = piece_length(rows, sharers);
    for (int k = 0; k < sharers; ++k)
      pieces.count[k] = static_cast<int>(std::clamp<Index>(rows - k * length, 0, length));
    pieces.line_up();
    return pieces;
  }

  [[nodiscard]] int own_start() const { return pieces_.start[sharers_.rank]; }
  [[nodiscard]] int own_count() const { return pieces_.count[sharers_.rank]; }

  const Ranks& ranks_;
  const Communicator& sharers_;
  Sections pieces_;
  Sections copies_;  ///< Of this rank's piece, one from each sharer.
  std::vector<T> received_;
  End<T> at_owner_, at_piece_;
};

}  // namespace carya::mpi::detail
