// The passes and ILU(0) on the CPU.
#include <optional>

#include "common/krylov_ops.hpp"
#include "cpu/passes.hpp"
#include "cpu/sparse.hpp"
#include "cpu/sweep_lines.hpp"
#include "cpu/sweep_rows.hpp"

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
    for (int e = row_.first; e < row_.end && has_table(); ++e) table_[slot(column_[e])] = absent;
    row_ = row;
    for (int e = row.first; e < row.end && has_table(); ++e) {
      int& place = table_[slot(column_[e])];
      place = place == absent ? e + 1 : shared;
    }
  }

  [[nodiscard]] int find(int j) const {
    const int place = has_table() ? table_[slot(j)] : shared;
    if (place == shared) return row_.find(column_, j);
    return place != absent && column_[place - 1] == j ? place - 1 : -1;
  }

 private:
  static constexpr int absent = 0;
  static constexpr int shared = -1;
  static constexpr int bits = 11;

  [[nodiscard]] bool has_table() const { return row_.size() > Entries::few; }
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
    std::array<std::optional<Lines>, 2> lines;
    Team(queue, a.entries >= shared_pass_entries).try_each(2, [&](Index side) {
      lines.at(side) = Lines::find(pattern_, side == 1);
    });
    for (const bool is_upper : {false, true}) {
      if (const std::optional<Lines>& found = lines.at(is_upper ? 1 : 0)) {
        sweeps_.push_back(std::make_unique<LineSweep<T>>(queue, *found, a.rows, is_upper));
      } else {
        sweeps_.push_back(std::make_unique<RowSweep<T>>(queue, pattern_, is_upper));
      }
    }
  }

  int factor(carya_queue& queue, double shift, bool is_definite) override {
    const Buffer<T> room(Index{pattern_.a.entries} + pattern_.a.rows);
    const IncompleteLu<T> lu{pattern_, room.data(), room.data() + pattern_.a.entries, shift,
                             is_definite};
    const Team team = sweeps_[0]->pipeline().team(queue);
    std::vector<RowWorker> workers(team.size(), RowWorker(lu.a.column));
    sweeps_[0]->pipeline().run(team, [&](int rank, const Pipeline::Stage& stage) {
      sweeps_[0]->for_rows(stage, [&lu, &worker = workers[rank]](int first, int end) {
        for (int i = first; i < end; ++i) lu.factor_row(i, worker);
      });
    });
    for (const auto& sweep : sweeps_)
      sweep->pipeline().for_stages(
          queue, [&](const Pipeline::Stage& stage) { sweep->take_values(stage, lu); });
    return first_rows<Executor>(&queue, lu.a.rows, FindFailedPivot<T>{lu.inverse, lu.a.rows})[0];
  }

  void apply(carya_queue& queue, const void* from, void* to, const carya_complex* gate) override {
    if (is_shut(gate)) return;
    for (const auto& sweep : sweeps_) {
      const auto work = [own = sweep.get(), from, to](int /*rank*/, const Pipeline::Stage& stage) {
        own->solve(stage, static_cast<const T*>(from), static_cast<T*>(to));
      };
      sweep->pipeline().run(sweep->pipeline().team(queue), std::cref(work));
      from = to;
    }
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
