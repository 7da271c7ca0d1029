// A vector for arrays as long as a matrix.
#pragma once

#include <new>
#include <type_traits>
#include <vector>

#include "host_pages.hpp"

namespace carya::detail {

template <class Item>
struct PageAllocator {
  static_assert(std::is_trivially_copyable_v<Item>);
  using value_type = Item;

  PageAllocator() = default;
  template <class Other>
  PageAllocator(const PageAllocator<Other>& /*other*/) {}

  static Item* allocate(std::size_t count) {
    void* const memory = allocate_pages(count * sizeof(Item));
    if (memory == nullptr) throw std::bad_alloc();
    return static_cast<Item*>(memory);
  }

  /// The heap would hold on to the pages, which the factors need next.
  static void deallocate(Item* items, std::size_t count) {
    discard_pages(items, count * sizeof(Item));
    std::free(items);
  }
  static void construct(Item* /*item*/) {}

  friend bool operator==(PageAllocator, PageAllocator) = default;
};

/// New items that are given no value are left uninitialised, so that the threads that fill them are
/// the first to touch their pages.
template <class Item>
using Array = std::vector<Item, PageAllocator<Item>>;

}  // namespace carya::detail
