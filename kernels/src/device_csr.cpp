#include "device_csr.hpp"

#include <carya/blas.hpp>

#include "instantiate.hpp"

namespace carya::detail {
namespace {

static_assert(static_cast<int>(Symmetry::symmetric) == CARYA_SYMMETRIC &&
              static_cast<int>(Symmetry::hermitian) == CARYA_HERMITIAN &&
              static_cast<int>(Symmetry::skew_symmetric) == CARYA_SKEW_SYMMETRIC);

/// BLAS's copy keeps every bit of a float, which has the size of an index.
DeviceArray<Int> copy_of(const View<const Int>& indices) {
  const Device& device = indices.device();
  Memory memory = allocate(device, indices.rows(), 1, sizeof(Int));
  copy(View<const float>(device, reinterpret_cast<const float*>(indices.data()), indices.layout()),
       vector_view(device, static_cast<float*>(memory.get()), indices.rows()));
  return DeviceArray<Int>(std::move(memory));
}

}  // namespace

template <Scalar T>
DeviceCsr<T>::DeviceCsr(const Device& device, const Pattern& pattern)
    : row_start_(DeviceArray<Int>::lent(device, pattern.row_start)),
      column_(DeviceArray<Int>::lent(device, pattern.column)),
      source_start_(DeviceArray<Int>::lent(device, pattern.source_start)),
      source_(DeviceArray<Int>::lent(device, pattern.source)),
      values_(device, std::ssize(pattern.column)),
      csr_{scalar_code<T>,    pattern.rows,   pattern.columns, pattern.row_start.back(),
           row_start_.data(), column_.data(), values_.data(),  nullptr},
      symmetry_(static_cast<carya_symmetry>(pattern.storage.symmetry)) {}

template <Scalar T>
DeviceCsr<T>::DeviceCsr(Index columns, const View<const Int>& row_start,
                        const View<const Int>& column)
    : row_start_(copy_of(row_start)),
      column_(copy_of(column)),
      source_start_(column.device(), {}),
      source_(column.device(), {}),
      values_(column.device(), column.rows()),
      csr_{scalar_code<T>,
           static_cast<Int>(row_start.rows() - 1),
           static_cast<Int>(columns),
           static_cast<Int>(column.rows()),
           row_start_.data(),
           column_.data(),
           values_.data(),
           nullptr} {}

template <Scalar T>
void DeviceCsr<T>::assemble(const View<const T>& given) {
  const carya_sources sources{source_start_.data(), source_.data(), symmetry_};
  const carya_block block = block_of(given);
  queue().call(queue().sparse().assemble, &csr_, &sources, &block);
}

#define CARYA_INSTANTIATE(T) template class DeviceCsr<T>;
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya::detail
