#include "dissection/hierarchy.hpp"

#include <algorithm>

#include "parallel.hpp"

namespace carya::detail {
namespace {

/// The graph of the groups. `visit_edges(v, f)` calls f(neighbour, weight); a vertex in no group is
/// left out.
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
        visit_edges(v, [&](Int w, Int weight) {
          const Int to = group[w];
          if (to < 0 || to == g) return;
          if (place[to] < start || place[to] >= next) edge[place[to] = next++] = {to, 0};
          edge[place[to]].weight += weight;
        });
      }
      level.degree[g] = next - start;
    }
  });
  return level;
}

/// For each vertex, the least one with the same neighbours, itself included.
Array<Int> find_twins(const Graph& graph) {
  Array<std::uint32_t> signature(graph.size());
  for_each_index(graph.size(), [&](Int v) {
    signature[v] = scramble(v);
    for (const Int w : graph.neighbours(v)) signature[v] += scramble(w);
  });
  Array<Int> twin(graph.size());
  // Equal signatures almost always mean twins. If not, the two only stay together in the order.
  for_each_index(graph.size(), [&](Int v) {
    const auto others = graph.neighbours(v);
    const auto found =
        std::ranges::find_if(others, [&](Int w) { return w > v || signature[w] == signature[v]; });
    twin[v] = found != others.end() && *found < v ? *found : v;
  });
  for (Int& t : twin) t = twin[t];
  return twin;
}

/// The leading twins, breadth first. Others are marked as seen from the start.
Array<Int> breadth_first(const Graph& graph, std::vector<bool> is_seen) {
  Array<Int> order;
  order.reserve(graph.size());
  for (Int seed = 0; seed < graph.size(); ++seed) {
    if (is_seen[seed]) continue;
    is_seen[seed] = true;
    order.push_back(seed);
    for (std::size_t head = order.size() - 1; head < order.size(); ++head) {
      prefetch_list(graph.start, graph.adjacent, order, head);
      for (const Int w : graph.neighbours(order[head])) {
        if (is_seen[w]) continue;
        is_seen[w] = true;
        order.push_back(w);
      }
    }
  }
  return order;
}

Level first_level(const Graph& graph, Array<Int>& dense) {
  const Int n = graph.size();
  const double most_neighbours = dense_row_length(n);
  const Array<Int> twin = find_twins(graph);
  std::vector<bool> is_skipped(n);
  Array<Int> copies(n, 0);

  for (Int v = 0; v < n; ++v) {
    const bool is_dense = graph.degree(twin[v]) > most_neighbours;
    is_dense ? dense.push_back(v) : void(++copies[twin[v]]);
    is_skipped[v] = is_dense || twin[v] != v;
  }
  const Array<Int> leaders = breadth_first(graph, std::move(is_skipped));

  Graph members{
      starts_of(static_cast<Int>(leaders.size()), [&](Int g) { return copies[leaders[g]]; }), {}};
  members.adjacent.resize(members.start.back());
  Array<Int> next(n, -1);
  for_each_index(members.size(), [&](Int g) { next[leaders[g]] = members.start[g]; });
  for (Int v = 0; v < n; ++v) {
    if (next[twin[v]] >= 0) members.adjacent[next[twin[v]]++] = v;
  }
  return contract(
      std::move(members), n, [](Int) { return 1; },
      [&](Int v) { return twin[v] == v ? graph.degree(v) : 0; },
      [&](Int v, const auto& take) {
        if (twin[v] != v) return;
        for (const Int w : graph.neighbours(v)) take(w, 1);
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
  std::vector<std::pair<Int, Int>> lonely;
  for (Int k = first; k < end; ++k) {
    const Int v = first + shuffled(k - first, end - first);
    if (partner[v] >= 0) continue;
    Int best = v;
    float strongest = 0;
    for (const auto [w, weight] : level.edges(v)) {
      if (w < first || w >= end || partner[w] >= 0 ||
          level.weight[v] + level.weight[w] > most_weight)
        continue;
      const float jitter =
          1 + static_cast<float>(scramble(v + w * 31 + level.size()) >> 24U) / 2048;
      const float strength =
          jitter * static_cast<float>(weight) / static_cast<float>(level.weight[w]);
      if (strength > strongest) std::tie(best, strongest) = std::pair(w, strength);
    }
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
  Array<Int> partner(n, -1);
  for_runs_with(
      n, std::max(4 * light_step, n / runs + 1), [] { return 0; },
      [&](int, Index first, Index end) {
        match_run(fine, static_cast<Int>(first), static_cast<Int>(end), most_weight, partner);
      });
  Graph members{{0}, {}};
  members.start.reserve(n + 1);
  members.adjacent.reserve(n);
  for (Int v = 0; v < n; ++v) {
    if (partner[v] < v) continue;
    members.adjacent.push_back(v);
    if (partner[v] != v) members.adjacent.push_back(partner[v]);
    members.start.push_back(static_cast<Int>(members.adjacent.size()));
  }
  return contract(
      std::move(members), n, [&](Int v) { return fine.weight[v]; },
      [&](Int v) { return fine.degree[v]; },
      [&](Int v, const auto& take) {
        for (const auto [w, weight] : fine.edges(v)) take(w, weight);
      });
}

}  // namespace

Hierarchy coarsen(const Graph& graph, Int coarsest_size) {
  constexpr double stalled = 0.9;
  Hierarchy hierarchy;
  std::vector<Level>& levels = hierarchy.levels;
  levels.push_back(first_level(graph, hierarchy.dense));
  while (levels.back().size() > coarsest_size) {
    // No group may be far heavier than the others, or no separator could balance it.
    const Int before = levels.back().size();
    levels.push_back(next_level(levels.back(), static_cast<Int>(Index{4} * graph.size() / before)));
    if (levels.back().size() > stalled * before) break;
  }
  return hierarchy;
}

}  // namespace carya::detail
