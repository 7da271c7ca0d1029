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
        start_(upload(device, bytes_of(problem.start))),
        index_(upload(device, bytes_of(problem.index))) {
    const int n = problem.n;
    const bool is_definite = problem.method == Method::cholesky;
    const cudssMatrixType_t type = !problem.is_upper ? CUDSS_MTYPE_GENERAL
                                   : problem.is_complex
                                       ? (is_definite ? CUDSS_MTYPE_HPD : CUDSS_MTYPE_HERMITIAN)
                                       : (is_definite ? CUDSS_MTYPE_SPD : CUDSS_MTYPE_SYMMETRIC);
    const auto scalar = problem.is_complex ? (problem.is_single ? CUDA_C_32F : CUDA_C_64F)
                                           : (problem.is_single ? CUDA_R_32F : CUDA_R_64F);
    check(cudssCreate(&handle_));
    check(cudssSetThreadingLayer(handle_, "libcudss_mtlayer_gomp.so.1"));
    check(cudssConfigCreate(&config_));
    check(cudssDataCreate(handle_, &data_));
    check(cudssMatrixCreateCsr(&a_, n, n, index_.size(), start_.data(), nullptr, index_.data(),
                               values_.data(), CUDA_R_32I, CUDA_R_32I, scalar, type,
                               problem.is_upper ? CUDSS_MVIEW_UPPER : CUDSS_MVIEW_FULL,
                               CUDSS_BASE_ZERO));
    check(cudssMatrixCreateDn(&rhs_, n, problem.rhs, n, b_.data(), scalar, CUDSS_LAYOUT_COL_MAJOR));
    check(cudssMatrixCreateDn(&solution_, n, problem.rhs, n, x_.data(), scalar,
                              CUDSS_LAYOUT_COL_MAJOR));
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

  Words start_;
  Words index_;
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
