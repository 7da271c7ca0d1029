// Nested dissection, by METIS.
#include <metis.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <mutex>

#include "message.hpp"
#include "ordering/orderings.hpp"

namespace carya::detail {
namespace {

/// METIS reseeds rand() and replaces two signal handlers. This lets one call in at a time, so that
/// orderings repeat, and gives the application its generator and handlers back.
class ProcessStateGuard {
 public:
  ProcessStateGuard() : generator_(initstate(1, own_generator_.data(), own_generator_.size())) {
    sigaction(SIGABRT, nullptr, &on_abort_);
    sigaction(SIGTERM, nullptr, &on_terminate_);
  }

  ProcessStateGuard(const ProcessStateGuard&) = delete;
  ProcessStateGuard& operator=(const ProcessStateGuard&) = delete;

  ~ProcessStateGuard() {
    sigaction(SIGABRT, &on_abort_, nullptr);
    sigaction(SIGTERM, &on_terminate_, nullptr);
    setstate(generator_);
  }

 private:
  static std::mutex& mutex() {
    static std::mutex one;
    return one;
  }

  std::scoped_lock<std::mutex> lock_{mutex()};
  alignas(int) std::array<char, 128> own_generator_{};
  char* generator_;
  struct sigaction on_abort_{};
  struct sigaction on_terminate_{};
};

}  // namespace

Permutation metis_dissection(const Graph& graph) {
  idx_t size = graph.size();
  std::vector<idx_t> start(graph.start.begin(), graph.start.end());
  std::vector<idx_t> adjacent(graph.adjacent.begin(), graph.adjacent.end());
  std::vector<idx_t> order(size);
  std::vector<idx_t> position(size);
  const int status = [&] {
    const ProcessStateGuard guard;
    return METIS_NodeND(&size, start.data(), adjacent.data(), nullptr, nullptr, order.data(),
                        position.data());
  }();
  if (status == METIS_ERROR)
    std::raise(SIGTERM);  // METIS has caught it in the application's place.
  if (status == METIS_ERROR_MEMORY) fail<OutOfMemory>("the METIS ordering ran out of host memory");
  if (status != METIS_OK) fail<Error>("the METIS ordering failed with status ", status);
  return {order.begin(), order.end()};
}

}  // namespace carya::detail
