// cuDSS with its OpenMP threading layer.
#include <cudss.h>

#include "device_problem.hpp"
#include "status.hpp"

namespace carya::bench {
namespace {

class Cudss final : public DeviceContender {
 public:
  Cudss(const Device& device, const Problem& problem)
      : DeviceContender(device, problem),
        start_(upload_indices(device, problem.start)),
        index_(upload_indices(device, problem.index)) {
    const int n = problem.n;
    const cudssMatrixType_t type =
        problem.method == Method::cholesky
            ? CUDSS_MTYPE_SPD
            : (problem.is_upper ? CUDSS_MTYPE_SYMMETRIC : CUDSS_MTYPE_GENERAL);
    check(cudssCreate(&handle_));
    check(cudssSetThreadingLayer(handle_, "libcudss_mtlayer_gomp.so.1"));
    check(cudssConfigCreate(&config_));
    check(cudssDataCreate(handle_, &data_));
    check(cudssMatrixCreateCsr(&a_, n, n, values_.size(), start_.data(), nullptr, index_.data(),
                               values_.data(), CUDA_R_32I, CUDA_R_32I, CUDA_R_64F, type,
                               problem.is_upper ? CUDSS_MVIEW_UPPER : CUDSS_MVIEW_FULL,
                               CUDSS_BASE_ZERO));
    check(cudssMatrixCreateDn(&rhs_, n, 1, n, b_.data(), CUDA_R_64F, CUDSS_LAYOUT_COL_MAJOR));
    check(cudssMatrixCreateDn(&solution_, n, 1, n, x_.data(), CUDA_R_64F, CUDSS_LAYOUT_COL_MAJOR));
  }

  ~Cudss() override {
    for (cudssMatrix_t matrix : {a_, rhs_, solution_}) cudssMatrixDestroy(matrix);
    cudssDataDestroy(handle_, data_);
    cudssConfigDestroy(config_);
    cudssDestroy(handle_);
  }

  [[nodiscard]] std::string name() const override { return "cuDSS"; }
  void analyse() override { execute(CUDSS_PHASE_ANALYSIS); }
  void factor() override {
    execute(std::exchange(is_factored_, true) ? CUDSS_PHASE_REFACTORIZATION
                                              : CUDSS_PHASE_FACTORIZATION);
  }
  void solve() override { execute(CUDSS_PHASE_SOLVE); }

  Index factor_entries() override {
    Index entries = 0;
    std::size_t written = 0;
    check(cudssDataGet(handle_, data_, CUDSS_DATA_LU_NNZ, &entries, sizeof entries, &written));
    return entries;
  }

 private:
  void execute(cudssPhase_t phase) {
    check(cudssExecute(handle_, phase, config_, data_, a_, solution_, rhs_));
    check(cudaDeviceSynchronize());
  }

  Vector<float> start_;
  Vector<float> index_;
  cudssHandle_t handle_ = nullptr;
  cudssConfig_t config_ = nullptr;
  cudssData_t data_ = nullptr;
  cudssMatrix_t a_ = nullptr;
  cudssMatrix_t rhs_ = nullptr;
  cudssMatrix_t solution_ = nullptr;
  bool is_factored_ = false;
};

}  // namespace

std::unique_ptr<Contender> make_contender(const Device& device, const Problem& problem,
                                          int variant) {
  if (variant > 0 || problem.method == Method::qr) return nullptr;
  return std::make_unique<Cudss>(device, problem);
}

}  // namespace carya::bench
