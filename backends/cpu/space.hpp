// Lends the calling thread an instance of Kokkos::OpenMP with a given number of threads.
#pragma once

#include <Kokkos_Core.hpp>
#include <map>

namespace carya::backend::cpu {

/// Kokkos 4 has instances as objects. Kokkos 3 has them too, but finds the current one through a
/// thread-local pointer, which this sets while it lives.
class Space {
 public:
  explicit Space(int threads);
  Space(const Space&) = delete;
  Space& operator=(const Space&) = delete;
  ~Space();

#if KOKKOS_VERSION >= 40000
  using Instance = Kokkos::OpenMP;
  [[nodiscard]] Kokkos::OpenMP get() const { return instance_.mapped(); }
#else
  using Instance = Kokkos::Impl::OpenMPExec*;
  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): as for Kokkos 4.
  [[nodiscard]] Kokkos::OpenMP get() const { return {}; }
#endif
  using Pool = std::multimap<int, Instance>;

 private:
  /// The thread's own, which come back even if making an instance fails.
  struct Settings {
    Settings();
    Settings(const Settings&) = delete;
    Settings& operator=(const Settings&) = delete;
    ~Settings();

    int was_dynamic;
#if KOKKOS_VERSION < 40000
    Instance outer = Kokkos::Impl::t_openmp_instance;
#endif
  };

  Settings settings_;
  Pool::node_type instance_;
};

}  // namespace carya::backend::cpu
