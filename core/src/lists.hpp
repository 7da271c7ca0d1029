// Builds lists that lie one after another in an array, in parallel.
#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "message.hpp"
#include "parallel.hpp"

namespace carya::detail {

using Int = std::int32_t;

/// The limit on a sparse matrix's rows, columns and entries. It leaves room for a loop that
/// steps by a block of threads to pass its end. Factors have no such limit.
constexpr Index max_sparse_size = 2'100'000'000;

/// The start of each of `count` lists of the given sizes, and the end of the last.
template <class Start = Int, class Size>
Array<Start> starts_of(Int count, const Size& size, Index step = light_step) {
  Array<Start> start(count + 1);
  const auto add_up = [&](Index first, Index end) {
    Index sum = 0;
    for (auto i = static_cast<Int>(first); i < end; ++i)
      start[i + 1] = static_cast<Start>(sum += static_cast<Index>(size(i)));
    return sum;
  };
  Index total = start[0] = 0;
  if (count <= step || omp_get_max_threads() == 1) {
    total = add_up(0, count);
  } else {
    std::vector<Index> before(count / step + 1);
    for_runs(count, step,
             [&](Index first, Index end) { before[first / step] = add_up(first, end); });
    for (Index& sum : before) total += std::exchange(sum, total);
    for_runs(count, step, [&](Index first, Index end) {
      const Index offset = before[first / step];
      for (Start& at : std::span(start).subspan(first + 1, end - first))
        at = static_cast<Start>(at + offset);
    });
  }
  if (total >= std::numeric_limits<Start>::max()) {
    fail("the matrix, with its transpose or product where the method needs one, has ", total,
         " entries; the limit is ", max_sparse_size);
  }
  return start;
}

/// The i below `count` for which holds(i), ascending.
template <class Test>
Array<Int> indices_where(Int count, const Test& holds) {
  constexpr Int step = 4 * light_step;
  const auto end_of = [count](Int run) {
    return static_cast<Int>(std::min<Index>(count, (run + Index{1}) * step));
  };
  const Int runs = count / step + 1;
  const Array<Int> start = starts_of(
      runs,
      [&](Int run) {
        Int hits = 0;
        for (Int i = run * step, end = end_of(run); i < end; ++i) hits += holds(i) ? 1 : 0;
        return hits;
      },
      1);
  Array<Int> result(start.back());
  for_each_index(
      runs,
      [&](Int run) {
        for (Int i = run * step, at = start[run], end = start[run + 1]; at < end; ++i) {
          result[at] = i;
          at += holds(i) ? 1 : 0;
        }
      },
      1);
  return result;
}

/// For a loop that is at list order[k]: asks for the lists that come a few steps later. GCC
/// drops a call that does nothing else, unless it is inlined first.
template <class Item>
[[gnu::always_inline]] inline void prefetch_list(const Array<Int>& start, const Array<Item>& items,
                                                 std::span<const Int> order, std::size_t k) {
  constexpr std::size_t ahead = 8;
  __builtin_prefetch(&start[order[std::min(k + 2 * ahead, order.size() - 1)]]);
  __builtin_prefetch(items.data() + start[order[std::min(k + ahead, order.size() - 1)]]);
}

/// A stable counting sort of the terms of `items` items. terms(i, f) calls f(key, data...) for each
/// term of item i. Returns the start of each key's list, after room(total) and then
/// put(position, data...) for each term.
template <class Terms, class Room, class Put>
Array<Int> sort_by_key(Int items, Index about_terms, Int keys, const Terms& terms, const Room& room,
                       const Put& put) {
  // Each run of items has a counter for every key, so there are few runs unless the lists are long.
  const Index runs = std::clamp<Index>(2 * about_terms / std::max<Index>(keys, 16 * light_step), 1,
                                       omp_get_max_threads());
  const Index step = items / runs + 1;
  Array<Int> next(runs * keys);
  const auto for_terms = [&](const auto& prepare, const auto& take) {
    for_each_index(
        runs,
        [&](Index run) {
          Int* const own = next.data() + run * keys;
          prepare(own);
          for (Index i = run * step; i < std::min<Index>(items, (run + 1) * step); ++i)
            terms(static_cast<Int>(i), [&](Int key, auto... data) { take(own[key]++, data...); });
        },
        1);
  };
  for_terms([&](Int* own) { std::fill_n(own, keys, 0); }, [](auto... /*unused*/) {});
  Array<Int> start = starts_of(keys, [&](Int key) {
    Int size = 0;
    for (Index run = 0; run < runs; ++run) size += std::exchange(next[run * keys + key], size);
    return size;
  });
  room(start.back());
  for_terms([&](Int* own) { std::transform(own, own + keys, start.data(), own, std::plus()); },
            put);
  return start;
}

}  // namespace carya::detail
