// The first phase of a direct solve: scaling, ordering and a symbolic factorization.
#pragma once

#include <carya/device.hpp>
#include <carya/sparse.hpp>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace carya {

namespace detail {
struct Symbolic;
}

enum class Method : std::uint8_t {
  automatic,  ///< For `solve` alone, which chooses by the matrix's values.
  cholesky,   ///< Hermitian positive definite.
  ldlt,       ///< Hermitian, or complex symmetric.
  lu,         ///< Square.
  qr,         ///< Any shape and rank.
  // The rest iterate, and need no analysis.
  cg,        ///< Hermitian and definite.
  bicgstab,  ///< Square.
  gmres,     ///< Square; restarted and flexible.
  minres,    ///< Hermitian.
};

constexpr bool is_iterative(Method method) { return method >= Method::cg; }

enum class Ordering : std::uint8_t {
  automatic,  ///< AMD, or dissection where that is expected to repay its cost.
  none,
  rcm,    ///< Reverse Cuthill-McKee.
  amd,    ///< Approximate minimum degree; COLAMD for QR.
  nd,     ///< Carya's parallel nested dissection.
  metis,  ///< METIS's nested dissection.
  given,  ///< AnalysisOptions::permutation.
};

/// The names on the command line.
CARYA_API const char* to_string(Method method);
CARYA_API const char* to_string(Ordering ordering);

/// The order of a square pattern's rows and columns by none, rcm, amd, nd or metis, from the graph
/// of A + A^T, in the form of AnalysisOptions::permutation.
CARYA_API std::vector<Index> order(const SparsePattern& pattern, Ordering ordering);

/// The pattern of A(rows, columns), for permutations in that form. It takes A's values as they are
/// listed. With a symmetric storage the two must be the same.
CARYA_API SparsePattern permuted(const SparsePattern& pattern, Indices rows, Indices columns);

struct AnalysisOptions {
  Ordering ordering = Ordering::automatic;
  /// The columns in the order to eliminate them, in the pattern's index base; for QR of a wide
  /// matrix, the rows. It implies `given`.
  std::vector<Index> permutation{};
  /// How many factorizations will share the analysis. With more, `automatic` tries harder.
  double factorizations = 100;
  /// Whether an accelerator is expected to factor. If unset, it goes by the device of the
  /// factorization that makes the analysis, and otherwise expects the host.
  std::optional<bool> for_accelerator{};
  /// The most host threads; 0 is OpenMP's default. It never changes the result.
  int threads = 0;
};

/// Immutable and cheap to copy. Any number of factorizations may share one, whatever their scalar
/// type, device or thread.
class CARYA_API Analysis {
 public:
  /// From the pattern alone, which is all that Cholesky needs.
  Analysis(Method method, const SparsePattern& pattern, const AnalysisOptions& options = {});
  /// Also from the values, which the other methods use to scale the matrix and plan their pivots.
  template <Scalar T>
  Analysis(Method method, const SparseMatrix<T>& a, const AnalysisOptions& options = {});
  Analysis(const Analysis&) = default;
  Analysis& operator=(const Analysis&) = default;
  ~Analysis() = default;

  [[nodiscard]] const SparsePattern& pattern() const { return pattern_; }
  [[nodiscard]] Method method() const;
  /// The ordering used; never `automatic`.
  [[nodiscard]] Ordering ordering() const;
  /// The planned order of elimination, in the form of AnalysisOptions::permutation. It has the fill
  /// of the ordering asked for, but keeps the pivots of each front together.
  [[nodiscard]] std::vector<Index> permutation() const;
  /// The planned entries of L, of L and U, or of R, without the zeros that pad the fronts.
  [[nodiscard]] Index factor_entries() const;
  /// The planned operations in real arithmetic; for QR an estimate.
  [[nodiscard]] double flops() const;
  /// The bytes that a factorization will reserve on a device, apart from its right-hand sides.
  template <Scalar T>
  [[nodiscard]] Index memory(const Device& device) const;

  [[nodiscard]] const std::shared_ptr<const detail::Symbolic>& data() const { return data_; }

 private:
  SparsePattern pattern_;
  std::shared_ptr<const detail::Symbolic> data_;
};

}  // namespace carya
