// Operands for timing the dense kernels, with contents that the host knows and can check against.
#pragma once

#include <carya/dense.hpp>
#include <functional>

#include "cases.hpp"

namespace carya::measure {

/// Calls rotate through this many bytes, half of which a SYMV reads: several times any last cache.
constexpr Index rotation_bytes = Index{512} << 20;

/// A sample is enough calls, queued back to back, to last that long.
struct Effort {
  double seconds = 3e-3;
  int samples = 7;
};

/// Carya through its public interface, with views made anew for each call.
template <DenseScalar T>
void run_carya(const Device& device, const Call<T>& call);

template <DenseScalar T>
class Workbench {
 public:
  using Run = std::function<void(const Call<T>&)>;

  /// For cases up to that footprint. If `is_cached`, each call has the operands of the last.
  Workbench(const Device& device, Index footprint, bool is_cached);

  /// The median seconds for one call. `run` must queue on the device's stream or a blocking one.
  double time(const Case& c, const Run& run, const Effort& effort = {});
  /// The seconds of single calls, each waited for, in rising order.
  std::vector<double> latencies(const Case& c, const Run& run, int count);

  /// Makes one call, checks a reduction or 17 entries of its result, and throws if that is wrong.
  void verify(const Case& c, const Run& run, int first_position = 0);
  /// After that for a SYMV, all of y.
  [[nodiscard]] std::vector<T> product() const { return y_.download(); }

 private:
  Call<T> call_at(const Case& c, Index turn);
  void prepare(const Case& c);
  void restore(Index size);
  [[nodiscard]] T at(Index position) const { return sequence_[position % std::ssize(sequence_)]; }
  void verify_product(const Case& c, Index entry) const;
  void verify_update(const Call<T>& call, Index i) const;
  void verify_reduction(const Call<T>& call, int first_position) const;

  bool is_cached_;
  std::vector<T> sequence_;
  Vector<T> pool_;  ///< The sequence over and over, in its first `whole_` entries.
  Index whole_ = 0;
  Vector<T> x_;
  Vector<T> y_;
  Vector<ComplexDoubleDouble> result_;
};

}  // namespace carya::measure
