// The CPU backend as a host and as an accelerator, where any call that returns a status can fail.
#include <atomic>

#include "cpu_backend.hpp"

/// The call that brings this to 0 fails.
extern "C" {
CARYA_API std::atomic<long> calls_to_fault = 0;
}

namespace {

template <auto member>
struct Spoiled;

template <class Table, class... Parameters, carya_status (*Table::*member)(Parameters...)>
struct Spoiled<member> {
  static inline carya_status (*real)(Parameters...) = nullptr;

  static carya_status call(Parameters... arguments) {
    return --calls_to_fault == 0 ? CARYA_FAILED : real(arguments...);
  }
};

template <auto... members, class Table>
Table spoiled(Table table) {
  ((Spoiled<members>::real = table.*members, table.*members = Spoiled<members>::call), ...);
  return table;
}

const void* group(const char* name) {
  using Dense = carya_dense_ops;
  using Sparse = carya_sparse_ops;
  using Fronts = carya_front_ops;
  using Krylov = carya_krylov_ops;
  static const auto dense =
      spoiled<&Dense::symv, &Dense::symv_shape, &Dense::gemv, &Dense::syr2, &Dense::map,
              &Dense::reduce, &Dense::reserve, &Dense::staircase>(
          cpu_group<Dense>(CARYA_GROUP_DENSE));
  static const auto sparse =
      spoiled<&Sparse::assemble, &Sparse::inspect, &Sparse::scale, &Sparse::gather,
              &Sparse::validate, &Sparse::plan, &Sparse::spmv, &Sparse::residual_norms>(
          cpu_group<Sparse>(CARYA_GROUP_SPARSE));
  static const auto fronts =
      spoiled<&Fronts::measure, &Fronts::create, &Fronts::factor, &Fronts::forward,
              &Fronts::backward, &Fronts::pivots, &Fronts::export_r>(
          cpu_group<Fronts>(CARYA_GROUP_FRONTS));
  static const auto krylov =
      spoiled<&Krylov::pass, &Krylov::convert, &Krylov::multiply_entries, &Krylov::examine,
              &Krylov::invert_diagonal, &Krylov::create, &Krylov::factor, &Krylov::apply>(
          cpu_group<Krylov>(CARYA_GROUP_KRYLOV));
  const std::string_view wanted = name;
  if (wanted == CARYA_GROUP_DENSE) return &dense;
  if (wanted == CARYA_GROUP_SPARSE) return &sparse;
  if (wanted == CARYA_GROUP_FRONTS) return &fronts;
  return wanted == CARYA_GROUP_KRYLOV ? &krylov : nullptr;
}

}  // namespace

const carya_backend* carya_backend_entry(std::uint32_t /*abi*/) {
  using Backend = carya_backend;
  static Backend table = spoiled<&Backend::open, &Backend::threads, &Backend::synchronize,
                                 &Backend::allocate, &Backend::transfer, &Backend::budget>(cpu());
  table.group = group;
  table.count_devices = [](std::int32_t* count) {
    *count = 2;
    return CARYA_OK;
  };
  table.describe = [](std::int32_t device, carya_device_info* info) {
    cpu().describe(0, info);
    info->is_host = 1 - device;
    return CARYA_OK;
  };
  return &table;
}
