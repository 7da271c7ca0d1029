// LU, LDLT and QR as a backend's factors, over a Walker<T>, which offers:
//   Crew, Executor, Buffer<Item>        the backend's own
//   Walker(queue, tree, slot sizes)     plans the walks, and has room for the slots
//   bytes(queue, tree, slot sizes)      how much room that is
//   upward(sweep), downward(sweep)      calls sweep(share, f, slot) for each front, in tree order
//   upward(sweep, cancel)               the same, and may throw once that flag is set
//   share(host array, size)             a device address for an array that outlives the walker
//   download(host, device, size)        waits, and copies
//   grown(buffer, size)                 buffer.reserve(size), where the queue allows it
//   spare(first, size)                  if the crew is one thread: this memory is not needed soon
#pragma once

#include <memory>

#include "common/front_ops.hpp"
#include "common/fronts/room.hpp"
#include "common/fronts/sweeps.hpp"

namespace carya::backend {

template <class T>
struct SmallestPivot {
  const T* pivot;
  Index order;

  CARYA_SHARED Maxima<2> operator()(Index i, Index /*column*/) const {
    const bool is_zero = pivot[i] == T{};
    return {{earliness(is_zero, i, order), is_zero ? 0 : 1 / modulus(pivot[i])}};
  }
};

/// to = from, and from = 0.
template <class T>
struct MoveEntry {
  Block<T> from, to;

  CARYA_SHARED void operator()(Index i, Index k) const {
    to(i, k) = from(i, k);
    from(i, k) = T{};
  }
};

struct StartCounters {
  Counters* counters;
  Amounts set_aside;

  CARYA_SHARED void operator()(Index i, Index /*column*/) const {
    counters->tally[i] = {};
    if (i > 0) return;
    counters->taken = set_aside;
    counters->overflows = 0;
  }
};

template <class Walker, class T>
class Pivoted final : public carya_factors {
  using Crew = typename Walker::Crew;
  using Executor = typename Walker::Executor;
  template <class Item>
  using Buffer = typename Walker::template Buffer<Item>;

 public:
  static Index bytes(carya_queue* queue, const Tree& tree, carya_method method) {
    const Room<Crew> room(tree, method);
    return Walker::bytes(queue, tree, room.slot_size) +
           (room.scalars + tree.order) * Index{sizeof(T)} +
           (room.indices + tree.order) * Index{sizeof(int)} +
           tree.fronts * Index{sizeof(Record<T>) + sizeof(Amounts)} +
           room.block_start.back() * Index{sizeof(Reflectors<T>)};
  }

  Pivoted(carya_queue* queue, const Tree& tree, carya_method method)
      : queue_(queue),
        tree_(tree),
        method_(method),
        room_(tree, method),
        records_(tree.fronts),
        blocks_(room_.block_start.back()),
        pivot_(tree.order),
        pivot_row_(tree.order),
        counters_(1) {
    plan();
  }

  carya_factor_status factor(const void* values, const carya_pivoting& pivoting) override {
    if (!walker_) plan();
    is_hermitian_ = method_ == CARYA_LDLT && is_complex<T> && pivoting.symmetry == CARYA_HERMITIAN;
    int replans = 0;
    for (sweep(values, pivoting); used_.overflows > 0; sweep(values, pivoting)) {
      if (pivoting.may_replan == 0)
        return {.failed_pivot = -1, .rank = 0, .negative = 0, .replans = -1, .smallest_pivot = 0};
      replan();
      ++replans;
    }
    Executor executor(queue_);
    executor.maxima(tree_.order, 1, executor.scratch(2),
                    SmallestPivot<T>{pivot_.data(), tree_.order});
    const double* const found = executor.fetch(2);
    Counters::Tally total{};
    for (const auto& [rank, negative] : used_.tally)
      total = {total.rank + rank, total.negative + negative};
    return {.failed_pivot = first_flagged(found[0], tree_.order),
            .rank = static_cast<std::int32_t>(total.rank),
            .negative = static_cast<std::int32_t>(total.negative),
            .replans = replans,
            .smallest_pivot = 1 / found[1]};
  }

  void forward(carya_mode mode, const carya_block& x) override {
    if (method_ == CARYA_QR && mode == CARYA_PLAIN)
      return walker_->upward(ReflectorSweep<Crew, T>{solving(mode, x)});
    walker_->upward(ForwardSweep<Crew, T>{solving(mode, x)});
  }

  void backward(carya_mode mode, const carya_block& x) override {
    if (method_ == CARYA_QR && mode != CARYA_PLAIN)
      return walker_->downward(ReflectorSweep<Crew, T>{solving(mode, x)});
    walker_->downward(BackwardSweep<Crew, T>{solving(mode, x)});
  }

  void pivots(void* values, std::int32_t* rows) override {
    walker_->download(values, pivot_.data(), tree_.order);
    walker_->download(rows, pivot_row_.data(), tree_.order);
  }

  void export_r(carya_row_sink sink, void* context) override {
    if (method_ != CARYA_QR) return carya_factors::export_r(sink, context);
    const std::vector<Record<T>> records = download(records_.data(), tree_.fronts);
    const std::vector<T> scalars = download(scalars_.data(), used_.taken.scalars);
    const std::vector<int> indices = download(indices_.data(), used_.taken.indices);
    std::vector<int> column;
    std::vector<T> row;
    for (int f = 0; f < tree_.fronts; ++f) {
      const Record<T>& r = records[f];
      const int* const name = indices.data() + (r.columns.name - indices_.data());
      column.assign(name, name + r.summed);
      column.insert(column.end(), tree_.update_row + tree_.update_start[f],
                    tree_.update_row + tree_.update_start[f + 1]);
      const BlockedPanel<Crew::wide, const T> panel{
          scalars.data() + (r.columns.panel - scalars_.data()), r.order};
      for (int i = 0; i < r.pivots; ++i) {
        const T pivot = reciprocal(scalars[r.inverse - scalars_.data() + i]);
        const T* const unit = panel.from(i, i).data;
        row.assign(unit, unit + (r.order - i));
        for (T& value : row) value = value * pivot;
        sink(context, r.order - i, column.data() + i, row.data());
      }
    }
  }

 private:
  void plan() {
    walker_.reset();
    scalars_.reserve(room_.scalars);
    indices_.reserve(room_.indices);
    auto walker = std::make_unique<Walker>(queue_, tree_, room_.slot_size);
    const auto shared = [&](auto*& array, Index size) {
      array = walker->share(array, array == nullptr ? 0 : size);
    };
    const Index updates = tree_.update_start[tree_.fronts];
    const Index entries = tree_.entry_start[tree_.rows];
    Tree& t = device_tree_ = tree_;
    for (const int** starts : {&t.child_start, &t.pivot_start, &t.row_start})
      shared(*starts, t.fronts + 1);
    shared(t.parent, t.fronts);
    shared(t.child, tree_.child_start[t.fronts]);
    shared(t.update_start, t.fronts + 1);
    shared(t.update_row, updates);
    shared(t.parent_row, updates);
    shared(t.entry_start, t.rows + 1);
    shared(t.entry_row, entries);
    shared(t.mirror, entries);
    block_start_ = walker->share(room_.block_start.data(), t.fronts + 1);
    slot_size_ = walker->share(room_.slot_size.data(), t.fronts);
    planned_ = walker->share(room_.planned.data(), t.fronts + 1);
    walker_ = std::move(walker);
  }

  /// If more room cannot be had, values that fit the old plan must still factor.
  void replan() {
    Room<Crew> other = room_;
    other.template grow<T>(tree_, download(records_.data(), tree_.fronts), used_);
    std::swap(room_, other);
    try {
      plan();
    } catch (...) {
      room_ = std::move(other);
      throw;
    }
  }

  template <class Item>
  std::vector<Item> download(const Item* device, Index size) const {
    std::vector<Item> host(size);
    walker_->download(host.data(), device, size);
    return host;
  }

  [[nodiscard]] Forest<T> forest() const {
    return {device_tree_, method_, is_hermitian_, records_.data(), block_start_, blocks_.data()};
  }

  void sweep(const void* values, const carya_pivoting& pivoting) {
    if constexpr (Crew::is_one_thread) {
      const Index third = std::min(used_.taken.scalars, room_.scalars) / 3;
      walker_->spare(scalars_.data() + 2 * third, third);
    }
    Executor(queue_).for_each(Counters::tallies, 1,
                              StartCounters{counters_.data(), room_.planned.back()});
    const Factoring<T> factoring{forest(),
                                 static_cast<const T*>(values),
                                 static_cast<Real<T>>(pivoting.threshold),
                                 static_cast<Real<T>>(pivoting.zero),
                                 scalars_.data(),
                                 indices_.data(),
                                 counters_.data(),
                                 room_.scalars,
                                 room_.indices,
                                 planned_,
                                 slot_size_,
                                 pivot_.data(),
                                 pivot_row_.data()};
    if (method_ == CARYA_QR) {
      walker_->upward(FactorSweep<Crew, T, QrFront>{factoring}, pivoting.cancel);
    } else {
      walker_->upward(FactorSweep<Crew, T, SquareFront>{factoring}, pivoting.cancel);
    }
    walker_->download(&used_, counters_.data(), 1);
  }

  /// Moves x aside, for the sweep to read.
  Solving<T> solving(carya_mode mode, const carya_block& x) {
    const Dense<T> to{static_cast<T*>(x.data), static_cast<int>(x.column_stride)};
    const Dense<T> from{walker_->grown(aside_, x.rows * x.columns), static_cast<int>(x.rows)};
    Executor(queue_).for_each(
        x.rows, x.columns,
        MoveEntry<T>{Block<T>(x), Block<T>({from.data, x.rows, x.columns, 1, x.rows})});
    return {forest(),
            mode == CARYA_TRANSPOSED,
            static_cast<int>(x.columns),
            from,
            to,
            walker_->grown(vectors_, used_.taken.vector_rows * x.columns)};
  }

  carya_queue* queue_;
  Tree tree_;
  carya_method method_;
  Room<Crew> room_;
  std::unique_ptr<Walker> walker_;
  Tree device_tree_{};
  const int* block_start_ = nullptr;
  const Index* slot_size_ = nullptr;
  const Amounts* planned_ = nullptr;
  Buffer<Record<T>> records_;
  Buffer<Reflectors<T>> blocks_;
  Buffer<T> pivot_;
  Buffer<int> pivot_row_;
  Buffer<Counters> counters_;
  Buffer<T> scalars_;
  Buffer<int> indices_;
  Buffer<T> aside_;
  Buffer<T> vectors_;
  Counters used_{};
  bool is_hermitian_ = false;
};

}  // namespace carya::backend
