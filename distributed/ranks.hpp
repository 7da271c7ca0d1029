// What stands behind a Grid.
#pragma once

#include <any>
#include <array>

#include "agreement.hpp"
#include "device_in_turn.hpp"

namespace carya::mpi::detail {

/// A matrix's two dimensions, and the grid's.
enum Direction : std::uint8_t { down, across };

constexpr Direction other(Direction direction) { return direction == down ? across : down; }

// NOLINTBEGIN(bugprone-unchecked-optional-access): the constructor sets them.
class Ranks {
 public:
  Ranks(MPI_Comm given, int rows, int columns, const GridOptions& options);

  [[nodiscard]] Agreement& agreement() { return agreement_; }
  [[nodiscard]] int processes(Direction direction) const { return processes_.at(direction); }
  [[nodiscard]] int place(Direction direction) const { return place_.at(direction); }

  /// All ranks, row by row.
  [[nodiscard]] const Communicator& all() const { return *all_; }
  /// The rank there that has `place` in that direction, and `beside` in the other.
  [[nodiscard]] int rank_at(Direction direction, int place, int beside) const {
    return direction == down ? place * processes(across) + beside
                             : beside * processes(across) + place;
  }
  /// The ranks that have the same rows of a matrix as this one, or the same columns.
  [[nodiscard]] const Communicator& sharing(Direction direction) const {
    return *sharing_.at(direction);
  }

  [[nodiscard]] const Device& device() const { return devices_.front(); }
  /// That device, or the CPU for memory on the host. Null counts as the device's.
  const Device& device_holding(const void* data);
  /// Room on one of the two, until the next call.
  void* workspace(const Device& device, Index bytes);
  /// The next one often has the same layouts.
  [[nodiscard]] std::any& last_product() { return last_product_; }

 private:
  Agreement agreement_;
  std::array<int, 2> processes_;
  std::array<int, 2> place_{};
  std::optional<Communicator> all_;
  std::array<std::optional<Communicator>, 2> sharing_;
  Turn turn_;
  std::vector<Device> devices_;
  std::optional<Vector<double>> workspace_;
  std::any last_product_;
};
// NOLINTEND(bugprone-unchecked-optional-access)

}  // namespace carya::mpi::detail
