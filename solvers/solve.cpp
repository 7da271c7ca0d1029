// Chooses a method by the values, and times the phases.
#include <atomic>
#include <carya/solve.hpp>

#include "device_choice.hpp"
#include "direct/refusals.hpp"
#include "direct/shape.hpp"
#include "instantiate.hpp"
#include "message.hpp"
#include "parallel.hpp"
#include "pattern.hpp"
#include "phase.hpp"
#include "queue.hpp"

namespace carya {
namespace {

using detail::run_phase;

template <Scalar T>
void check_rhs(Index rows, const HostMatrix<T>& b) {
  detail::check_host_matrix(b.rows, b.columns, std::ssize(b.values));
  if (b.rows == rows) return;
  detail::fail("the matrix has ", rows, " rows, but the right-hand side is ", b.rows, " x ",
               b.columns);
}

/// What the values are, by a stricter test than the factorizations'.
struct Structure {
  bool is_hermitian = false;
  bool is_symmetric = false;
  bool has_positive_diagonal = false;
};

template <Scalar T>
Structure structure_of(const SparseMatrix<T>& a) {
  if (a.rows() != a.columns()) return {};
  const detail::Pattern& pattern = a.pattern().data();
  if (RealScalar<T> && pattern.mirrors_real_values()) {
    return {true, true, detail::for_all(pattern.rows, [&](detail::Int i) {
              const detail::Int e = pattern.find(i, i);
              return e >= 0 && std::real(detail::entry_value(pattern, a.values(), e)) > 0;
            })};
  }
  const auto values = detail::tabulate(pattern.row_start.back(), [&](detail::Int e) {
    return detail::entry_value(pattern, a.values(), e);
  });
  const auto at = [&](detail::Int i, detail::Int j) {
    const detail::Int e = pattern.find(i, j);
    return e < 0 ? T{} : values[e];
  };
  std::vector<double> allowed(pattern.rows);
  detail::for_each_index(pattern.rows, [&](detail::Int i) {
    for (detail::Int e = pattern.row_start[i]; e < pattern.row_start[i + 1]; ++e) {
      allowed[i] += detail::asymmetry_tolerance<T> / 2 * std::abs(values[e]);
    }
  });
  std::atomic<bool> is_hermitian = true;
  std::atomic<bool> is_symmetric = true;
  std::atomic<bool> has_positive_diagonal = true;
  const auto require = [](std::atomic<bool>& property, bool holds) {
    if (!holds && property) property = false;
  };
  detail::for_each_index(pattern.rows, [&](detail::Int i) {
    if (!is_hermitian && !is_symmetric) return;
    require(has_positive_diagonal, std::real(at(i, i)) > 0);
    for (detail::Int e = pattern.row_start[i]; e < pattern.row_start[i + 1]; ++e) {
      const detail::Int j = pattern.column[e];
      const T opposite = at(j, i);
      const auto is_close = [&](T other) {
        return values[e] == other ||
               std::abs(values[e] - other) <= std::min(allowed[i], allowed[j]);
      };
      require(is_hermitian, is_close(conjugate(opposite)));
      require(is_symmetric, is_close(opposite));
    }
  });
  return {is_hermitian, is_symmetric, has_positive_diagonal};
}

template <Scalar T>
Method first_choice(const SparseMatrix<T>& a, const Structure& structure) {
  if (a.rows() != a.columns()) return Method::qr;
  if (structure.is_hermitian && structure.has_positive_diagonal) return Method::cholesky;
  return structure.is_hermitian || structure.is_symmetric ? Method::ldlt : Method::lu;
}

/// Calls work(b, x) with the two in that device's memory.
template <Scalar T>
using Sides = std::function<void(
    const Device&, const std::function<void(const View<const T>&, const View<T>&)>& work)>;

template <Scalar T>
class OneCall {
 public:
  /// Without a device, it opens the one that the options name, or else the quickest.
  OneCall(const SparseMatrix<T>& a, Index right_hand_sides, const Sides<T>& sides,
          const SolveOptions& options, std::optional<Device> device)
      : a_(a),
        right_hand_sides_(right_hand_sides),
        sides_(sides),
        options_(options),
        device_(std::move(device)) {}

  Report run() {
    if (options_.iteration.has_guess && is_iterative(options_.method))
      detail::fail("carya::solve takes no guess; use an IterativeSolver");
    const detail::ThreadLimit limit(options_.threads);
    if (!detail::is_automatic(options_.device)) device([&] { return options_.device; });
    const Structure structure =
        run_phase(options_, "analyze", report_.ms.analyze, [&] { return structure_of(a_); });
    report_.symmetry = structure.is_hermitian && ComplexScalar<T>
                           ? Symmetry::hermitian
                           : (structure.is_symmetric ? Symmetry::symmetric : Symmetry::general);
    if (is_iterative(options_.method)) {
      sides_(device_for(a_.pattern()), [&](const Input<T>& b, const Output<T>& x) {
        detail::iterate(a_, b, x, options_, report_);
      });
    } else if (!try_directly(options_.method == Method::automatic ? first_choice(a_, structure)
                                                                  : options_.method)) {
      try_directly(Method::ldlt);
    }
    return std::move(report_);
  }

 private:
  template <class Id>
  const Device& device(const Id& id) {
    if (!device_) {
      device_ = run_phase(options_, "start", report_.ms.start, [&] { return Device::open(id()); });
      if (options_.threads != 0) device_->set_threads(options_.threads);
    }
    report_.device = device_->info().id;
    return *device_;
  }

  template <class Problem>
  const Device& device_for(const Problem& problem) {
    return device([&] {
      return detail::quickest_device(
          problem, {sizeof(Real<T>) == sizeof(float), ComplexScalar<T>, right_hand_sides_});
    });
  }

  /// False if Cholesky was only a guess, and the matrix is not positive definite.
  bool try_directly(Method method) {
    const Analysis analysis = run_phase(options_, "analyze", report_.ms.analyze, [&] {
      return Analysis(method, a_,
                      {.ordering = options_.ordering,
                       .factorizations = 1,
                       .for_accelerator = device_ && !device_->info().is_host});
    });
    const Device& chosen = device_for(analysis);
    Factorization<T> factors = run_phase(options_, "factor", report_.ms.factor, [&] {
      Factorization<T> made(chosen, analysis, options_.factor);
      try {
        made.refactor(a_);
      } catch (const NotPositiveDefinite&) {
        if (options_.method != Method::automatic) throw;
      }
      return made;
    });
    if (factors.status().outcome != Outcome::factored) return false;
    report_.accuracy = run_phase(options_, "solve", report_.ms.solve, [&] {
      Accuracy accuracy;
      sides_(chosen,
             [&](const Input<T>& b, const Output<T>& x) { accuracy = factors.solve(b, x); });
      return accuracy;
    });
    if (options_.estimate_condition) report_.condition = factors.condition();
    report_.status = factors.status();
    report_.describe(factors.analysis());
    return true;
  }

  const SparseMatrix<T>& a_;
  Index right_hand_sides_;
  const Sides<T>& sides_;
  const SolveOptions& options_;
  std::optional<Device> device_;
  Report report_;
};

}  // namespace

template <Scalar T>
Solution<HostMatrix<T>> solve(const SparseMatrix<T>& a, const HostMatrix<T>& b,
                              const SolveOptions& options) {
  check_rhs(a.rows(), b);
  HostMatrix<T> x{a.columns(), b.columns, std::vector<T>(a.columns() * b.columns)};
  const Sides<T> sides = [&](const Device& device, const auto& work) {
    if (device.info().is_host) {
      work(matrix_view(device, b.values.data(), b.rows, b.columns, b.rows),
           matrix_view(device, x.values.data(), x.rows, x.columns, x.rows));
      device.synchronize();
      return;
    }
    const Matrix<T> result(device, x.rows, x.columns);
    work(Matrix<T>(device, b), result);
    result.download(x.values);
  };
  Report report = OneCall<T>(a, b.columns, sides, options, {}).run();
  return {std::move(x), std::move(report)};
}

template <Scalar T>
Report solve(const SparseMatrix<T>& a, const Input<T>& b, const Output<T>& x,
             const SolveOptions& options) {
  detail::require_device(b.device(), x.device(), "x");
  detail::check_system(a.rows(), a.columns(), b, x);
  const Sides<T> sides = [&](const Device& device, const auto& work) {
    work(b, x);
    device.synchronize();
  };
  return OneCall<T>(a, b.columns(), sides, options, b.device()).run();
}

template <RealScalar R>
Solution<HostMatrix<std::complex<R>>> solve(const SparseMatrix<R>& a,
                                            const HostMatrix<std::complex<R>>& b,
                                            const SolveOptions& options) {
  check_rhs(a.rows(), b);
  for (Index c = 0; c < b.columns; ++c)
    detail::require_finite_rhs(std::span(b.values).subspan(c * b.rows, b.rows), c,
                               a.pattern().storage().base);
  HostMatrix<R> parts{b.rows, 2 * b.columns, {}};
  for (const std::complex<R>& value : b.values) parts.values.push_back(value.real());
  for (const std::complex<R>& value : b.values) parts.values.push_back(value.imag());
  const auto [x, report] = solve(a, parts, options);
  const std::size_t half = x.values.size() / 2;
  std::vector<std::complex<R>> values(half);
  for (std::size_t e = 0; e < half; ++e) values[e] = {x.values[e], x.values[half + e]};
  return {{x.rows, b.columns, std::move(values)}, report};
}

#define CARYA_INSTANTIATE(T)                                                           \
  template Solution<HostMatrix<T>> solve(const SparseMatrix<T>&, const HostMatrix<T>&, \
                                         const SolveOptions&);                         \
  template Report solve(const SparseMatrix<T>&, const Input<T>&, const Output<T>&,     \
                        const SolveOptions&);
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

template Solution<HostMatrix<std::complex<float>>> solve(const SparseMatrix<float>&,
                                                         const HostMatrix<std::complex<float>>&,
                                                         const SolveOptions&);
template Solution<HostMatrix<std::complex<double>>> solve(const SparseMatrix<double>&,
                                                          const HostMatrix<std::complex<double>>&,
                                                          const SolveOptions&);

}  // namespace carya
