// The analysis for each method: match and scale, order, and build the front tree.
#include <algorithm>
#include <array>
#include <carya/analysis.hpp>
#include <utility>

#include "instantiate.hpp"
#include "message.hpp"
#include "ordering/choice.hpp"
#include "symbolic/symbolic.hpp"

namespace carya {
namespace detail {
namespace {

Supernodes adopt(Symbolic& result, const Choice& choice) {
  result.ordering = choice.ordering;
  result.factor_entries = choice.elimination.entries;
  result.flops = choice.elimination.flops * relative_cost(result.method);
  Supernodes supernodes =
      amalgamate(choice.elimination, result.options.for_accelerator.value_or(false));
  result.column_order = supernodes.order;
  return supernodes;
}

/// LU puts the matched entries on the diagonal, and then orders rows and columns alike.
void analyse_square(Symbolic& result, const Pattern& pattern, std::span<const double> moduli,
                    const Matching& matching) {
  const bool is_matched = !matching.column_of.empty();
  const Permutation row_of = is_matched && result.method == Method::lu ? inverse(matching.column_of)
                                                                       : identity(pattern.rows);
  const bool is_symmetric = pattern.storage.symmetry != Symmetry::general;
  const Array<Int> partner = is_matched && result.method == Method::ldlt
                                 ? pair_up(pattern, moduli, matching)
                                 : Array<Int>();
  const Choice choice = order_graph(
      std::ranges::is_sorted(row_of) ? graph_of(pattern, is_symmetric)
                                     : graph_of(permute(pattern, row_of, identity(pattern.rows))),
      partner, result.options, pattern.storage.base, result.method);
  const Supernodes supernodes = adopt(result, choice);
  if (result.method == Method::lu) result.factor_entries += result.factor_entries - pattern.rows;
  result.row_order = reordered(row_of, supernodes.order);
  result.permuted = permute(pattern, result.row_order, result.column_order);
  const bool needs_mirror = result.method != Method::cholesky || !pattern.is_mirrored();
  if (needs_mirror) result.mirror = mirror_entries(result.permuted);
  if (needs_mirror ? result.mirror.empty() : !has_diagonal(result.permuted)) {
    result.permuted = symmetrize(result.permuted);
    result.mirror = mirror_entries(result.permuted);
  }
  result.tree = FrontTree(result.permuted, supernodes);
}

/// Rows are sorted by their first column, with the empty ones last.
void analyse_qr(Symbolic& result, const Pattern& pattern) {
  const Choice choice = order_columns(pattern, result.options);
  const Supernodes supernodes = adopt(result, choice);
  const Permutation position = inverse(supernodes.order);
  const Array<Int> first = first_columns(pattern, position);
  Graph rows = items_by_key(pattern.rows, pattern.rows, pattern.columns + 1,
                            [&](Int i, const auto& take) { take(first[i]); });
  result.row_order = std::move(rows.adjacent);
  result.permuted = permute(pattern, result.row_order, result.column_order);
  result.tree =
      FrontTree(result.permuted, supernodes, reordered(rows.start, supernodes.pivot_start));
}

bool uses_values(Method method, const SparsePattern& pattern) {
  return method != Method::cholesky && pattern.rows() == pattern.columns();
}

/// `moduli` may be empty.
Symbolic analyse(Method method, const Pattern& pattern, std::span<const double> moduli,
                 const AnalysisOptions& options) {
  if (method == Method::automatic)
    fail("an analysis needs a method; only a solve in one call chooses one");
  if (is_iterative(method)) fail(to_string(method), " needs no analysis; use an IterativeSolver");
  if (method != Method::qr && pattern.rows != pattern.columns) {
    fail("the matrix is ", pattern.rows, " x ", pattern.columns, ", but ", to_string(method),
         " needs a square one; qr takes any shape");
  }
  if (options.threads < 0) fail("the thread count is negative");
  const ThreadLimit limit(threads_for(std::ssize(pattern.column), options.threads));
  Symbolic result;
  result.method = method;
  result.options = options;
  result.is_transposed = pattern.rows < pattern.columns;
  const Matching matching =
      moduli.empty() ? Matching{} : match(pattern, moduli, method == Method::ldlt);
  if (method != Method::qr) {
    analyse_square(result, pattern, moduli, matching);
  } else if (result.is_transposed) {
    analyse_qr(result, transpose(pattern));
  } else {
    analyse_qr(result, pattern);
  }
  result.unmatched_row = matching.unmatched_row;
  result.scaling = {reordered(matching.scaling.row, result.row_order),
                    reordered(matching.scaling.column, result.column_order)};

  return result;
}

template <Scalar T>
Symbolic analyse(Method method, const SparseMatrix<T>& a, const AnalysisOptions& options) {
  if (!uses_values(method, a.pattern())) return analyse(method, a.pattern().data(), {}, options);
  const ThreadLimit limit(threads_for(a.pattern().entries(), options.threads));
  const Pattern& pattern = a.pattern().data();
  const auto moduli = tabulate(pattern.row_start.back(), [&](Int e) -> double {
    return std::abs(entry_value(pattern, a.values(), e));
  });
  Symbolic result = analyse(method, pattern, moduli, options);
  result.fingerprint = fingerprint(a.values());
  return result;
}

}  // namespace

std::vector<Index> Symbolic::callers_order() const {
  std::vector<Index> columns(column_order.begin(), column_order.end());
  for (Index& column : columns) column += permuted.storage.base;
  return columns;
}

}  // namespace detail

const char* to_string(Method method) {
  constexpr std::array names{"auto", "cholesky", "ldlt",  "lu",    "qr",
                             "cg",   "bicgstab", "gmres", "minres"};
  return names.at(std::to_underlying(method));
}

const char* to_string(Ordering ordering) {
  constexpr std::array names{"auto", "none", "rcm", "amd", "nd", "metis", "given"};
  return names.at(std::to_underlying(ordering));
}

Analysis::Analysis(Method method, const SparsePattern& pattern, const AnalysisOptions& options)
    : pattern_(pattern),
      data_(std::make_shared<const detail::Symbolic>(
          detail::analyse(method, pattern.data(), {}, options))) {}

template <Scalar T>
Analysis::Analysis(Method method, const SparseMatrix<T>& a, const AnalysisOptions& options)
    : pattern_(a.pattern()),
      data_(std::make_shared<const detail::Symbolic>(detail::analyse(method, a, options))) {}

Method Analysis::method() const { return data_->method; }
Ordering Analysis::ordering() const { return data_->ordering; }
Index Analysis::factor_entries() const { return data_->factor_entries; }
double Analysis::flops() const { return data_->flops; }

std::vector<Index> Analysis::permutation() const { return data_->callers_order(); }

#define CARYA_INSTANTIATE(T) \
  template Analysis::Analysis(Method, const SparseMatrix<T>&, const AnalysisOptions&);
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya
