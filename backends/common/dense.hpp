// What the dense kernels of all backends share: stored and computed types, coefficients, the
// meaning of each entry's update, and the group "dense" over a backend's kernels.
#pragma once

#include <carya/half.hpp>

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

#include "common/boundary.hpp"
#include "common/stairs.hpp"

namespace carya::backend {

template <class S>
CARYA_KERNEL Computed<S> widened(S stored) {
#ifdef __CUDACC__
  if constexpr (std::is_same_v<S, Half>) {
    return __half2float(__ushort_as_half(stored.bits));
  } else
#endif
  {
    return stored;
  }
}

template <class S>
CARYA_KERNEL S narrowed(Computed<S> value) {
#ifdef __CUDACC__
  if constexpr (std::is_same_v<S, Half>) {
    Half stored;
    stored.bits = __half_as_ushort(__float2half_rn(value));
    return stored;
  } else
#endif
  {
    return value;
  }
}

/// A carya_number that a kernel reads.
template <class T>
struct Coefficient {
  explicit Coefficient(const carya_number& number)
      : address(number.is_on_device != 0 ? static_cast<const T*>(number.address) : nullptr),
        value(address != nullptr ? T{} : host_scalar<T>(number.address)) {}

  CARYA_KERNEL T operator*() const { return address != nullptr ? *address : value; }

  const T* address;
  T value;
};

/// scale_into for a stored y.
template <class S, class T>
CARYA_KERNEL void update_output(S& y, T alpha, T product, T beta) {
  T value = beta == T{} ? T{} : widened(y);
  scale_into(value, alpha, product, beta);
  y = narrowed<S>(value);
}

/// The vectors y of a carya_product or a carya_spmv, which take A x.
template <class S>
struct Outputs {
  using T = Computed<S>;

  template <class Request>
  explicit Outputs(const Request& p) : alpha(p.alpha), beta(p.beta), y(p.y) {}

  /// Whether the host can tell that A and x do not count.
  [[nodiscard]] bool ignores_product() const {
    return alpha.address == nullptr && alpha.value == T{};
  }

  CARYA_KERNEL void set(Index i, Index k, T product) const {
    const T factor = *alpha;
    update_output(y(i, k), factor, factor == T{} ? T{} : product, *beta);
  }

  /// y = beta y, for a product that does not count.
  CARYA_KERNEL void scale(Index i, Index k) const { update_output(y(i, k), T{}, T{}, *beta); }

  Coefficient<T> alpha, beta;
  Block<S> y;
};

/// Column j of SYR2 or HER2 gains x `of_x` + y `of_y`.
template <class T>
struct RankTwoColumn {
  CARYA_KERNEL static RankTwoColumn of(T alpha, T x_j, T y_j, bool is_hermitian) {
    return {alpha * conj_if(is_hermitian, y_j), conj_if(is_hermitian, alpha * x_j)};
  }

  T of_x, of_y;
};

/// The Euclidean norm from sums of squares. The plain sum serves unless it has left the range; then
/// that of the entries times `down` or `up` does. These are powers of two, for up to 2^40 entries.
template <class R>
struct Norm {
  static constexpr bool is_single = std::is_same_v<R, float>;
  using Scale = std::conditional_t<is_single, float, double>;

  static constexpr auto down = static_cast<Scale>(is_single ? 0x1p-88 : 0x1p-600);
  static constexpr auto up = static_cast<Scale>(is_single ? 0x1p90 : 0x1p700);
  static constexpr auto least_sum = static_cast<Scale>(is_single ? 0x1p-80 : 0x1p-800);

  CARYA_KERNEL static R times(R value, Scale scale) {
    if constexpr (std::is_same_v<R, DoubleDouble>) {
      return {value.hi * scale, value.lo * scale};
    } else {
      return value * scale;
    }
  }

  /// `squares(scale)` gives the sum for that scale.
  template <class Squares>
  CARYA_KERNEL static R from(const Squares& squares) {
    using std::sqrt;
    const R plain = squares(Scale{1});
    const auto size = static_cast<Scale>(plain);
    if (size >= least_sum && size < HUGE_VAL) return sqrt(plain);
    const Scale scale = size < least_sum ? up : down;
    return times(sqrt(squares(scale)), 1 / scale);
  }
};

/// What IAMAX compares.
template <class T>
CARYA_KERNEL Real<T> ranking(T value) {
  const Real<T> size = magnitude(value);
  return static_cast<double>(size) < HUGE_VAL ? size : static_cast<Real<T>>(HUGE_VAL);
}

/// A backend's kernels for one type, for the jobs of carya_dense_ops.
struct DenseKernels {
  void (*symv)(carya_queue&, const carya_symv&);
  carya_shape (*symv_shape)(int number);
  void (*gemv)(carya_queue&, const carya_gemv&);
  void (*syr2)(carya_queue&, const carya_syr2&);
  void (*map)(carya_queue&, const carya_map&);
  void (*reduce)(carya_queue&, const carya_reduction&);
  void (*reserve)(carya_queue&, int size, int vectors);
  void (*staircase)(carya_queue&, const carya_staircase&) = nullptr;  ///< For the solvers' types.
};

template <class S>
constexpr bool is_solvers_type =
    std::is_same_v<S, Computed<S>> && std::is_floating_point_v<Real<Computed<S>>>;

/// The backend defines this.
template <class S>
DenseKernels dense_kernels();

/// A Scope is made from the queue and lives for the length of each call.
template <class Scope>
class DenseOps {
  static const DenseKernels& of(carya_scalar type) {
    static const std::array by_type{dense_kernels<float>(),
                                    dense_kernels<double>(),
                                    dense_kernels<Complex<float>>(),
                                    dense_kernels<Complex<double>>(),
                                    dense_kernels<DoubleDouble>(),
                                    dense_kernels<Complex<DoubleDouble>>(),
                                    dense_kernels<Half>()};
    return by_type.at(type);
  }

  template <auto kernel, class Request>
  static void run(carya_queue* queue, const Request* request) {
    [[maybe_unused]] const Scope scope(queue);
    if constexpr (requires { request->product; }) {
      (of(request->product.type).*kernel)(*queue, *request);
    } else {
      (of(request->type).*kernel)(*queue, *request);
    }
  }

  static void symv_shape(carya_queue* /*queue*/, carya_scalar type, std::int32_t number,
                         carya_shape* shape) {
    *shape = of(type).symv_shape(number);
  }

  static void reserve(carya_queue* queue, carya_scalar type, Index size, std::int32_t vectors) {
    [[maybe_unused]] const Scope scope(queue);
    of(type).reserve(*queue, static_cast<int>(size), vectors);
  }

 public:
  static constexpr carya_dense_ops table{entry<run<&DenseKernels::symv, carya_symv>>,
                                         entry<symv_shape>,
                                         entry<run<&DenseKernels::gemv, carya_gemv>>,
                                         entry<run<&DenseKernels::syr2, carya_syr2>>,
                                         entry<run<&DenseKernels::map, carya_map>>,
                                         entry<run<&DenseKernels::reduce, carya_reduction>>,
                                         entry<reserve>,
                                         entry<run<&DenseKernels::staircase, carya_staircase>>};
};

}  // namespace carya::backend
