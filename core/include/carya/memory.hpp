// Untyped device memory, on which the vectors and matrices are built.
#pragma once

#include <carya/device.hpp>
#include <memory>

namespace carya::detail {

/// Where the entries of a vector or matrix lie: (i, j) is i row strides and j column strides on.
struct Layout {
  Index rows = 0;
  Index columns = 0;
  Index row_stride = 1;
  Index column_stride = 0;

  [[nodiscard]] Layout transposed() const { return {columns, rows, column_stride, row_stride}; }
};

struct CARYA_API Release {
  Device device;
  void operator()(void* memory) const;
};

using Memory = std::unique_ptr<void, Release>;

/// Uninitialised room for rows x columns items of `item_size` bytes.
CARYA_API Memory allocate(const Device& device, Index rows, Index columns, Index item_size);

/// Copy between the device and `host_size` packed items on the host, and wait for the copy.
CARYA_API void upload(const Device& device, void* to, const Layout& layout, Index item_size,
                      const void* host, Index host_size);
CARYA_API void download(const Device& device, const void* from, const Layout& layout,
                        Index item_size, void* host, Index host_size);

/// Throw InvalidArgument unless the arguments describe a vector, a matrix, or a part of a range.
CARYA_API void check_vector(const void* data, Index size, Index stride);
CARYA_API void check_matrix(const void* data, Index rows, Index columns, Index leading);
CARYA_API void check_host_matrix(Index rows, Index columns, Index values);
CARYA_API void check_range(Index first, Index count, Index size);

/// Checks a vector, and gives its first entry's distance from its lowest address.
inline Index first_entry(const void* data, Index size, Index stride) {
  if (data == nullptr || size < 0 || stride == 0) check_vector(data, size, stride);
  return stride < 0 && size > 0 ? (1 - size) * stride : 0;
}

}  // namespace carya::detail
