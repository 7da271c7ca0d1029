// libcarya's side of a backend queue: calls go in one at a time, and status codes become errors.
#pragma once

#include <carya/backend.h>

#include <carya/dense.hpp>
#include <carya/device.hpp>
#include <mutex>
#include <optional>
#include <string_view>

#include "registry.hpp"
#include "shape_table.hpp"

namespace carya::detail {

class Queue {
 public:
  /// On a stream of the caller's, if one is given.
  explicit Queue(FoundDevice device, std::optional<void*> stream = {});
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  [[nodiscard]] const DeviceInfo& info() const { return device_.info; }
  [[nodiscard]] const carya_backend& backend() const { return *device_.backend; }

  /// These throw if the backend lacks the group.
  [[nodiscard]] const carya_dense_ops& dense() const { return offered(dense_, "dense"); }
  [[nodiscard]] const carya_sparse_ops& sparse() const { return offered(sparse_, "sparse"); }
  [[nodiscard]] const carya_front_ops& fronts() const { return offered(fronts_, "fronts"); }
  [[nodiscard]] const carya_stream_ops& streams() const { return offered(streams_, "streams"); }
  [[nodiscard]] const carya_krylov_ops& krylov() const { return offered(krylov_, "krylov"); }
  [[nodiscard]] const carya_replay_ops& replay() const { return offered(replay_, "replay"); }
  [[nodiscard]] bool offers(std::string_view group) const;

  template <class... Parameters>
  void call(carya_status (*operation)(carya_queue*, Parameters...),
            std::type_identity_t<Parameters>... arguments) {
    if (operation == nullptr) raise_absent();
    const std::scoped_lock lock(mutex_);
    const carya_status status = operation(handle_, arguments...);
    if (status != CARYA_OK) raise(status);
  }

  template <class Object>
  void dispose(void (*operation)(carya_queue*, Object*), Object* object) {
    const std::scoped_lock lock(mutex_);
    operation(handle_, object);
  }

  ShapeTable shapes;

 private:
  template <class Group>
  const Group& offered(const Group* group, const char* name) const {
    if (group == nullptr) raise_missing(name);
    return *group;
  }

  [[noreturn]] void raise(carya_status status) const;
  [[noreturn]] void raise_missing(const char* group) const;
  [[noreturn]] void raise_absent() const;

  FoundDevice device_;
  const carya_dense_ops* dense_;
  const carya_sparse_ops* sparse_;
  const carya_front_ops* fronts_;
  const carya_stream_ops* streams_;
  const carya_krylov_ops* krylov_;
  const carya_replay_ops* replay_;
  carya_queue* handle_ = nullptr;
  std::recursive_mutex mutex_;  ///< A recording holds it over the calls that it keeps.
};

constexpr carya_scalar code_of(Type type) {
  static_assert(static_cast<int>(Type::h) == CARYA_HALF);
  return static_cast<carya_scalar>(type);
}

template <Scalar T>
constexpr carya_scalar scalar_code = code_of(type_of<T>);

inline carya_block block_of(const void* data, const Layout& layout) {
  return {const_cast<void*>(data), layout.rows, layout.columns, layout.row_stride,
          layout.column_stride};
}

template <class T>
carya_block block_of(const View<T>& view) {
  return block_of(view.data(), view.layout());
}

/// Throws InvalidArgument unless `operand`, called `name`, lives on `device`.
void require_device(const Device& device, const Device& operand, const char* name);

}  // namespace carya::detail
