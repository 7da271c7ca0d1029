// The first phase of a direct solve: an ordering and a symbolic factorization of the pattern.
#pragma once

#include <carya/sparse.hpp>
#include <cstdint>
#include <memory>
#include <vector>

namespace carya {

namespace detail {
struct Symbolic;
}

enum class Ordering : std::uint8_t {
  automatic,  ///< AMD, or dissection where that is expected to repay its cost.
  none,
  rcm,    ///< Reverse Cuthill-McKee.
  amd,    ///< Approximate minimum degree.
  nd,     ///< Nested dissection.
  given,  ///< AnalysisOptions::permutation.
};

/// The name on the command line.
CARYA_API const char* to_string(Ordering ordering);

struct AnalysisOptions {
  Ordering ordering = Ordering::automatic;
  /// The rows in the order to eliminate them, in the pattern's index base. It implies `given`.
  std::vector<Index> permutation{};
  /// How many factorizations will share the analysis. With more, `automatic` tries harder.
  double factorizations = 100;
};

/// Immutable and cheap to copy. Any number of factorizations may share one, whatever their scalar
/// type, device or thread.
class CARYA_API Analysis {
 public:
  explicit Analysis(const SparsePattern& pattern, const AnalysisOptions& options = {});
  Analysis(const Analysis&) = default;
  Analysis& operator=(const Analysis&) = default;
  ~Analysis() = default;

  [[nodiscard]] const SparsePattern& pattern() const { return pattern_; }
  /// The ordering used; never `automatic`.
  [[nodiscard]] Ordering ordering() const;
  /// The rows in the order of elimination, in the pattern's index base. It has the fill of the
  /// ordering asked for, but keeps the rows of each front together.
  [[nodiscard]] std::vector<Index> permutation() const;
  /// The entries of L, diagonal included, without the zeros that pad the fronts.
  [[nodiscard]] Index factor_entries() const;
  /// The floating-point operations of a real Cholesky factorization.
  [[nodiscard]] double flops() const;

  [[nodiscard]] const detail::Symbolic& data() const { return *data_; }

 private:
  SparsePattern pattern_;
  std::shared_ptr<const detail::Symbolic> data_;
};

}  // namespace carya
