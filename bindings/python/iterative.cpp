// The iterative solvers. They keep no Python function between solves, so they are in no cycle that
// the garbage collector could not see.
#include "native.hpp"

namespace carya::python {
namespace {

using namespace nb::literals;

/// The functions of the solve that is under way.
struct Functions {
  nb::handle multiply;
  nb::handle precondition;
};

/// Calls function(x, y) with NumPy's views of the two.
template <Scalar T>
Operator<T> calling(const Device& device, Index size, const nb::handle& function) {
  return Operator<T>::on_host(device, size, [&function](std::span<const T> x, std::span<T> y) {
    const nb::gil_scoped_acquire held;
    function(nb::ndarray<nb::numpy, const T>(x.data(), {x.size()}).cast(nb::rv_policy::copy),
             nb::ndarray<nb::numpy, T>(y.data(), {y.size()}).cast(nb::rv_policy::reference));
  });
}

/// Without a sparse matrix it calls `multiply`, and with the preconditioner "function"
/// `precondition`.
template <Scalar T>
IterativeSolver<T> make_solver(const Device& device, Method method, const SparseMatrix<T>& a,
                               bool is_function, std::string_view kind, AnyFactorization* factors,
                               int restart, const Functions& functions) {
  std::optional<CsrMatrix<T>> matrix;
  if (!is_function) matrix.emplace(device, a);
  std::optional<Operator<T>> inverse;
  if (factors != nullptr) {
    inverse = std::visit([](auto& own) { return bindings::inverse_of<T>(own); }, factors->value);
  } else if (kind == "function") {
    inverse = calling<T>(device, a.rows(), functions.precondition);
  } else if (const Preconditioning named = preconditioning_named(kind);
             named != Preconditioning::none) {
    if (!matrix) throw InvalidArgument("that preconditioner needs a sparse matrix, not a function");
    inverse = Preconditioner<T>(named, *matrix);
  }
  return {method, matrix ? Operator<T>(*matrix) : calling<T>(device, a.rows(), functions.multiply),
          inverse, restart};
}

class Iteration {
 public:
  /// For a function, `a` gives only the size and the type.
  Iteration(const Device& device, std::string_view method, const AnyMatrix& a, bool is_function,
            std::string_view preconditioner, AnyFactorization* factors, int restart)
      : device_(device), method_(method_named(method)) {
    interruptibly([&] {
      std::visit(
          [&](const auto& matrix) {
            solver_.emplace(make_solver(device, method_, matrix, is_function, preconditioner,
                                        factors, restart, functions_));
          },
          a.value);
    });
  }
  Iteration(const Iteration&) = delete;
  Iteration& operator=(const Iteration&) = delete;
  ~Iteration() = default;

  Report solve(const Readable& b, const Writable& x, bool has_guess,
               std::optional<double> tolerance, Index max_iterations, nb::handle multiply,
               nb::handle precondition, nb::handle callback) {
    functions_ = {multiply, precondition};
    IterationOptions options{tolerance, max_iterations, has_guess};
    if (!callback.is_none()) {
      options.on_iteration = [callback](Index iteration, double residual) {
        const nb::gil_scoped_acquire held;
        return !nb::bool_(callback(iteration, residual));
      };
    }
    Report report;
    report.device = device_.info().id;
    report.method = method_;
    report.ordering = Ordering::none;
    interruptibly([&] {
      // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the constructor has set it.
      report.convergence =
          std::visit([&](auto& solver) { return run(solver, b, x, options); }, *solver_);
    });
    return report;
  }

 private:
  template <Scalar T>
  Convergence run(IterativeSolver<T>& solver, const Readable& b, const Writable& x,
                  const IterationOptions& options) const {
    const OnDevice rhs(view_of<const T>(device_, b));
    const OnDevice result(view_of<T>(device_, x), options.has_guess);
    return bindings::iterate(solver, rhs.view(), result, options);
  }

  Device device_;
  Method method_;
  Functions functions_;
  std::optional<AnyOf<IterativeSolver>> solver_;
};

}  // namespace

void add_iterative(nb::module_& module) {
  nb::class_<Iteration>(module, "Iteration")
      .def(nb::init<const Device&, std::string_view, const AnyMatrix&, bool, std::string_view,
                    AnyFactorization*, int>(),
           "device"_a, "method"_a, "a"_a, "is_function"_a, "preconditioner"_a, "factors"_a.none(),
           "restart"_a)
      .def("solve", &Iteration::solve, "b"_a, "x"_a, "has_guess"_a, "tolerance"_a.none(),
           "max_iterations"_a, "multiply"_a.none(), "precondition"_a.none(), "callback"_a.none());
}

}  // namespace carya::python
