// The analysis of a block-diagonal matrix, from that of its one kind of block.
#include "symbolic/symbolic.hpp"

namespace carya::detail {
namespace {

class Copies {
 public:
  explicit Copies(Int count) : count_(count) {}

  /// change(item, k) gives the item in copy k.
  template <class Items, class Change>
  [[nodiscard]] Items of(const Items& items, Index size, const Change& change) const {
    Items result(count_ * size + std::ssize(items) - size);
    for_each_index(
        count_,
        [&](Int k) {
          const Index end = k + 1 < count_ ? size : std::ssize(items);
          for (Index i = 0; i < end; ++i) result[k * size + i] = change(items[i], k);
        },
        8 * light_step / (size + 1) + 1);
    return result;
  }

  template <class Items>
  [[nodiscard]] Items same(const Items& items) const {
    return of(items, std::ssize(items), [](auto item, Int /*k*/) { return item; });
  }

  /// Numbers of things of which each copy has `range`. A negative one stands for none.
  [[nodiscard]] Array<Int> numbers(const Array<Int>& items, Int range) const {
    return of(items, std::ssize(items), [=](Int i, Int k) { return i < 0 ? i : i + k * range; });
  }

  template <class Start>
  [[nodiscard]] Array<Start> starts(const Array<Start>& start) const {
    if (start.empty()) return {};
    return of(start, std::ssize(start) - 1, [&](Start at, Int k) { return at + k * start.back(); });
  }

 private:
  Int count_;
};

}  // namespace

Symbolic repeat(const Symbolic& one, Index count) {
  const Pattern& a = one.permuted;
  const Int n = a.rows;
  const Int entries = a.row_start.back();
  const Index longest = std::max({Index{n}, Index{entries}, std::ssize(a.source), Index{1}});
  if (count > max_sparse_size / longest) {
    fail("a batch of ", count, " such matrices has more than the limit of ", max_sparse_size,
         " entries; split it");
  }
  const auto blocks = static_cast<Int>(count);
  const Copies copies(blocks);
  Symbolic all;
  all.method = one.method;
  all.row_order = copies.numbers(one.row_order, n);
  all.column_order = copies.numbers(one.column_order, n);
  all.permuted = {blocks * n,
                  blocks * n,
                  blocks * a.given,
                  a.storage,
                  copies.starts(a.row_start),
                  copies.numbers(a.column, n),
                  copies.starts(a.source_start),
                  copies.of(a.source, std::ssize(a.source),
                            [&](Int s, Int k) { return s + (s < 0 ? -k : k) * a.given; })};
  all.mirror = copies.numbers(one.mirror, entries);
  all.scaling = {copies.same(one.scaling.row), copies.same(one.scaling.column)};

  const FrontTree& tree = one.tree;
  const Int fronts = tree.children.size();
  all.tree.parent = copies.numbers(tree.parent, fronts);
  all.tree.children = {copies.starts(tree.children.start),
                       copies.numbers(tree.children.adjacent, fronts)};
  all.tree.pivot_start = copies.starts(tree.pivot_start);
  all.tree.row_start = copies.starts(tree.row_start);
  all.tree.update_start = copies.starts(tree.update_start);
  all.tree.update_row = copies.numbers(tree.update_row, n);
  all.tree.parent_row = copies.same(tree.parent_row);
  all.tree.entry_row = copies.same(tree.entry_row);
  return all;
}

}  // namespace carya::detail
