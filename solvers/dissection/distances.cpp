#include "dissection/distances.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace carya::detail {
namespace {

/// Stands for all greater distances, and for other components.
constexpr Distance far = std::numeric_limits<Distance>::max();

/// The vertices with the fewest edges around them; among equals, some at random.
template <std::size_t Count>
std::array<Int, Count> find_corners(const Level& level) {
  using Rank = std::tuple<Index, std::uint32_t, Int>;
  constexpr Index step = 4 * light_step;
  std::vector<Rank> best(Count * (level.size() / step + 1), {max_sparse_size, 0, 0});
  for_runs(level.size(), step, [&](Index first, Index end) {
    const auto own = std::span(best).subspan(first / step * Count, Count);
    for (auto v = static_cast<Int>(first); v < end; ++v) {
      Rank rank{0, scramble(v), v};
      for (const auto [w, weight] : level.edges(v)) std::get<0>(rank) += level.degree[w];
      if (level.degree[v] == 0 || !(rank < own.back())) continue;
      own.back() = rank;
      std::ranges::sort(own);
    }
  });
  std::ranges::sort(best);
  std::array<Int, Count> corners{};
  for (std::size_t k = 0; k < Count; ++k) corners[k] = std::get<2>(best[k]);
  return corners;
}

Array<Distance> distances_from(const Level& level, Int corner) {
  Array<Distance> distance(level.size(), far);
  distance[corner] = 0;
  Array<Int> layer{corner};
  Array<Int> next;
  for (Distance d = 1; d < far && !layer.empty(); ++d, layer.swap(next)) {
    next.clear();
    for (std::size_t k = 0; k < layer.size(); ++k) {
      prefetch_list(level.start, level.edge, layer, k);
      __builtin_prefetch(&level.degree[layer[std::min(k + 8, layer.size() - 1)]]);
      for (const auto [w, weight] : level.edges(layer[k])) {
        if (distance[w] != far) continue;
        distance[w] = d;
        next.push_back(w);
      }
    }
  }
  return distance;
}

}  // namespace

std::optional<Distances> Distances::of_lattice(const Level& level) {
  constexpr Int samples = 1000;
  constexpr int square = 4;
  constexpr int cubic = 6;
  std::array<Index, cubic + 2> edges_at{};
  for (Int k = 0; k < samples && level.size() > 0; ++k) {
    const Int degree = level.degree[scramble(k) % level.size()];
    edges_at[std::min(degree, cubic + 1)] += degree;
  }
  const Index edges = std::reduce(edges_at.begin(), edges_at.end());
  for (int degree = square; degree <= cubic; ++degree) {
    if (3 * edges_at[degree] > 2 * edges) return Distances(level, degree < cubic);
  }
  return std::nullopt;
}

Distances::Distances(const Level& level, bool is_flat)
    : level_(level), is_flat_(is_flat), from_(is_flat ? corners / 2 : corners) {
  const auto corner = find_corners<corners>(level);
  for_each_index(
      std::ssize(from_), [&](Index k) { from_[k] = distances_from(level, corner[k]); }, 1);
}

Cut Distances::best_cut(const Part& part) const {
  std::array<Cut, corners> cuts{};
  const auto find = [&](std::vector<Int>& weight_at, Index k) {
    const Array<Distance>& distance = from_[k];
    Int least = far;
    Int most = 0;
    for (const Int v : part.vertices) {
      if (distance[v] == far) continue;
      const Int d = distance[v];
      if (d >= std::ssize(weight_at)) weight_at.resize(2 * d + 1);
      weight_at[d] += level_.weight[v];
      least = std::min(least, d);
      most = std::max(most, d);
    }
    Cut cut{};
    double best = cost_of(cut.weights);
    for (Int at = least, nearer = 0; at <= most; ++at) {
      const Int weight = std::exchange(weight_at[at], 0);
      const std::array weights{nearer, part.weight - nearer - weight, weight};
      if (cost_of(weights) < best)
        std::tie(cut, best) =
            std::pair(Cut{distance, static_cast<Distance>(at), weights}, cost_of(weights));
      nearer += weight;
    }
    cuts[k] = cut;
  };
  for_each_with<std::vector<Int>>(std::ssize(from_), find,
                                  std::ssize(part.vertices) > 8 * light_step ? 1 : corners);
  return std::ranges::min(cuts, {}, [](const Cut& cut) { return cost_of(cut.weights); });
}

bool Distances::is_thin(std::size_t separator, std::size_t vertices) const {
  const auto n = static_cast<double>(vertices);
  return static_cast<double>(separator) <=
         (is_flat_ ? 1.05 * std::sqrt(n) : 0.8 * std::cbrt(n * n));
}

}  // namespace carya::detail
