// Host memory for the CPU backend.
#pragma once

#include <memory>

#include "common/budget.hpp"

namespace carya::backend::cpu {

/// Linux grants more than it has, and ends the process that uses it, so this keeps to the machine's
/// memory.
Budget& budget();
/// Uninitialised memory that starts on a cache line.
void* allocate(Index bytes);
void release(void* memory) noexcept;

constexpr int many_pivots = 64;

/// Gives the system the pages of a front's slot that have been read for the last time, if its
/// pivots take so long that touching them anew does not count. The factor then grows into them.
void discard_slot(void* slot, Index bytes, int pivots);

/// An uninitialised array that only grows.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Index size) { reserve(size); }

  /// Makes room for `size` items. Growing loses the contents.
  T* reserve(Index size) {
    if (size > size_) {
      data_.reset(static_cast<T*>(allocate(size * Index{sizeof(T)})));
      size_ = size;
    }
    return data();
  }

  [[nodiscard]] T* data() const { return data_.get(); }
  [[nodiscard]] Index size() const { return size_; }

 private:
  struct Free {
    void operator()(T* memory) const { release(memory); }
  };

  std::unique_ptr<T, Free> data_;
  Index size_ = 0;
};

/// The items of T in a cache line.
template <class T>
constexpr int line_items = 64 / sizeof(T);

}  // namespace carya::backend::cpu
