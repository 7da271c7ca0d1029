#include "ranks.hpp"

#include "message.hpp"

namespace carya::mpi {
namespace detail {
namespace {

using carya::detail::fail;

MPI_Comm usable(MPI_Comm ranks) {
  int has_started = 0;
  int has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  if (has_started == 0 || has_ended != 0) fail("MPI is not running; make the grid after MPI_Init");
  if (ranks == MPI_COMM_NULL) fail("the communicator is null");
  return ranks;
}

}  // namespace

Ranks::Ranks(MPI_Comm given, int rows, int columns, const GridOptions& options)
    : agreement_(usable(given)), processes_{rows, columns} {
  const Communicator& ranks = agreement_.ranks();
  turn_ = turn_on_node(ranks);
  agreement_.together({static_cast<double>(rows), static_cast<double>(columns)}, [&] {
    if (rows < 1 || Index{rows} * columns != ranks.size)
      fail("a grid of ", rows, " x ", columns, " does not have the communicator's ", ranks.size,
           " ranks");
    const auto [row, column] =
        options.place.value_or(std::pair(ranks.rank / columns, ranks.rank % columns));
    if (row < 0 || row >= rows || column < 0 || column >= columns)
      fail("the place (", row, ", ", column, ") is outside the grid");
    place_ = {row, column};
    devices_.reserve(2);
    devices_.push_back(device_in_turn(options.device, turn_));
    agreement_.agree();
    all_.emplace(ranks, 0, rank_at(down, row, column));
    sharing_[down].emplace(ranks, row, column);
    sharing_[across].emplace(ranks, column, row);
    if (all_->rank != rank_at(down, row, column)) fail("two ranks have the same place in the grid");
  });
}

const Device& Ranks::device_holding(const void* data) {
  if (data == nullptr || device().holds(data)) return device();
  if (devices_.size() == 1) devices_.push_back(device_in_turn("cpu", turn_));
  return devices_.back();
}

void* Ranks::workspace(const Device& device, Index bytes) {
  const Index size = bytes / Index{sizeof(double)} + 1;
  if (!workspace_ || workspace_->device() != device || workspace_->size() < size)
    workspace_.emplace(device, size);
  return workspace_->data();
}

}  // namespace detail

Grid::Grid(MPI_Comm ranks, int rows, int columns, const GridOptions& options)
    : data_(std::make_shared<detail::Ranks>(ranks, rows, columns, options)) {}

const Device& Grid::device() const { return data_->device(); }

}  // namespace carya::mpi
