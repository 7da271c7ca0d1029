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
        start_(upload_indices(device, whole.pattern().row_start())),
        index_(upload_indices(device, whole.pattern().column())) {
    values_ = Vector<double>(device, whole.csr_values());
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
    check(routine(handle_, problem_.n, static_cast<int>(values_.size()), description_,
                  values_.data(), reinterpret_cast<int*>(start_.data()),
                  reinterpret_cast<int*>(index_.data()), b_.data(), 0, ordering_, x_.data(),
                  &singular_row));
    check(cudaDeviceSynchronize());
  }

 private:
  int ordering_;
  Vector<float> start_;
  Vector<float> index_;
  cusolverSpHandle_t handle_ = nullptr;
  cusparseMatDescr_t description_ = nullptr;
};

}  // namespace

std::unique_ptr<Contender> make_contender(const Device& device, const Problem& problem,
                                          int variant) {
  if (variant > 2 || (problem.method != Method::cholesky && problem.method != Method::qr))
    return nullptr;
  return std::make_unique<Cusolver>(device, problem,
                                    SparseMatrix(pattern_of(problem), problem.values), variant + 1);
}

}  // namespace carya::bench
