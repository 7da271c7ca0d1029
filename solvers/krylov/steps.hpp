// Queues a method's steps, as replays where the device has them.
#pragma once

#include <map>

#include "krylov/method.hpp"

namespace carya::detail {

class Steps {
 public:
  /// Steps that one replay holds.
  static constexpr int batch = 8;

  Steps(const Device& device, Run& run, KrylovMethod& method, bool can_record);

  /// Steps [first, first + count) of a run.
  void queue(Index first, Index count);
  /// For operators that will queue other work from now on.
  void forget() { batches_.clear(); }

 private:
  struct Destroy {
    Queue* queue;
    void operator()(carya_recording* recording) const {
      queue->dispose(queue->replay().destroy, recording);
    }
  };

  struct Batch {
    int uses = 0;
    std::unique_ptr<carya_recording, Destroy> recording;
  };

  void queue_batch(int phase, int count);
  void queue_directly(int phase, int count);
  void try_record(Batch& into, int phase, int count);

  Queue& queue_;
  Run& run_;
  KrylovMethod& method_;
  bool can_record_;
  std::map<std::pair<int, int>, Batch> batches_;
};

}  // namespace carya::detail
