// Puts the same questions to cuSOLVER's sparse calls and to Carya's, and prints both answers.
#define DISABLE_CUSOLVER_DEPRECATED
#include <carya.h>
#include <cusolverSp.h>

#include <carya/carya.hpp>
#include <iostream>
#include <print>

#include "problems.hpp"
#include "status.hpp"
#include "timing.hpp"
#include "workloads.hpp"

namespace carya::bench {
namespace {

using Integers = std::vector<int>;
using Reals = std::vector<double>;

struct Csr {
  explicit Csr(const SparseMatrix<double>& a, int first = 0)
      : n(static_cast<int>(a.rows())),
        entries(static_cast<int>(a.pattern().entries())),
        base(first),
        start(a.pattern().row_start().begin(), a.pattern().row_start().end()),
        column(a.pattern().column().begin(), a.pattern().column().end()),
        values(a.csr_values()) {
    for (int& index : start) index += base;
    for (int& index : column) index += base;
  }

  int n, entries, base;
  Integers start, column;
  Reals values;
};

struct Answer {
  int singularity = 0;
  Reals x;
  double ms = 0;
};

class Comparison {
 public:
  Comparison() {
    check(carya_open("cuda", &device_));
    check(cusolverSpCreate(&handle_));
    check(cusparseCreateMatDescr(&description_));
  }

  /// cuSOLVER has LU on the host alone.
  Answer solve(bool is_carya, Method method, const Csr& a, double tolerance, int reorder) {
    describe(a);
    const Vector<int> start(queue_, a.start);
    const Vector<int> column(queue_, a.column);
    const Vector<double> values(queue_, a.values);
    const Reals ones(a.n, 1);
    const Vector<double> b(queue_, ones);
    const Vector<double> x(queue_, a.n);
    Answer answer{.x = Reals(a.n)};
    const bool is_on_host = !is_carya && method == Method::lu;
    answer.ms =
        1e3 * measure::seconds([&] {
          if (is_carya) {
            const auto routine = method == Method::lu
                                     ? carya_dcsrlsvlu
                                     : (method == Method::qr ? carya_dcsrlsvqr : carya_dcsrlsvchol);
            check(routine(device_, a.n, a.entries, a.base, values.data(), start.data(),
                          column.data(), b.data(), tolerance, reorder, x.data(),
                          &answer.singularity));
          } else if (is_on_host) {
            check(cusolverSpDcsrlsvluHost(handle_, a.n, a.entries, description_, a.values.data(),
                                          a.start.data(), a.column.data(), ones.data(), tolerance,
                                          reorder, answer.x.data(), &answer.singularity));
          } else {
            const auto routine = method == Method::qr ? cusolverSpDcsrlsvqr : cusolverSpDcsrlsvchol;
            check(routine(handle_, a.n, a.entries, description_, values.data(), start.data(),
                          column.data(), b.data(), tolerance, reorder, x.data(),
                          &answer.singularity));
            check(cudaDeviceSynchronize());
          }
        });
    if (!is_on_host) answer.x = x.download();
    return answer;
  }

  /// Prints the symmetry by both, the fill by each one's orderings, and whether they permute alike.
  void helpers(const SparseMatrix<double>& matrix, int base) {
    const Csr a(matrix, base);
    describe(a);
    int own = 0;
    int peers = 0;
    check(carya_csrissym(device_, a.n, a.entries, base, a.start.data(), a.column.data(), &own));
    check(cusolverSpXcsrissymHost(handle_, a.n, a.entries, description_, a.start.data(),
                                  a.start.data() + 1, a.column.data(), &peers));
    std::print("| {} | {} / {} |", base, own, peers);
    Integers p(a.n);
    for (int reorder = 1; reorder <= 3; ++reorder) {
      check(carya_csrorder(device_, a.n, a.entries, base, a.start.data(), a.column.data(), reorder,
                           p.data()));
      std::print(" {} /", fill(matrix, p));
      const auto routine = reorder == 1 ? cusolverSpXcsrsymrcmHost : cusolverSpXcsrsymamdHost;
      check(reorder == 3
                ? cusolverSpXcsrmetisndHost(handle_, a.n, a.entries, description_, a.start.data(),
                                            a.column.data(), nullptr, p.data())
                : routine(handle_, a.n, a.entries, description_, a.start.data(), a.column.data(),
                          p.data()));
      std::print(" {}, from {} |", fill(matrix, p), std::ranges::min(p));
    }
    std::println(" {} |", permute_alike(a, p) ? "the same" : "DIFFERENT");
  }

 private:
  void describe(const Csr& a) {
    check(cusparseSetMatIndexBase(description_, static_cast<cusparseIndexBase_t>(a.base)));
  }

  static Index fill(const SparseMatrix<double>& a, const Integers& p) {
    AnalysisOptions options{.permutation = {p.begin(), p.end()}};
    for (Index& row : options.permutation)
      row += a.pattern().storage().base - static_cast<int>(std::ranges::count(p, 0) == 0);
    return Analysis(Method::cholesky, a.pattern(), options).factor_entries();
  }

  bool permute_alike(const Csr& a, Integers p) {
    Csr own = a;
    Csr peers = a;
    Integers map(a.entries);
    std::ranges::iota(map, 0);
    std::size_t bytes = 0;
    check(cusolverSpXcsrperm_bufferSizeHost(handle_, a.n, a.n, a.entries, description_,
                                            a.start.data(), a.column.data(), p.data(), p.data(),
                                            &bytes));
    check(cusolverSpXcsrpermHost(handle_, a.n, a.n, a.entries, description_, peers.start.data(),
                                 peers.column.data(), p.data(), p.data(), map.data(),
                                 std::vector<char>(bytes).data()));
    for (int e = 0; e < a.entries; ++e) peers.values[e] = a.values[map[e]];
    const int shift = a.base - std::ranges::min(p);
    for (int& row : p) row += shift;
    check(carya_dcsrperm(device_, a.n, a.n, a.entries, a.base, own.values.data(), own.start.data(),
                         own.column.data(), p.data(), p.data(), nullptr));
    return own.start == peers.start && own.column == peers.column && own.values == peers.values;
  }

  Device queue_ = Device::open("cuda");
  carya_device* device_ = nullptr;
  cusolverSpHandle_t handle_ = nullptr;
  cusparseMatDescr_t description_ = nullptr;
};

/// A 6 x 5 grid's Laplacian, with each entry changed by change(i, j, value).
template <class Change>
SparseMatrix<double> changed_grid(const Change& change) {
  const Csr a(conformance::laplacian<double>(conformance::grid(6, 5), 4));
  Reals values = a.values;
  for (int i = 0; i < a.n; ++i) {
    for (int e = a.start[i]; e < a.start[i + 1]; ++e) values[e] = change(i, a.column[e], values[e]);
  }
  return {SparsePattern::csr(a.n, a.n, a.start, a.column), values};
}

double difference(const Reals& x, const Reals& y) {
  double apart = 0;
  double size = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    apart += std::abs(x[i] - y[i]);
    size += std::abs(y[i]);
  }
  return apart / size;
}

constexpr std::array methods{Method::cholesky, Method::lu, Method::qr};

void compare_verdicts(Comparison& both) {
  const auto with_diagonal = [](double value) {
    return changed_grid(
        [=](int i, int j, double old) { return i != 17 && j != 17 ? old : (i == j ? value : 0); });
  };
  const std::vector<std::tuple<const char*, SparseMatrix<double>, double>> cases{
      {"regular", with_diagonal(1), 1e-12},
      {"a_17,17 = 0", with_diagonal(0), 1e-12},
      {"a_17,17 = 0, tol 0", with_diagonal(0), 0},
      {"a_17,17 = -1", with_diagonal(-1), 1e-12},
      {"a_17,17 = 1e-10, tol 1e-8", with_diagonal(1e-10), 1e-8},
      {"a_17,17 = 1e-10, tol 1e-4", with_diagonal(1e-10), 1e-4},
      {"a_17,17 = 1/4, tol 1/4", with_diagonal(0.25), 0.25},
      {"a_17,17 = 1/4, tol 1/2", with_diagonal(0.25), 0.5},
      {"times 1e-30", changed_grid([](int, int, double old) { return old * 1e-30; }), 1e-12},
      {"tol 1.86", changed_grid([](int, int, double old) { return old; }), 1.86},
      {"tol 3.47", changed_grid([](int, int, double old) { return old; }), 3.47},
      {"indefinite", changed_grid([](int i, int j, double old) { return i == j ? 3.1 : old; }),
       1e-12},
      {"other upper triangle",
       changed_grid([](int i, int j, double old) { return j > i ? 0.3 : old; }), 1e-12}};
  std::println(
      "| matrix | method | singularity, Carya / cuSOLVER, for reorder 0 to 3 | x apart "
      "|\n|---|---|---|---|");
  for (const auto& [name, matrix, tolerance] : cases) {
    for (const Method method : methods) {
      std::print("| {} | {} |", name, to_string(method));
      double apart = 0;
      for (int reorder = 0; reorder < 4; ++reorder) {
        const Csr a(matrix, reorder % 2);
        const Answer own = both.solve(true, method, a, tolerance, reorder);
        const Answer peers = both.solve(false, method, a, tolerance, reorder);
        std::print(" {}/{}", own.singularity, peers.singularity);
        if (reorder == 0) apart = difference(own.x, peers.x);
      }
      std::println(" | {:.0e} |", apart);
    }
  }
}

void compare_times(Comparison& both, const char* workload) {
  const Csr a(make_matrix(workload));
  for (const Method method : methods) {
    both.solve(true, method, a, 1e-12, 3);
    const Answer own = both.solve(true, method, a, 1e-12, 3);
    const Answer peers = both.solve(false, method, a, 1e-12, 3);
    std::println("| {} | {} | {:.3g} / {:.3g} | {:.0e} |", workload, to_string(method), own.ms,
                 peers.ms, difference(own.x, peers.x));
  }
}

}  // namespace
}  // namespace carya::bench

int main() try {
  using namespace carya::bench;
  Comparison both;
  compare_verdicts(both);
  std::println("\n| workload | method | ms, Carya / cuSOLVER | x apart |\n|---|---|---|---|");
  for (const char* workload : {"lap2d:10", "lap3d:20", "mesh:200"}) compare_times(both, workload);
  std::println(
      "\n| base | symmetric | fill by RCM | by AMD | by dissection | permuted "
      "|\n|---|---|---|---|---|---|");
  for (const int base : {0, 1}) both.helpers(make_matrix("mesh:100"), base);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
