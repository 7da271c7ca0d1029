#include "dissection/leaf_order.hpp"

#include <camd.h>

#include <algorithm>

namespace carya::detail {

/// Appends the vertices around the leaf, whose lists hold only the leaf's own.
void LeafOrder::list_neighbours(const Level& level, std::vector<Int>& vertices) {
  const auto own = static_cast<Int>(vertices.size());
  local_.resize(level.size(), -1);
  length_.resize(own);
  Index edges = 0;
  for (Int k = 0; k < own; ++k) {
    local_[vertices[k]] = k;
    edges += length_[k] = level.degree[vertices[k]];
  }
  lists_.resize(edges);
  for (Int k = 0, at = 0; k < own; ++k) {
    for (const auto [w, weight] : level.edges(vertices[k])) {
      if (local_[w] < 0) {
        local_[w] = static_cast<Int>(vertices.size());
        vertices.push_back(w);
        length_.push_back(0);
      }
      lists_[at++] = local_[w];
      if (local_[w] >= own) ++length_[local_[w]];
    }
  }
  for (const Int v : vertices) local_[v] = -1;

  const auto size = static_cast<Int>(vertices.size());
  start_.assign(size + 1, 0);
  for (Int k = 0; k < size; ++k) start_[k + 1] = start_[k] + length_[k];
  // CAMD works in place, and wants a fifth more room and one item for each vertex.
  lists_.resize(std::min(max_sparse_size, start_[size] * Index{5} / 4 + 2 * size));
  std::fill(length_.begin() + own, length_.end(), 0);
  for (Int k = 0; k < own; ++k) {
    for (const Int other : std::span(&lists_[start_[k]], length_[k])) {
      if (other >= own) lists_[start_[other] + length_[other]++] = k;
    }
  }
}

void LeafOrder::order(const Level& level, std::vector<Int>& vertices) {
  const auto own = static_cast<Int>(vertices.size());
  if (own < 3) return;
  list_neighbours(level, vertices);
  const auto size = static_cast<Int>(vertices.size());
  enum Work : std::uint8_t { nv, next, last, head, elen, degree, w, is_later, buckets, arrays };
  work_.resize(arrays * (size + Index{1}));
  const auto work = [&](Work which) { return work_.data() + which * (size + Index{1}); };
  std::fill_n(std::fill_n(work(is_later), own, 0), size - own, 1);
  camd_2(size, start_.data(), lists_.data(), length_.data(), static_cast<Int>(lists_.size()),
         start_[size], work(nv), work(next), work(last), work(head), work(elen), work(degree),
         work(w), nullptr, nullptr, work(is_later), work(buckets));
  Int* const end = std::remove_if(work(last), work(last) + size, [own](Int k) { return k >= own; });
  std::transform(work(last), end, work(last), [&](Int k) { return vertices[k]; });
  vertices.assign(work(last), end);
}

}  // namespace carya::detail
