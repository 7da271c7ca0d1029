// The passes and ILU(0) on the CPU.
#include <optional>

#include "common/krylov_ops.hpp"
#include "cpu/passes.hpp"
#include "cpu/sparse.hpp"
#include "cpu/sweep.hpp"

namespace carya::backend {
namespace cpu {
namespace {

/// The crew of common/incomplete.hpp, as one thread. It finds an entry by a hash table of the
/// columns, and searches only where two of the row's have met there.
class alignas(64) RowWorker {
 public:
  static constexpr int lanes = 1;

  explicit RowWorker(const int* column) : column_(column) {}

  static int lane() { return 0; }
  static void sync() {}
  static void wait(int /*row*/) {}
  template <class Value>
  static Value sum(Value value) {
    return value;
  }

  void enter(Entries row) {
    for (int e = row_.first; e < row_.end; ++e) table_[slot(column_[e])] = absent;
    row_ = row;
    for (int e = row.first; e < row.end; ++e) {
      int& place = table_[slot(column_[e])];
      place = place == absent ? e + 1 : shared;
    }
  }

  [[nodiscard]] int find(int j) const {
    const int place = table_[slot(j)];
    if (place == shared) return row_.find(column_, j);
    return place != absent && column_[place - 1] == j ? place - 1 : -1;
  }

 private:
  static constexpr int absent = 0;
  static constexpr int shared = -1;
  static constexpr int bits = 11;

  static unsigned slot(int j) { return static_cast<unsigned>(j) * 2654435761U >> (32U - bits); }

  const int* column_;
  Entries row_{};
  std::array<int, 1U << bits> table_{};
};

template <class T>
class Incomplete : public carya_incomplete {
 public:
  Incomplete(carya_queue& queue, const carya_csr& a)
      : upper_start_(a.rows), pattern_{a, upper_start_.data()} {
    Executor(&queue).for_each(a.rows, 1, FindUpperStart{a, pattern_.upper_start});
    std::array<std::optional<Levels>, 2> levels;
    Team(queue, a.entries >= shared_pass_entries).try_each(2, [&](Index side) {
      levels.at(side).emplace(pattern_, side == 1);
    });
    for (const int side : {0, 1})
      sweeps_.push_back(
          std::make_unique<Sweep<T>>(queue, pattern_, levels.at(side).value(), side == 1));
  }

  int factor(carya_queue& queue, double shift, bool must_be_positive) override {
    const Buffer<T> room(Index{pattern_.a.entries} + pattern_.a.rows);
    const IncompleteLu<T> lu{pattern_, room.data(), room.data() + pattern_.a.entries, shift,
                             must_be_positive};
    const Team team = sweeps_[0]->team(queue);
    std::vector<RowWorker> workers(team.size(), RowWorker(lu.a.column));
    sweeps_[0]->in_order(team, [&](int rank, const auto& /*chunk*/, const auto& stage) {
      for (const SweepRow& row : stage.rows) lu.factor_row(row.number, workers[rank]);
    });
    for (const auto& sweep : sweeps_) sweep->take_values(queue, lu);
    return first_rows<Executor>(&queue, lu.a.rows, FindFailedPivot<T>{lu.inverse, lu.a.rows})[0];
  }

  void apply(carya_queue& queue, const void* from, void* to, const carya_complex* gate) override {
    if (is_shut(gate)) return;
    sweeps_[0]->solve(queue, static_cast<const T*>(from), static_cast<T*>(to));
    sweeps_[1]->solve(queue, static_cast<const T*>(to), static_cast<T*>(to));
  }

 private:
  Buffer<int> upper_start_;
  Triangles pattern_;
  std::vector<std::unique_ptr<Sweep<T>>> sweeps_;
};

}  // namespace
}  // namespace cpu

template <class T>
KrylovKernels krylov_kernels() {
  return {cpu::Pass<T>::run, make_incomplete<cpu::Incomplete<T>>};
}

template KrylovKernels krylov_kernels<float>();
template KrylovKernels krylov_kernels<double>();
template KrylovKernels krylov_kernels<Complex<float>>();
template KrylovKernels krylov_kernels<Complex<double>>();

}  // namespace carya::backend
