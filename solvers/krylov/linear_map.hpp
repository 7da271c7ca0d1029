// An Operator without its scalar type.
#pragma once

#include <carya/backend.h>

#include <carya/operator.hpp>
#include <functional>

namespace carya::detail {

/// It is a matrix or a diagonal, which a pass can take in, or a function, or else the identity.
struct LinearMap {
  enum class Queueing : std::uint8_t {
    gated,    ///< Carya's calls, which cost nothing once the gate is shut.
    own,      ///< Carya's calls.
    foreign,  ///< The caller's work on the stream.
    direct,   ///< It cannot be recorded.
  };

  Device device;
  Index size = 0;
  const carya_csr* matrix = nullptr;
  void* diagonal = nullptr;
  void* positive_diagonal = nullptr;
  std::function<void(const void* from, void* to, const carya_complex* gate)> function{};
  Queueing queueing = Queueing::gated;
  /// Whether it is linear to working precision, and queues the same work from one solve to the
  /// next.
  bool is_fixed = true;
  std::function<void()> require_ready = [] {};
  std::shared_ptr<const void> owner{};
  /// If other processes have the rest of the vectors.
  std::shared_ptr<Collective> processes{};
  Index others_size = 0;

  /// Collective::together, also for one process.
  template <class Work>
  void together(std::initializer_list<double> arguments, const Work& work) const {
    processes ? processes->together(arguments, work) : work();
  }

  [[nodiscard]] bool is_identity() const {
    return matrix == nullptr && diagonal == nullptr && !function;
  }
};

/// The rows of a matrix whose columns are vectors of that size for a carya_pass. They are no
/// multiple of a page, which would make them all compete for the same places in a cache.
inline Index aligned_rows(Index size, Index item_size) {
  const Index unit = 256 / item_size;
  return ((size + unit - 1) / unit | 1) * unit;
}

}  // namespace carya::detail
