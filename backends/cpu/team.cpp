// Everything that starts Kokkos or hands out its threads.
#include "cpu/team.hpp"

#include <omp.h>

#include <algorithm>
#include <future>
#include <mutex>

#include "cpu/space.hpp"
#include "parallel.hpp"

namespace carya::backend::cpu {
namespace {

/// Instances that no call is using, by size. They are kept because making one starts threads.
struct IdleInstances {
  std::mutex mutex;
  Space::Pool pool;
};

IdleInstances& idle_instances() {
  static auto& instances = *new IdleInstances;  // Outlives the application's static objects.
  return instances;
}

#if KOKKOS_VERSION >= 40000

void initialize_kokkos() {
  Kokkos::initialize(
      Kokkos::InitializationSettings().set_num_threads(1).set_disable_warnings(true));
}

Space::Instance make_instance(int threads) { return Kokkos::OpenMP(threads); }

#else

/// Its first instance is known only to this thread, which ends, so the pool takes it over.
void initialize_kokkos() {
  // Kokkos::initialize would refuse the application's KOKKOS_NUM_THREADS, and load its tools.
  const Kokkos::InitArguments own(1, -1, -1, true);
  Kokkos::Impl::pre_initialize(own);
  Kokkos::OpenMP::impl_initialize(1);
  Kokkos::Impl::post_initialize(own);
  constexpr int never_lent = 0;
  auto& [mutex, pool] = idle_instances();
  const std::scoped_lock lock(mutex);
  pool.emplace(never_lent, Kokkos::Impl::t_openmp_instance);
}

/// Without an instance, Kokkos 3 runs a loop on the calling thread.
Space::Instance make_instance(int threads) {
  if (threads == 1) return nullptr;
  const detail::ThreadLimit limit(threads);
  Kokkos::Impl::t_openmp_instance = nullptr;
  Kokkos::OpenMP::impl_initialize(threads);
  return Kokkos::Impl::t_openmp_instance;
}

#endif

}  // namespace

// Kokkos counts on getting all the threads that it asks for.
Space::Settings::Settings() : was_dynamic(omp_get_dynamic()) { omp_set_dynamic(0); }

Space::Settings::~Settings() {
#if KOKKOS_VERSION < 40000
  Kokkos::Impl::t_openmp_instance = outer;
#endif
  omp_set_dynamic(was_dynamic);
}

Space::Space(int threads) {
  auto& [mutex, pool] = idle_instances();
  const std::scoped_lock lock(mutex);
  if (!pool.contains(threads)) pool.emplace(threads, make_instance(threads));
  instance_ = pool.extract(threads);
#if KOKKOS_VERSION < 40000
  Kokkos::Impl::t_openmp_instance = instance_.mapped();
#endif
}

Space::~Space() {
  auto& [mutex, pool] = idle_instances();
  const std::scoped_lock lock(mutex);
  pool.insert(std::move(instance_));
}

void start_kokkos() {
  // On a thread of its own, because Kokkos refuses to start inside an OpenMP region and changes the
  // OpenMP settings of the thread that starts it.
  static std::once_flag once;
  std::call_once(once, [] {
    detail::notice_forks();
    if (Kokkos::is_initialized()) return;
    std::async(std::launch::async, [] {
      omp_set_num_threads(1);
      initialize_kokkos();
    }).get();
  });
}

int default_threads() { return omp_get_max_threads(); }

Team::Team(const carya_queue& queue, bool worth_sharing)
    : size_(worth_sharing && omp_get_level() == 0 && omp_get_max_active_levels() > 0 &&
                    !detail::is_forked
                ? std::min({queue.threads, omp_get_thread_limit(), detail::most_threads})
                : 1) {}

void Team::run_shared(const std::function<void(int)>& work) const {
  const Space space(size_);
  Kokkos::parallel_for(Kokkos::RangePolicy<Kokkos::OpenMP>(space.get(), 0, size_).set_chunk_size(1),
                       [&work](int rank) { work(rank); });
}

}  // namespace carya::backend::cpu
