// Cuts the cycles of a matching into pairs, after Duff and Pralet.
#include <algorithm>

#include "scaling/matching.hpp"

namespace carya::detail {

Array<Int> pair_up(const Pattern& pattern, std::span<const double> moduli,
                   const Matching& matching) {
  constexpr double small = 0.05;  // A scaled diagonal entry above this makes a pivot by itself.
  const auto scaled = [&](Int i, Int j) {
    const Int e = pattern.find(i, j);
    return e < 0 ? 0 : moduli[e] * matching.scaling.row[i] * matching.scaling.column[j];
  };
  Array<Int> partner = filled<Int>(pattern.rows, -1);
  std::vector<bool> is_seen(pattern.rows);
  std::vector<Int> cycle;
  for (Int start = 0; start < pattern.rows; ++start) {
    cycle.clear();
    for (Int v = start; !is_seen[v]; v = matching.column_of[v]) {
      is_seen[v] = true;
      cycle.push_back(v);
    }
    // An odd cycle leaves out the vertex that best stands alone.
    if (cycle.size() % 2 == 1) {
      std::ranges::rotate(
          cycle, std::ranges::max_element(cycle, {}, [&](Int v) { return scaled(v, v); }) + 1);
    }
    for (std::size_t k = 0; k + 1 < cycle.size(); k += 2) {
      const Int v = cycle[k];
      const Int w = cycle[k + 1];
      if (std::min(scaled(v, v), scaled(w, w)) >= small || scaled(v, w) == 0) continue;
      partner[v] = w;
      partner[w] = v;
    }
  }
  return partner;
}

}  // namespace carya::detail
