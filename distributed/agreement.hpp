// Makes a failure on one rank a failure on all.
//
// Messages follow a call of `agree`, and no exception leaves before the last is sent. So a rank
// that fails knows what the others will do next, and meets them there with its error.
#pragma once

#include <carya/mpi.hpp>

namespace carya::mpi::detail {

/// Owns a communicator.
class Communicator {
 public:
  /// The ranks of `whole` with the same colour, in the order of their keys.
  Communicator(MPI_Comm whole, int colour, int key);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  operator MPI_Comm() const { return handle_; }

  int rank = 0;
  int size = 0;

 private:
  MPI_Comm handle_ = MPI_COMM_NULL;
};

class Agreement : public Collective {
 public:
  explicit Agreement(MPI_Comm ranks) : ranks_(ranks, 0, 0) {}

  void add(std::span<double> values) override { reduce(values, MPI_SUM); }
  void maximize(std::span<double> values) override { reduce(values, MPI_MAX); }

  /// Throws on every rank if one has failed, or if they differ in the arguments since the last
  /// time.
  void agree();
  void expect_alike(std::initializer_list<double> arguments);

  [[nodiscard]] const Communicator& ranks() const { return ranks_; }

 private:
  void run_together(std::initializer_list<double> arguments,
                    const std::function<void()>& work) override;
  void reduce(std::span<double> values, MPI_Op operation);
  void meet(const std::exception_ptr& own_failure);

  Communicator ranks_;
  std::size_t digest_ = 0;
  bool is_inside_ = false;
  bool is_failure_known_ = false;  ///< To all ranks.
};

}  // namespace carya::mpi::detail
