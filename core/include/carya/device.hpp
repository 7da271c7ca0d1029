// Devices, and the registry of the backends that offer them.
#pragma once

#include <carya/scalar.hpp>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace carya {

namespace detail {
class Queue;
}

struct DeviceInfo {
  std::string id;           ///< What Device::open takes, such as "cpu" or "cuda:0".
  std::string name;         ///< The hardware's own name.
  std::string features;     ///< The instruction set or compute capability.
  Index memory = 0;         ///< In bytes.
  bool is_host = false;     ///< Whether the host can use the device's memory directly.
  double single_flops = 0;  ///< The peak rates of arithmetic, roughly.
  double double_flops = 0;
};

struct SkippedBackend {
  std::string name;
  std::string reason;
};

struct DeviceList {
  std::vector<DeviceInfo> devices;
  std::vector<SkippedBackend> skipped;
};

/// Loads every registered backend and lists what it offers.
CARYA_API DeviceList list_devices();

/// Adds a backend that no .icd file names. Throws if the name is taken.
CARYA_API void register_backend(std::string_view name, const std::filesystem::path& library);

/// An ordered queue of work on one processor, with its own memory. Copies share the queue; each
/// call of `open` makes a new one. Any thread may use it.
class CARYA_API Device {
 public:
  /// Opens "cpu", "cuda", "cuda:1" and so on. "auto" is $CARYA_DEVICE if set, otherwise the first
  /// accelerator, otherwise the host. Throws DeviceError if the device is absent.
  static Device open(std::string_view id = "auto");

  /// A queue that is the caller's own stream, such as a cudaStream_t of the device `id`. The stream
  /// must outlive the queue and its memory.
  static Device adopt(void* stream, std::string_view id = "cuda");

  // Without moves, no handle is ever empty.
  Device(const Device&) = default;
  Device& operator=(const Device&) = default;
  ~Device() = default;

  [[nodiscard]] const DeviceInfo& info() const;

  /// Whether the backend has a group of operations: "dense", "sparse", "fronts", "krylov",
  /// "streams" or "replay".
  [[nodiscard]] bool offers(std::string_view group) const;

  /// The limit on the host threads that this queue computes with. It never changes a result.
  [[nodiscard]] int threads() const;
  void set_threads(int threads) const;

  /// The bytes that Carya holds on this processor, over all its queues.
  [[nodiscard]] Index memory_in_use() const;
  /// A call that would pass the cap throws OutOfMemory, on any of those queues. 0 lifts it.
  void cap_memory(Index bytes) const;

  /// The queue's stream, such as a cudaStream_t. Throws Unsupported if the backend has none.
  [[nodiscard]] void* stream() const;

  /// Whether the device can compute on the memory at that address. For the host it always can.
  [[nodiscard]] bool holds(const void* address) const;

  /// Waits for all queued work.
  void synchronize() const;

  [[nodiscard]] detail::Queue& queue() const { return *queue_; }

  friend bool operator==(const Device&, const Device&) = default;

 private:
  explicit Device(std::shared_ptr<detail::Queue> queue) : queue_(std::move(queue)) {}

  std::shared_ptr<detail::Queue> queue_;
};

}  // namespace carya
