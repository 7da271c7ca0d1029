#include <algorithm>
#include <carya/memory.hpp>
#include <cstddef>

#include "message.hpp"
#include "queue.hpp"

namespace carya::detail {
namespace {

void check_shape(Index rows, Index columns) {
  if (rows < 0 || columns < 0) fail("a size is negative: ", rows, " x ", columns);
}

/// Moves a matrix as runs of whole columns, or a strided vector as runs of one item. The device's
/// side is walked upwards in memory.
void transfer(const Device& device, carya_direction direction, const void* first,
              const Layout& layout, Index item_size, const void* host) {
  if (layout.rows == 0 || layout.columns == 0) return;
  const bool by_columns = layout.row_stride == 1;
  const Index runs = by_columns ? layout.columns : layout.rows;
  const Index bytes = by_columns ? layout.rows * item_size : item_size;
  const Index step = (by_columns ? layout.column_stride : layout.row_stride) * item_size;
  const Index pitch = runs == 1 ? bytes : std::abs(step);
  const void* const lowest =
      static_cast<const std::byte*>(first) + std::min<Index>(step, 0) * (runs - 1);
  const carya_transfer request =
      direction == CARYA_UPLOAD
          ? carya_transfer{direction, const_cast<void*>(lowest), host, pitch, bytes, bytes, runs}
          : carya_transfer{direction, const_cast<void*>(host), lowest, bytes, pitch, bytes, runs};
  device.queue().call(device.queue().backend().transfer, &request);
}

/// Calls move(device offset, host offset, layout) for parts that `transfer` can take: the whole, or
/// else each column.
template <class Move>
void for_parts(const Layout& layout, Index item_size, const Move& move) {
  if (layout.row_stride == 1 && layout.column_stride >= layout.rows) return move(0, 0, layout);
  for (Index j = 0; j < layout.columns; ++j) {
    move(j * layout.column_stride * item_size, j * layout.rows * item_size,
         Layout{layout.rows, 1, layout.row_stride, 0});
  }
}

void reverse_items(std::byte* items, Index count, Index item_size) {
  for (Index i = 0; i < count / 2; ++i) {
    std::byte* const item = items + i * item_size;
    std::swap_ranges(item, item + item_size, items + (count - 1 - i) * item_size);
  }
}

}  // namespace

void Release::operator()(void* memory) const {
  device.queue().dispose(device.queue().backend().release, memory);
}

Memory allocate(const Device& device, Index rows, Index columns, Index item_size) {
  check_shape(rows, columns);
  const double bytes =
      static_cast<double>(rows) * static_cast<double>(columns) * static_cast<double>(item_size);
  if (bytes > static_cast<double>(device.info().memory)) {
    fail<OutOfMemory>("device '", device.info().id, "' has ", device.info().memory,
                      " bytes of memory, too few for ", rows, " x ", columns, " values");
  }
  void* memory = nullptr;
  if (bytes > 0) {
    device.queue().call(device.queue().backend().allocate, rows * columns * item_size, &memory);
  }
  return {memory, Release{device}};
}

void upload(const Device& device, void* to, const Layout& layout, Index item_size, const void* host,
            Index host_size) {
  check_host_matrix(layout.rows, layout.columns, host_size);
  for_parts(layout, item_size, [&](Index offset, Index host_offset, const Layout& part) {
    const std::byte* bytes = static_cast<const std::byte*>(host) + host_offset;
    std::vector<std::byte> reversed;
    if (part.row_stride < 0) {
      reversed.assign(bytes, bytes + part.rows * item_size);
      reverse_items(reversed.data(), part.rows, item_size);
      bytes = reversed.data();
    }
    transfer(device, CARYA_UPLOAD, static_cast<std::byte*>(to) + offset, part, item_size, bytes);
  });
}

void download(const Device& device, const void* from, const Layout& layout, Index item_size,
              void* host, Index host_size) {
  check_host_matrix(layout.rows, layout.columns, host_size);
  for_parts(layout, item_size, [&](Index offset, Index host_offset, const Layout& part) {
    std::byte* const bytes = static_cast<std::byte*>(host) + host_offset;
    transfer(device, CARYA_DOWNLOAD, static_cast<const std::byte*>(from) + offset, part, item_size,
             bytes);
    if (part.row_stride < 0) reverse_items(bytes, part.rows, item_size);
  });
}

void check_vector(const void* data, Index size, Index stride) {
  check_shape(size, 1);
  if (stride == 0) fail("a vector's stride is 0; it must be positive or negative");
  if (data == nullptr && size > 0) fail("a vector of ", size, " entries has a null pointer");
}

void check_matrix(const void* data, Index rows, Index columns, Index leading) {
  check_shape(rows, columns);
  if (leading < rows) fail("the leading dimension ", leading, " is less than the ", rows, " rows");
  if (data == nullptr && rows > 0 && columns > 0) {
    fail("a ", rows, " x ", columns, " matrix has a null pointer");
  }
}

void check_host_matrix(Index rows, Index columns, Index values) {
  check_shape(rows, columns);
  Index size = 0;
  if (!__builtin_mul_overflow(rows, columns, &size) && size == values) return;
  fail("the host array has ", values, " values, not ", rows, " x ", columns);
}

void check_range(Index first, Index count, Index size) {
  if (first >= 0 && count >= 0 && count <= size - first) return;
  fail("a block of ", count, " from position ", first, " does not fit in a size of ", size);
}

}  // namespace carya::detail
