// Between a vector's owners and the ranks that have the matching rows of a matrix, or columns.
//
// The ranks that share those rows each look after an equal piece of them. Entries travel between
// their owner and their piece, and pieces among the sharers, so no rank's traffic is more than its
// own entries and its rows. A short vector saves a round: its owners deal with every sharer. All
// buffers are on the host, and are made before the first message.
#pragma once

#include <numeric>

#include "share.hpp"

namespace carya::mpi::detail {

template <Scalar T>
MPI_Datatype datatype() {
  return std::array{MPI_FLOAT, MPI_DOUBLE, MPI_C_FLOAT_COMPLEX, MPI_C_DOUBLE_COMPLEX}.at(
      static_cast<int>(carya::detail::type_of<T>));
}

/// Adds an array's equal parts, in their order, into the first.
template <Scalar T>
void add_copies(std::vector<T>& array, int copies) {
  const Index size = std::ssize(array) / copies;
  for (int k = 1; k < copies; ++k)
    std::transform(array.data(), array.data() + size, array.data() + k * size, array.data(),
                   std::plus());
}

/// Where each rank's items lie in a message buffer.
struct Sections {
  explicit Sections(int ranks) : count(ranks), start(ranks) {}

  void line_up() { std::exclusive_scan(count.begin(), count.end(), start.begin(), 0); }

  std::vector<int> count, start;
};

/// Messages that travel at the same time. Those between two ranks match in the order of posting.
class Round {
 public:
  /// A rank may have two messages to each other one, and two from it.
  explicit Round(const Communicator& ranks) : ranks_(ranks) {
    pending_.reserve(4 * Index{ranks.size});
  }

  template <Scalar T>
  void send(const T* from, int count, int rank) {
    MPI_Isend(from, count, datatype<T>(), rank, 0, ranks_, &pending_.emplace_back());
  }

  template <Scalar T>
  void receive(T* to, int count, int rank) {
    MPI_Irecv(to, count, datatype<T>(), rank, 0, ranks_, &pending_.emplace_back());
  }

  void finish() {
    MPI_Waitall(static_cast<int>(pending_.size()), pending_.data(), MPI_STATUSES_IGNORE);
    pending_.clear();
  }

 private:
  MPI_Comm ranks_;
  std::vector<MPI_Request> pending_;
};

/// The other end of an entry is at `count` ranks, `stride` apart.
struct Copies {
  int count = 1, stride = 0;
};

/// One end of an exchange: an array's entries, sorted by the first rank at their other end.
template <Scalar T>
class End {
 public:
  /// find(local) gives that rank, and how many entries from there on are sure to have the same.
  template <class Find>
  End(int ranks, Index size, Copies copies, const Find& find)
      : sections_(ranks), size_(size), copies_(copies), buffer_(size * copies.count) {
    for (Index local = 0; local < size;) {
      const auto [rank, most] = find(local);
      runs_.push_back(
          {rank, sections_.count[rank], static_cast<int>(std::min(most, size - local))});
      sections_.count[rank] += runs_.back().count;
      local += runs_.back().count;
    }
    sections_.line_up();
  }

  void send(const T* entries, Round& round) {
    for (const Run& run : runs_) {
      std::copy_n(entries, run.count, place_of(run));
      entries += run.count;
    }
    for_messages([&](T* section, int count, int rank, int) { round.send(section, count, rank); });
  }

  void receive(Round& round) {
    for_messages([&](T* section, int count, int rank, int copy) {
      round.receive(section + copy * size_, count, rank);
    });
  }

  /// After the round, gives the sums of the copies.
  void deliver(T* entries) {
    add_copies(buffer_, copies_.count);
    for (const Run& run : runs_) entries = std::copy_n(place_of(run), run.count, entries);
  }

 private:
  struct Run {
    int rank, offset, count;
  };

  T* place_of(const Run& run) { return buffer_.data() + sections_.start[run.rank] + run.offset; }

  template <class Post>
  void for_messages(const Post& post) {
    for (int rank = 0; const int count : sections_.count) {
      for (int copy = 0; count > 0 && copy < copies_.count; ++copy)
        post(buffer_.data() + sections_.start[rank], count, rank + copy * copies_.stride, copy);
      ++rank;
    }
  }

  Sections sections_;
  Index size_;
  Copies copies_;
  std::vector<Run> runs_;
  std::vector<T> buffer_;
};

/// Each way has a start and a finish, with a Round between them that all routes share.
template <Scalar T>
class Route {
 public:
  Route(const Ranks& ranks, const Share& vector, const Axis& axis, Direction direction)
      : sharers_(ranks.sharing(direction)),
        is_cut_(sharers_.size > 2 && axis.size() * sizeof(T) > most_uncut_bytes),
        piece_count_(is_cut_ ? sharers_.size : 1),
        pieces_(cut(axis.count(ranks.place(direction)))),
        copies_(piece_count_),
        received_(is_cut_ ? Index{own_count()} * sharers_.size : 0),
        at_owner_(ranks.all().size, vector.entries(),
                  {is_cut_ ? 1 : sharers_.size, ranks.rank_at(direction, 0, 1)},
                  [&](Index local) {
                    const Axis& own = vector.axis(vector.length());
                    const Index i = own.position(ranks.place(vector.length()), local);
                    const int process = axis.owner(i);
                    const Index length = piece_length(axis.count(process));
                    const Index at = axis.before(process, i);
                    return std::pair(
                        ranks.rank_at(direction, process, static_cast<int>(at / length)),
                        std::min({own.run(i), axis.run(i), length - at % length}));
                  }),
        at_piece_(ranks.all().size, own_count(), {}, [&](Index local) {
          const Index i = axis.position(ranks.place(direction), own_start() + local);
          return std::pair(vector.owner(i),
                           std::min(axis.run(i), vector.axis(vector.length()).run(i)));
        }) {
    std::ranges::fill(copies_.count, own_count());
    copies_.line_up();
  }

  /// From this rank's own entries to those that go with its rows.
  void start_spreading(const T* own, Round& round) {
    at_piece_.receive(round);
    at_owner_.send(own, round);
  }

  void finish_spreading(T* by_row) {
    at_piece_.deliver(by_row + own_start());
    if (is_cut_)
      MPI_Allgatherv(MPI_IN_PLACE, 0, datatype<T>(), by_row, pieces_.count.data(),
                     pieces_.start.data(), datatype<T>(), sharers_);
  }

  /// The way back, on which the sharers' values are added in their order.
  void start_collecting(const T* by_row, Round& round) {
    at_owner_.receive(round);
    if (is_cut_) {
      MPI_Alltoallv(by_row, pieces_.count.data(), pieces_.start.data(), datatype<T>(),
                    received_.data(), copies_.count.data(), copies_.start.data(), datatype<T>(),
                    sharers_);
      add_copies(received_, sharers_.size);
    }
    at_piece_.send(is_cut_ ? received_.data() : by_row, round);
  }

  void finish_collecting(T* own) { at_owner_.deliver(own); }

 private:
  /// Sending this much takes about as long as another round.
  static constexpr std::size_t most_uncut_bytes = 16 << 10;

  [[nodiscard]] Index piece_length(Index rows) const {
    return (rows + piece_count_ - 1) / piece_count_;
  }

  [[nodiscard]] Sections cut(Index rows) const {
    Sections pieces(piece_count_);
    const Index length = piece_length(rows);
    for (int k = 0; k < piece_count_; ++k)
      pieces.count[k] = static_cast<int>(std::clamp<Index>(rows - k * length, 0, length));
    pieces.line_up();
    return pieces;
  }

  [[nodiscard]] int own_piece() const { return is_cut_ ? sharers_.rank : 0; }
  [[nodiscard]] int own_start() const { return pieces_.start[own_piece()]; }
  [[nodiscard]] int own_count() const { return pieces_.count[own_piece()]; }

  const Communicator& sharers_;
  bool is_cut_;
  int piece_count_;
  Sections pieces_;
  Sections copies_;  ///< Of this rank's piece, one from each sharer.
  std::vector<T> received_;
  End<T> at_owner_, at_piece_;
};

}  // namespace carya::mpi::detail
