// The native module: its errors, devices and reports.
#include <nanobind/stl/tuple.h>

#include "native.hpp"

namespace carya::python {
namespace {

using namespace nb::literals;

template <class... Details>
void raise(const char* name, const std::exception& error, const Details&... details) {
  const nb::object type = nb::module_::import_("carya._errors").attr(name);
  PyErr_SetObject(type.ptr(), type(error.what(), details...).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const NotPositiveDefinite& error) {
    raise("NotPositiveDefinite", error, error.row());
  } catch (const SingularMatrix& error) {
    raise("SingularMatrix", error, error.row());
  } catch (const NotConverged& error) {
    raise("NotConverged", error, error.convergence().history);
  } catch (const NumericalError& error) {
    raise("NumericalError", error);
  } catch (const InvalidArgument& error) {
    raise("InvalidArgument", error);
  } catch (const OutOfMemory& error) {
    raise("OutOfMemory", error);
  } catch (const DeviceError& error) {
    raise("DeviceError", error);
  } catch (const Error& error) {
    raise("Error", error);
  }
}

void add_devices(nb::module_& module) {
  nb::class_<DeviceInfo>(module, "DeviceInfo")
      .def_ro("id", &DeviceInfo::id)
      .def_ro("name", &DeviceInfo::name)
      .def_ro("features", &DeviceInfo::features)
      .def_ro("memory", &DeviceInfo::memory)
      .def_ro("is_host", &DeviceInfo::is_host)
      .def("__repr__",
           [](const DeviceInfo& info) { return "<" + info.id + ": " + info.name + ">"; });
  module.def(
      "devices", [] { return list_devices().devices; }, nb::call_guard<nb::gil_scoped_release>(),
      "The devices of all backends.");
  module.def(
      "memory_in_use", [](std::string_view id) { return Device::open(id).memory_in_use(); },
      "device"_a, nb::call_guard<nb::gil_scoped_release>(),
      "The bytes that Carya holds on a device.");
  module.def(
      "cap_memory", [](std::string_view id, Index size) { Device::open(id).cap_memory(size); },
      "device"_a, "size"_a, nb::call_guard<nb::gil_scoped_release>(),
      "Limits the bytes that Carya may hold on a device. 0 lifts the cap.");
  nb::class_<Device>(module, "Device")
      .def_static("open", &Device::open, nb::call_guard<nb::gil_scoped_release>())
      .def_static(
          "adopt",
          [](std::uintptr_t stream, std::string_view id) {
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            return Device::adopt(reinterpret_cast<void*>(stream), id);
          },
          nb::call_guard<nb::gil_scoped_release>())
      .def_prop_ro("id", [](const Device& device) { return device.info().id; })
      .def("set_threads", &Device::set_threads);
}

void add_report(nb::module_& module) {
  using Counts = std::optional<std::tuple<Index, Index, Index>>;
  nb::class_<Report>(module, "Report",
                     "What was chosen, what it cost, and how well the answer fits.")
      .def_ro("device", &Report::device)
      .def_prop_ro("method", [](const Report& r) { return to_string(r.method); })
      .def_prop_ro("ordering", [](const Report& r) { return to_string(r.ordering); })
      .def_ro("factor_entries", &Report::factor_entries)
      .def_ro("flops", &Report::flops)
      .def_prop_ro("rank", [](const Report& r) { return r.status.rank; })
      .def_prop_ro("inertia",
                   [](const Report& r) {
                     const auto& inertia = r.status.inertia;
                     return inertia ? Counts({inertia->positive, inertia->negative, inertia->zero})
                                    : Counts();
                   })
      .def_prop_ro("backward_error", [](const Report& r) { return r.accuracy.backward_error; })
      .def_prop_ro("refinements", [](const Report& r) { return r.accuracy.refinements; })
      .def_prop_ro("iterations",
                   [](const Report& r) { return r.convergence ? r.convergence->iterations : 0; })
      .def_prop_ro("history",
                   [](const Report& r) {
                     return r.convergence ? r.convergence->history : std::vector<double>();
                   })
      .def_prop_ro("milliseconds",
                   [](const Report& r) {
                     return nb::borrow<nb::object>(reinterpret_cast<PyObject*>(&PyDict_Type))(
                         "start"_a = r.ms.start, "analyze"_a = r.ms.analyze,
                         "factor"_a = r.ms.factor, "solve"_a = r.ms.solve);
                   })
      .def("__repr__", [](const Report& r) {
        return std::string("<Report: ") + to_string(r.method) + " on " + r.device + ">";
      });
}

}  // namespace
}  // namespace carya::python

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace carya::python;
  nb::set_leak_warnings(false);  // Other packages keep this one's caches alive past the exit.
  nb::register_exception_translator(translate);
  add_devices(module);
  add_report(module);
  add_kernels(module);
  add_direct(module);
  add_iterative(module);
}
