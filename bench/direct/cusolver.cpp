// cuSOLVER's csrlsvchol and csrlsvqr, with each of their orderings. They do all phases in one call.
#define DISABLE_CUSOLVER_DEPRECATED
#include <cusolverSp.h>

#include <array>

#include "device_problem.hpp"
#include "status.hpp"

namespace carya::bench {
namespace {

class Cusolver final : public DeviceContender {
 public:
  /// It wants both triangles.
  Cusolver(const Device& device, const Problem& problem, const SparseMatrix<double>& whole,
           int ordering)
      : DeviceContender(device, problem),
        ordering_(ordering),
        start_(upload(device, bytes_of(whole.pattern().row_start()))),
        index_(upload(device, bytes_of(whole.pattern().column()))) {
    values_ = upload(device, bytes_of(whole.csr_values()));
    check(cusolverSpCreate(&handle_));
    check(cusparseCreateMatDescr(&description_));
  }

  ~Cusolver() override {
    cusparseDestroyMatDescr(description_);
    cusolverSpDestroy(handle_);
  }

  [[nodiscard]] std::string name() const override { return "cuSOLVER"; }
  [[nodiscard]] bool is_one_call() const override { return true; }
  std::string remark() override { return std::array{"", "rcm", "amd", "nd"}.at(ordering_); }
  void analyse() override {}
  void factor() override {}
  Index factor_entries() override { return 0; }

  void solve() override {
    const auto routine =
        problem_.method == Method::qr ? cusolverSpDcsrlsvqr : cusolverSpDcsrlsvchol;
    int singular_row = 0;
    check(routine(handle_, problem_.n, static_cast<int>(index_.size()), description_,
                  as<double>(values_), as<int>(start_), as<int>(index_), as<double>(b_), 0,
                  ordering_, as<double>(x_), &singular_row));
    check(cudaDeviceSynchronize());
  }

 private:
  int ordering_;
  Words start_;
  Words index_;
  cusolverSpHandle_t handle_ = nullptr;
  cusparseMatDescr_t description_ = nullptr;
};

}  // namespace

std::unique_ptr<Contender> make_contender(const Device& device, const Problem& problem,
                                          int variant) {
  if (variant > 2 || !problem.is_double() || problem.rhs > 1 || problem.rows != problem.n ||
      (problem.method != Method::cholesky && problem.method != Method::qr))
    return nullptr;
  return std::make_unique<Cusolver>(
      device, problem, SparseMatrix(pattern_of(problem), items_of<double>(problem.values)),
      variant + 1);
}

}  // namespace carya::bench
