// cuSOLVER's csrlsvchol with METIS. It does all phases in one call.
#define DISABLE_CUSOLVER_DEPRECATED
#include <cusolverSp.h>

#include <carya/sparse.hpp>

#include "device_problem.hpp"
#include "status.hpp"

namespace carya::bench {
namespace {

class Cusolver final : public DeviceContender {
 public:
  /// It wants both triangles.
  Cusolver(const Device& device, const Problem& problem, const SparseMatrix<double>& whole)
      : DeviceContender(device, problem),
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
  void analyse() override {}
  void factor() override {}
  Index factor_entries() override { return 0; }

  void solve() override {
    constexpr int metis = 3;
    int singular_row = 0;
    check(cusolverSpDcsrlsvchol(handle_, problem_.n, static_cast<int>(values_.size()), description_,
                                values_.data(), reinterpret_cast<int*>(start_.data()),
                                reinterpret_cast<int*>(index_.data()), b_.data(), 0, metis,
                                x_.data(), &singular_row));
    check(cudaDeviceSynchronize());
  }

 private:
  Vector<float> start_;
  Vector<float> index_;
  cusolverSpHandle_t handle_ = nullptr;
  cusparseMatDescr_t description_ = nullptr;
};

}  // namespace

std::unique_ptr<Contender> make_contender(const Device& device, const Problem& problem) {
  const auto pattern =
      SparsePattern::csr(problem.n, problem.n, problem.start, problem.index, {Symmetry::symmetric});
  return std::make_unique<Cusolver>(device, problem, SparseMatrix(pattern, problem.values));
}

}  // namespace carya::bench
