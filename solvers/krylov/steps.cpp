#include "krylov/steps.hpp"

#include <algorithm>
#include <carya/error.hpp>

namespace carya::detail {

Steps::Steps(const Device& device, Run& run, KrylovMethod& method, bool can_record)
    : queue_(device.queue()),
      run_(run),
      method_(method),
      can_record_(can_record && device.offers("replay")) {}

void Steps::queue(Index first, Index count) {
  for (const Index end = first + count; first < end;) {
    const auto size = static_cast<int>(std::min(batch - first % batch, end - first));
    queue_batch(static_cast<int>(first % method_.traits.period), size);
    first += size;
  }
}

/// A batch is recorded once it has shown that it recurs. By then its operators have their
/// workspace, and the device has other work while the host records.
void Steps::queue_batch(int phase, int count) {
  constexpr int uses_before_recording = 2;
  if (!can_record_) {
    queue_directly(phase, count);
    return;
  }
  Batch& known = batches_[{phase, count}];
  if (!known.recording && known.uses++ == uses_before_recording) try_record(known, phase, count);
  known.recording ? queue_.call(queue_.replay().replay, known.recording.get())
                  : queue_directly(phase, count);
}

void Steps::queue_directly(int phase, int count) {
  for (int k = 0; k < count; ++k) {
    method_.step((phase + k) % method_.traits.period);
    run_.end_step();
  }
}

/// An operator may have to wait for the device, and CUDA cannot capture its default stream.
void Steps::try_record(Batch& into, int phase, int count) {
  run_.is_recording = true;
  try {
    with_body([&] { queue_directly(phase, count); },
              [&](carya_body body, void* context) {
                carya_recording* made = nullptr;
                queue_.call(queue_.replay().record, body, context, &made);
                into.recording = {made, Destroy{&queue_}};
              });
  } catch (...) {
    // A fault that is not the recording's shows again when the steps run directly.
    into.recording.reset();
    run_.abandon();
    can_record_ = false;
  }
  run_.is_recording = false;
}

}  // namespace carya::detail
