#include "dissection/hierarchy.hpp"

#include <algorithm>
#include <bit>

#include "parallel.hpp"

namespace carya::detail {
namespace {

/// The graph of the groups. `visit_edges(group, member, f)` calls f(neighbour, weight); a vertex in
/// no group is left out.
template <class Weight, class Degree, class Edges>
Level contract(Graph members, Int fine_size, const Weight& weight_of, const Degree& degree_of,
               const Edges& visit_edges) {
  const Int n = members.size();
  Level level{std::move(members), Array<Int>(n), {}, Array<Int>(n), {}};
  Array<Int> group = filled<Int>(fine_size, -1);
  level.start = starts_of(n, [&](Int g) {
    Int room = level.weight[g] = 0;
    for (const Int v : level.members.neighbours(g)) {
      group[v] = g;
      level.weight[g] += weight_of(v);
      room += degree_of(v);
    }
    return room;
  });
  level.edge.resize(level.start[n] + 1);

  // Where each neighbour was last written. Lists never share room, so an old place tells itself.
  const auto make_places = [n] { return Array<Int>(n, -1); };
  const Index step = 8 * light_step * (n + 1) / (level.start[n] + Index{1}) + 1;
  for_runs_with(n, step, make_places, [&](Array<Int>& place, Index first, Index end) {
    Level::Edge* const edge = level.edge.data();
    for (auto g = static_cast<Int>(first); g < end; ++g) {
      const Int start = level.start[g];
      Int next = start;
      for (const Int v : level.members.neighbours(g)) {
        visit_edges(g, v, [&](Int w, Int weight) {
          const Int to = group[w];
          if (to < 0) return;
          // Without a branch, which could not be predicted. A loop is written, but not kept.
          const bool is_new =
              static_cast<unsigned>(place[to] - start) >= static_cast<unsigned>(next - start);
          const Int at = is_new ? next : place[to];
          edge[next] = {to, 0};
          edge[at].weight += weight;
          place[to] = to == g ? -1 : at;
          next += static_cast<Int>(is_new & (to != g));
        });
      }
      level.degree[g] = next - start;
    }
  });
  return level;
}

/// Whether two neighbours have all their other neighbours in common. The coarse graphs are
/// symmetric only if this is exact, and CAMD relies on that.
bool are_twins(const Graph& graph, Int v, Int w) {
  if (graph.degree(v) != graph.degree(w)) return false;
  const Int* a = graph.neighbours(v).data();
  const Int* b = graph.neighbours(w).data();
  for (Int left = graph.degree(v) - 1; left > 0; --left) {
    a += *a == w ? 1 : 0;
    b += *b == v ? 1 : 0;
    if (*a++ != *b++) return false;
  }
  return true;
}

/// For each vertex, the least one with the same neighbours, itself included.
Array<Int> find_twins(const Graph& graph) {
  Array<std::uint32_t> signature(graph.size());
  for_each_index(graph.size(), [&](Int v) {
    signature[v] = scramble(v);
    for (const Int w : graph.neighbours(v)) signature[v] += scramble(w);
  });
  return tabulate(
      graph.size(),
      [&](Int v) {
        const auto others = graph.neighbours(v);
        const auto found = std::ranges::find_if(others, [&](Int w) {
          return w > v || (signature[w] == signature[v] && are_twins(graph, v, w));
        });
        return found != others.end() && *found < v ? *found : v;
      },
      light_step);
}

/// The vertices that are not seen at the start, breadth first.
Array<Int> breadth_first(const Graph& graph, Array<char> is_seen) {
  Array<Int> order(graph.size() + 1);
  std::size_t tail = 0;
  // Without a branch, which could not be predicted.
  const auto reach = [&](Int v) {
    order[tail] = v;
    tail += std::exchange(is_seen[v], 1) ^ 1;
  };
  for (Int seed = 0; seed < graph.size(); ++seed) {
    std::size_t head = tail;
    for (reach(seed); head < tail; ++head) {
      prefetch_list(graph.start, graph.adjacent, {order.data(), tail}, head);
      for (const Int w : graph.neighbours(order[head])) reach(w);
    }
  }
  order.resize(tail);
  return order;
}

/// Whether a sample of the vertices have all their neighbours nearby in the numbering.
bool is_banded(const Graph& graph) {
  constexpr Int samples = 1000;
  constexpr Int bands = 16;
  return for_all(std::min(samples, graph.size()), [&](Int k) {
    const auto v = static_cast<Int>(scramble(k) % graph.size());
    return std::ranges::all_of(graph.neighbours(v),
                               [&](Int w) { return std::abs(v - w) < graph.size() / bands; });
  });
}

/// A permutation of [0, size) that mixes each window of it. Groups that form in a regular order
/// would tie the separators to one direction, and a window still fits the cache.
Int shuffled(Int k, Int size) {
  constexpr std::uint32_t window = 4096;
  const std::uint32_t base = k / window * window;
  if (base + window > static_cast<std::uint32_t>(size)) return k;
  const std::uint32_t seed = scramble(base);
  std::uint32_t x = ((k - base) * 0x9E3779B1U + seed) % window;
  x = (x ^ x >> 3U) * (seed >> 8U | 1U) % window;
  return static_cast<Int>(base + (x ^ x >> 4U));
}

/// Pairs the vertices [first, end) among themselves, each with the free neighbour that it is most
/// strongly joined to. Those left over pair up if they hang on the same neighbour, as in a star.
void match_run(const Level& level, Int first, Int end, Int most_weight, Array<Int>& partner) {
  std::fill(partner.begin() + first, partner.begin() + end, -1);
  std::vector<std::pair<Int, Int>> lonely;
  for (Int k = first; k < end; ++k) {
    const Int v = first + shuffled(k - first, end - first);
    if (partner[v] >= 0) continue;
    // The greatest of the strengths, each with its neighbour in the low bits, takes no branch.
    std::uint64_t strongest = v;
    const Int room = most_weight - level.weight[v];
    const std::uint32_t seed = scramble(v + level.size());
    for (const auto [w, weight] : level.edges(v)) {
      if (w < first || w >= end) continue;
      const float strength = static_cast<float>(weight) / static_cast<float>(level.weight[w]);
      const std::uint32_t jitter = (seed ^ w) * 0x9E3779B1U >> 12U;
      const std::uint64_t is_free =
          static_cast<int>(partner[w] < 0) & static_cast<int>(level.weight[w] <= room);
      const std::uint64_t key =
          std::uint64_t{std::bit_cast<std::uint32_t>(strength) + jitter} << 32U | w;
      strongest = std::max(strongest, key & -is_free);
    }
    const auto best = static_cast<Int>(strongest);
    partner[v] = best;
    partner[best] = v;
    if (best == v && level.degree[v] <= 2 && 2 * level.weight[v] <= most_weight) {
      lonely.emplace_back(level.degree[v] == 0 ? -1 : level.edges(v).front().to, v);
    }
  }
  std::ranges::sort(lonely);
  for (std::size_t k = 0; k + 1 < lonely.size(); ++k) {
    if (lonely[k].first != lonely[k + 1].first) continue;
    partner[lonely[k].second] = lonely[k + 1].second;
    partner[lonely[k + 1].second] = lonely[k].second;
    ++k;
  }
}

Level next_level(const Level& fine, Int most_weight) {
  constexpr Index runs = 16;
  const Int n = fine.size();
  Array<Int> partner(n);
  for_runs(n, std::max(2 * light_step, n / runs + 1), [&](Index first, Index end) {
    match_run(fine, static_cast<Int>(first), static_cast<Int>(end), most_weight, partner);
  });
  const Array<Int> leaders = indices_where(n, [&](Int v) { return partner[v] >= v; });
  const auto groups = static_cast<Int>(leaders.size());
  Graph members{
      starts_of(
          groups, [&](Int g) { return partner[leaders[g]] == leaders[g] ? 1 : 2; }, 8 * light_step),
      Array<Int>(n)};
  for_each_index(
      groups,
      [&](Int g) {
        members.adjacent[members.start[g]] = leaders[g];
        members.adjacent[members.start[g + 1] - 1] = partner[leaders[g]];
      },
      8 * light_step);
  return contract(
      std::move(members), n, [&](Int v) { return fine.weight[v]; },
      [&](Int v) { return fine.degree[v]; },
      [&](Int /*g*/, Int v, const auto& take) {
        for (const auto [w, weight] : fine.edges(v)) take(w, weight);
      });
}

}  // namespace

Level first_level(const Graph& graph, Array<Int>& dense) {
  const Int n = graph.size();
  const double most = most_neighbours(graph);
  const Array<Int> twin = find_twins(graph);
  const auto is_dense = [&](Int v) { return graph.degree(twin[v]) > most; };
  dense = indices_where(n, is_dense);
  const auto leads = [&](Int v) { return twin[v] == v && !is_dense(v); };
  const Array<Int> leaders =
      is_banded(graph)
          ? indices_where(n, leads)
          : breadth_first(graph, tabulate(n, [&](Int v) -> char { return leads(v) ? 0 : 1; }));
  const auto groups = static_cast<Int>(leaders.size());
  Array<Int> group(n);
  for_each_index(groups, [&](Int g) { group[leaders[g]] = g; }, 8 * light_step);
  Graph members = groups == n ? Graph{identity(n + 1), leaders}
                              : items_by_key(n, n, groups, [&](Int v, const auto& take) {
                                  if (!is_dense(v)) take(group[twin[v]]);
                                });
  return contract(
      std::move(members), n, [](Int) { return 1; },
      [&](Int v) { return twin[v] == v ? graph.degree(v) : 0; },
      [&](Int g, Int v, const auto& take) {
        if (twin[v] != v) return;
        prefetch_list(graph.start, graph.adjacent, leaders, g);
        for (const Int w : graph.neighbours(v)) take(w, 1);
      });
}

std::vector<Level> coarsen(const Level& finest, Int coarsest_size) {
  constexpr double stalled = 0.9;
  const Index rows = finest.members.start.back();
  std::vector<Level> levels;
  for (const Level* last = &finest; last->size() > coarsest_size; last = &levels.back()) {
    // No group may be far heavier than the others, or no separator could balance it.
    const Int before = last->size();
    levels.push_back(next_level(*last, static_cast<Int>(4 * rows / before)));
    if (levels.back().size() > stalled * before) break;
  }
  return levels;
}

}  // namespace carya::detail
