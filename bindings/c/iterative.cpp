// The C interface to operators and iterative solvers.
#include "handles.hpp"

// NOLINTBEGIN(misc-use-internal-linkage): the C interface's handles hold them.
namespace carya::c {

/// An operator, as what it was made from.
template <Scalar T>
struct Source {
  Device device;
  std::variant<CsrMatrix<T>, Preconditioner<T>, Operator<T>> made;
  std::shared_ptr<void> factors{};  ///< Those that it applies.

  [[nodiscard]] Operator<T> linear_map() const {
    return std::visit([](const auto& kind) { return Operator<T>(kind); }, made);
  }

  /// They are handles, so a copy is the same object.
  template <template <class> class Kind>
  [[nodiscard]] Kind<T> as(const char* name) const {
    if (!std::holds_alternative<Kind<T>>(made)) fail("this call takes ", name);
    return std::get<Kind<T>>(made);
  }

  [[nodiscard]] CsrMatrix<T> sparse() const {
    return as<CsrMatrix>("an operator from carya_sparse_operator");
  }
};

template <Scalar T>
struct Iterating {
  Source<T> a;
  std::optional<Source<T>> m;
  IterativeSolver<T> solver;
};

}  // namespace carya::c
// NOLINTEND(misc-use-internal-linkage)

// NOLINTBEGIN(readability-identifier-naming): the C interface names them.
struct carya_operator {
  carya::c::AnyOf<carya::c::Source> value;
};

struct carya_iteration {
  carya::c::AnyOf<carya::c::Iterating> value;
};
// NOLINTEND(readability-identifier-naming)

namespace carya::c {
namespace {

template <Scalar T>
Source<T> function_operator(const Device& device, Index size, carya_multiply multiply,
                            void* context) {
  if (multiply == nullptr) fail("the function is null");
  return {device, Operator<T>(device, size, [=](const View<const T>& x, const View<T>& y) {
            if (const int result = multiply(context, x.data(), y.data()); result != 0)
              fail<Error>("the operator's function returned ", result);
          })};
}

template <Scalar T>
Source<T> inverse_operator(const carya_factorization& handle) {
  return std::visit(
      [&](const auto& factored) {
        return Source<T>{handle.device, bindings::inverse_of<T>(factored.alone()), factored.single};
      },
      handle.value);
}

template <Scalar T>
Iterating<T> make_iteration(const Source<T>& a, const carya_operator* m,
                            const carya_options& options) {
  if (m == nullptr) return {a, {}, {method_of(options), a.linear_map(), {}, restart_of(options)}};
  const Source<T>& inverse = typed<T>(m, "the preconditioner");
  return {
      a, inverse, {method_of(options), a.linear_map(), inverse.linear_map(), restart_of(options)}};
}

template <Scalar T>
void set_values(const Source<T>& a, Index count, const T* values) {
  a.sparse().set_values(OnDevice(a.device, values, count).view());
  a.device.synchronize();
}

template <Scalar T>
void multiply(const CsrMatrix<T>& a, Transpose transpose, Index vectors, T alpha, const T* x,
              Index ldx, T beta, T* y, Index ldy) {
  const bool is_plain = transpose == Transpose::no;
  const OnDevice input(a.device(), x, is_plain ? a.columns() : a.rows(), vectors, ldx);
  const OnDevice output(a.device(), y, is_plain ? a.rows() : a.columns(), vectors, ldy,
                        beta != T{});
  spmv<T>(alpha, a, input.view(), beta, output.view(), transpose);
  output.write_back();
}

template <Scalar T>
void iterate(Iterating<T>& run, Index size, const T* b, T* x, const carya_options& options,
             carya_report* report) {
  const OnDevice rhs(run.a.device, b, size);
  const OnDevice result(run.a.device, x, size, options.has_guess != 0);
  write_report(report, [&] {
    Report reached;
    reached.device = run.a.device.info().id;
    reached.convergence =
        bindings::iterate(run.solver, rhs.view(), result, iteration_options(options));
    return reached;
  });
}

}  // namespace
}  // namespace carya::c

using namespace carya;
using namespace carya::c;

carya_status carya_sparse_operator(const carya_device* device, const carya_matrix* a,
                                   carya_operator** made) {
  return create(made, [&] {
    return std::visit(
        [&]<Scalar T>(const SparseMatrix<T>& matrix) -> AnyOf<Source> {
          return Source<T>{device_of(device), CsrMatrix<T>(device_of(device), matrix)};
        },
        required(a, "the matrix").value);
  });
}

carya_status carya_preconditioner(carya_preconditioning kind, const carya_operator* a,
                                  carya_operator** made) {
  return create(made, [&] {
    return std::visit(
        [&]<Scalar T>(const Source<T>& source) -> AnyOf<Source> {
          return Source<T>{source.device,
                           Preconditioner<T>(preconditioning_of(kind), source.sparse())};
        },
        required(a, "the operator").value);
  });
}

carya_status carya_refresh(carya_operator* preconditioner) {
  return guarded([&] {
    std::visit(
        [](const auto& source) {
          source.template as<Preconditioner>("an operator from carya_preconditioner").refresh();
        },
        required(preconditioner, "the preconditioner").value);
  });
}

void carya_free_operator(carya_operator* a) { delete a; }

carya_status carya_create_iteration(const carya_operator* a, const carya_operator* preconditioner,
                                    const carya_options* options, carya_iteration** iteration) {
  return create(iteration, [&] {
    return std::visit(
        [&](const auto& source) -> AnyOf<Iterating> {
          return make_iteration(source, preconditioner, or_defaults(options));
        },
        required(a, "the operator").value);
  });
}

void carya_free_iteration(carya_iteration* iteration) { delete iteration; }

#define CARYA_DEFINE(t, T, Real)                                                                  \
  carya_status carya_##t##dense_operator(const carya_device* device, char uplo, int64_t n,        \
                                         const T* a, int64_t lda, carya_operator** made) {        \
    return create(made, [&] {                                                                     \
      const Triangle<const T> stored{matrix_view(device_of(device), a, n, n, lda),                \
                                     is_lower(uplo)};                                             \
      return Source<T>{device_of(device), Operator<T>(stored)};                                   \
    });                                                                                           \
  }                                                                                               \
  carya_status carya_##t##function_operator(const carya_device* device, int64_t n,                \
                                            carya_multiply function, void* context,               \
                                            carya_operator** made) {                              \
    return create(made,                                                                           \
                  [&] { return function_operator<T>(device_of(device), n, function, context); }); \
  }                                                                                               \
  carya_status carya_##t##inverse_operator(carya_factorization* factorization,                    \
                                           carya_operator** made) {                               \
    return create(                                                                                \
        made, [&] { return inverse_operator<T>(required(factorization, "the factorization")); }); \
  }                                                                                               \
  carya_status carya_##t##set_values(carya_operator* a, int64_t count, const T* values) {         \
    return guarded([&] { set_values(typed<T>(a, "the operator"), count, values); });              \
  }                                                                                               \
  carya_status carya_##t##spmv(const carya_operator* a, char trans, int64_t vectors, T alpha,     \
                               const T* x, int64_t ldx, T beta, T* y, int64_t ldy) {              \
    return guarded([&] {                                                                          \
      multiply(typed<T>(a, "the operator").sparse(), transpose_of(trans), vectors, alpha, x, ldx, \
               beta, y, ldy);                                                                     \
    });                                                                                           \
  }                                                                                               \
  carya_status carya_##t##iterate(carya_iteration* iteration, int64_t n, const T* b, T* x,        \
                                  const carya_options* options, carya_report* report) {           \
    return guarded([&] {                                                                          \
      iterate(typed<T>(iteration, "the iteration"), n, b, x, or_defaults(options), report);       \
    });                                                                                           \
  }
CARYA_SOLVER_TYPES(CARYA_DEFINE)
