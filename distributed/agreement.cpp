#include "agreement.hpp"

#include <array>
#include <cstdio>
#include <utility>

#include "c/boundary.hpp"

namespace carya::mpi::detail {
namespace {

using carya::detail::fail;

/// An error as it travels.
struct Failure {
  static Failure of(const std::exception_ptr& thrown) {
    Failure made{c::guarded([&] { std::rethrow_exception(thrown); }), {}};
    std::snprintf(made.text.data(), made.text.size(), "%s", carya_message());
    return made;
  }

  [[noreturn]] void raise(int rank) const {
    const std::string cause = carya::detail::message("on rank ", rank, ": ", text.data());
    if (status == CARYA_INVALID_ARGUMENT) throw InvalidArgument(cause);
    if (status == CARYA_OUT_OF_MEMORY) throw OutOfMemory(cause);
    if (status == CARYA_UNSUPPORTED) throw Unsupported(cause);
    if (status == CARYA_CANCELLED) throw Cancelled();
    if (status >= CARYA_NUMERICAL_ERROR) throw NumericalError(cause);
    throw DeviceError(cause);
  }

  carya_status status;
  std::array<char, 1023> text;
};

}  // namespace

/// No rank could go on after a message is lost, so MPI's own errors end the job.
Communicator::Communicator(MPI_Comm whole, int colour, int key) {
  if (MPI_Comm_split(whole, colour, key, &handle_) != MPI_SUCCESS)
    fail<Error>("MPI cannot make another communicator");
  MPI_Comm_set_errhandler(handle_, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(handle_, &rank);
  MPI_Comm_size(handle_, &size);
}

Communicator::~Communicator() {
  int has_ended = 0;
  MPI_Finalized(&has_ended);
  if (has_ended == 0) MPI_Comm_free(&handle_);
}

void Agreement::run_together(std::initializer_list<double> arguments,
                             const std::function<void()>& work) {
  expect_alike(arguments);
  if (std::exchange(is_inside_, true)) {
    work();
    return;
  }
  is_failure_known_ = false;
  try {
    work();
    agree();
  } catch (...) {
    is_inside_ = false;
    if (!is_failure_known_) meet(std::current_exception());
    throw;
  }
  is_inside_ = false;
}

void Agreement::expect_alike(std::initializer_list<double> arguments) {
  for (const double argument : arguments)
    digest_ = digest_ * 1000003 + std::hash<double>()(argument) + 1;
}

void Agreement::agree() { meet(nullptr); }

void Agreement::meet(const std::exception_ptr& own_failure) {
  const auto digest = static_cast<std::int64_t>(std::exchange(digest_, 0) >> 1U);
  std::array<std::int64_t, 3> most{own_failure ? ranks_.size - ranks_.rank : 0, digest, -digest};
  MPI_Allreduce(MPI_IN_PLACE, most.data(), most.size(), MPI_INT64_T, MPI_MAX, ranks_);
  is_failure_known_ = most[0] > 0 || most[1] != -most[2];
  if (!is_failure_known_) return;
  if (most[0] == 0)
    fail(
        "the ranks differ in the call, or in its sizes, layouts or options; all must give the "
        "same");
  const auto first = static_cast<int>(ranks_.size - most[0]);
  Failure failure = own_failure ? Failure::of(own_failure) : Failure{};
  MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, ranks_);
  if (!own_failure) failure.raise(first);
}

void Agreement::reduce(std::span<double> values, MPI_Op operation) {
  agree();
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, operation,
                ranks_);
}

}  // namespace carya::mpi::detail
