// What an iterative solver multiplies by: its matrix, or the inverse of its preconditioner.
#pragma once

#include <carya/factorization.hpp>
#include <carya/preconditioner.hpp>
#include <functional>
#include <memory>

namespace carya {

namespace detail {
struct LinearMap;
}

/// How a solver may run the caller's function.
enum class Replay : std::uint8_t {
  never,  ///< It is called for every product, and may wait for the device.
  /// It only queues work on the device's stream, and always the same for the same x and y. So it
  /// may be captured in a graph, and may also run a few times more than is needed.
  allowed,
};

/// The processes that share an operator, each with a part of its vectors. They all make each call.
class Collective {
 public:
  Collective() = default;
  Collective(const Collective&) = delete;
  Collective& operator=(const Collective&) = delete;
  virtual ~Collective() = default;

  /// Runs the work, which may make these calls. If it throws in one process, or if they differ in
  /// the arguments, it throws in all.
  template <class Work>
  void together(std::initializer_list<double> arguments, const Work& work) {
    run_together(arguments, std::cref(work));  // A copy might throw in one process alone.
  }
  /// Each value becomes its sum over the processes, or its maximum.
  virtual void add(std::span<double> values) = 0;
  virtual void maximize(std::span<double> values) = 0;

 private:
  virtual void run_together(std::initializer_list<double> arguments,
                            const std::function<void()>& work) = 0;
};

/// A square linear map on a device. It is cheap to copy.
template <Scalar T>
class CARYA_API Operator {
 public:
  /// These two are shared, so their new values count.
  Operator(const CsrMatrix<T>& a);
  Operator(const Preconditioner<T>& m);

  /// A dense Hermitian matrix, whose memory must outlive the operator.
  template <EntryOf<T> Entry>
  Operator(const Triangle<Entry>& a) : Operator(a.matrix, a.is_lower) {}

  /// The inverse that a factorization applies, in either precision. It must outlive the operator.
  template <Scalar Other>
    requires(has_imaginary_part<Other> == has_imaginary_part<T>)
  Operator(Factorization<Other>& factors) : Operator(factors, Inverse{}) {}

  /// The caller's function, which sets y from x.
  Operator(const Device& device, Index size,
           std::function<void(const View<const T>& x, const View<T>& y)> multiply,
           Replay replay = Replay::never);

  /// The same for a function on the host. For another device the vectors are copied.
  static Operator on_host(const Device& device, Index size,
                          std::function<void(std::span<const T> x, std::span<T> y)> multiply);

  /// The same for a function on this process's `own_size` of all the `size` entries.
  static Operator shared_by(const std::shared_ptr<Collective>& processes, const Device& device,
                            Index own_size, Index size,
                            std::function<void(const View<const T>& x, const View<T>& y)> multiply);

  // Without moves, no handle is ever empty.
  Operator(const Operator&) = default;
  Operator& operator=(const Operator&) = default;
  ~Operator() = default;

  [[nodiscard]] const detail::LinearMap& data() const { return *data_; }

 private:
  struct Inverse {};

  Operator(const View<const T>& hermitian, bool is_lower);
  template <Scalar Other>
  Operator(Factorization<Other>& factors, Inverse /*tag*/);

  std::shared_ptr<const detail::LinearMap> data_;
};

}  // namespace carya
