// Ordering and permuting a pattern for the caller's own use.
#include <carya/analysis.hpp>

#include "ordering/choice.hpp"
#include "symbolic/symbolic.hpp"

namespace carya {

std::vector<Index> order(const SparsePattern& pattern, Ordering ordering) {
  if (pattern.rows() != pattern.columns())
    detail::fail("the matrix is ", pattern.rows(), " x ", pattern.columns(),
                 ", but only a square one has an order");
  if (ordering == Ordering::automatic || ordering >= Ordering::given)
    detail::fail("name the ordering: none, rcm, amd, nd or metis");
  const detail::ThreadLimit limit(detail::threads_for(pattern.entries()));
  const detail::Permutation found =
      detail::order_plainly(detail::graph_of(pattern.data()), ordering);
  std::vector<Index> result(found.begin(), found.end());
  for (Index& row : result) row += pattern.storage().base;
  return result;
}

SparsePattern permuted(const SparsePattern& pattern, Indices rows, Indices columns) {
  const detail::Pattern& a = pattern.data();
  const detail::ThreadLimit limit(detail::threads_for(pattern.entries()));
  const detail::Permutation row_order = detail::checked_permutation(rows, a.rows, a.storage.base);
  const detail::Permutation column_order =
      detail::checked_permutation(columns, a.columns, a.storage.base);
  if (a.storage.symmetry != Symmetry::general && row_order != column_order)
    detail::fail("a matrix that is declared ", to_string(a.storage.symmetry),
                 " needs one permutation for rows and columns");
  return SparsePattern(
      std::make_shared<detail::Pattern>(detail::permute(a, row_order, column_order)));
}

}  // namespace carya
