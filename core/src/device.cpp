// Device, and the queue behind it.
#include <carya/cancel.hpp>
#include <carya/device.hpp>
#include <utility>

#include "cancel_flag.hpp"
#include "forks.hpp"
#include "message.hpp"
#include "queue.hpp"

namespace carya {
namespace detail {

Queue::Queue(FoundDevice device, std::optional<void*> stream)
    : device_(std::move(device)),
      dense_(static_cast<const carya_dense_ops*>(backend().group(CARYA_GROUP_DENSE))),
      sparse_(static_cast<const carya_sparse_ops*>(backend().group(CARYA_GROUP_SPARSE))),
      fronts_(static_cast<const carya_front_ops*>(backend().group(CARYA_GROUP_FRONTS))),
      streams_(static_cast<const carya_stream_ops*>(backend().group(CARYA_GROUP_STREAMS))),
      krylov_(static_cast<const carya_krylov_ops*>(backend().group(CARYA_GROUP_KRYLOV))),
      replay_(static_cast<const carya_replay_ops*>(backend().group(CARYA_GROUP_REPLAY))) {
  const carya_status status = stream ? streams().adopt(device_.number, *stream, &handle_)
                                     : backend().open(device_.number, &handle_);
  if (status != CARYA_OK) raise(status);
  if (std::int32_t one = 1; is_forked) backend().threads(handle_, &one);
  *device_.is_started = true;
}

Queue::~Queue() { backend().close(handle_); }

bool Queue::offers(std::string_view group) const {
  return (group == "dense" && dense_ != nullptr) || (group == "sparse" && sparse_ != nullptr) ||
         (group == "fronts" && fronts_ != nullptr) || (group == "streams" && streams_ != nullptr) ||
         (group == "krylov" && krylov_ != nullptr) || (group == "replay" && replay_ != nullptr);
}

void Queue::raise(carya_status status) const {
  if (status == CARYA_CANCELLED) throw Cancelled();
  const std::string text = message("device '", info().id, "': ", backend().last_error());
  if (status == CARYA_OUT_OF_MEMORY) throw OutOfMemory(text);
  if (status == CARYA_UNSUPPORTED) throw Unsupported(text);
  throw DeviceError(text);
}

void Queue::raise_missing(const char* group) const {
  fail<Unsupported>("device '", info().id, "' does not offer the ", group,
                    " operations; use another device");
}

void Queue::raise_absent() const {
  fail<Unsupported>("device '", info().id, "' does not offer this operation; use another device");
}

const volatile int* watch(const volatile int* flag) { return std::exchange(cancel_flag, flag); }

void require_device(const Device& device, const Device& operand, const char* name) {
  if (device == operand) return;
  fail(name, " is on another Device ('", operand.info().id, "') than the operation ('",
       device.info().id, "'); make all operands from one Device::open");
}

}  // namespace detail

Device Device::open(std::string_view id) {
  return Device(std::make_shared<detail::Queue>(detail::find_device(id)));
}

Device Device::adopt(void* stream, std::string_view id) {
  return Device(std::make_shared<detail::Queue>(detail::find_device(id), stream));
}

void* Device::stream() const {
  void* stream = nullptr;
  queue_->call(queue_->streams().stream, &stream);
  return stream;
}

bool Device::holds(const void* address) const {
  if (info().is_host) return true;
  std::int32_t is_on_device = 0;
  queue_->call(queue_->streams().locate, address, &is_on_device);
  return is_on_device != 0;
}

const DeviceInfo& Device::info() const { return queue_->info(); }

bool Device::offers(std::string_view group) const { return queue_->offers(group); }

int Device::threads() const {
  std::int32_t threads = 0;
  queue_->call(queue_->backend().threads, &threads);
  return threads;
}

void Device::set_threads(int threads) const {
  if (threads < 1) detail::fail("the thread count is ", threads, "; it must be at least 1");
  queue_->call(queue_->backend().threads, &threads);
}

Index Device::memory_in_use() const {
  carya_budget budget{.cap = -1, .used = 0};
  queue_->call(queue_->backend().budget, &budget);
  return budget.used;
}

void Device::cap_memory(Index bytes) const {
  if (bytes < 0) detail::fail("the cap on memory is ", bytes, " bytes; it must not be negative");
  carya_budget budget{.cap = bytes, .used = 0};
  queue_->call(queue_->backend().budget, &budget);
}

void Device::synchronize() const { queue_->call(queue_->backend().synchronize); }

}  // namespace carya
