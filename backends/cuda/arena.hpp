// Several device arrays in one allocation, which costs a small matrix less than many would.
#pragma once

#include <utility>

#include "cuda/runtime.hpp"

namespace carya::backend::cuda {

class Arena {
 public:
  /// Calls lay_out() once to measure, and once to place.
  template <class LayOut>
  void make(const LayOut& lay_out) {
    lay_out();
    memory_.reserve(std::exchange(used_, 0));
    lay_out();
  }

  template <class Item>
  void add(Item*& array, Index size) {
    array = memory_.data() == nullptr ? nullptr : reinterpret_cast<Item*>(memory_.data() + used_);
    used_ += round_up<Index>(size * Index{sizeof(Item)}, 256);
  }

 private:
  Buffer<std::byte> memory_;
  Index used_ = 0;
};

}  // namespace carya::backend::cuda
