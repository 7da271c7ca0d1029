// The same methods, composed from calls of cuSPARSE and cuBLAS, with the scalars on the host.
#define DISABLE_CUSPARSE_DEPRECATED  // ILU(0) has no successor.
#include <cublas_v2.h>
#include <cusparse.h>

#include <map>

#include "composed.hpp"
#include "status.hpp"

namespace carya::bench {
namespace {

__global__ void invert_diagonal(int rows, const int* start, const int* column, const double* values,
                                bool positive, double* inverse) {
  const auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  for (int e = i < rows ? start[i] : 0; i < rows && e < start[i + 1]; ++e) {
    if (column[e] == i) inverse[i] = 1 / (positive ? fabs(values[e]) : values[e]);
  }
}

struct Handles {
  Handles() {
    check(cublasCreate(&blas));
    check(cusparseCreate(&sparse));
  }

  cublasHandle_t blas = nullptr;
  cusparseHandle_t sparse = nullptr;
};

class Cusparse : public DeviceContender {
 public:
  Cusparse(const Device& device, const System& system)
      : DeviceContender(device, system), n_(system.rows()), entries_(system.entries()) {}
  ~Cusparse() override { release(); }

  [[nodiscard]] std::string name() const override { return "cuSPARSE"; }
  void clear_set_up() override { release(); }

  void set_up(const Task& task) override {
    kind_ = task.preconditioning;
    a_ = describe(values_.data());
    prepare_product(plain);
    room_ = allocate<double>(Index{n_} * Composed<Cusparse>::vectors(task) + usual_restart + 1);
    if (kind_ != Preconditioning::none) own_ = allocate<double>(n_);
    if (kind_ == Preconditioning::jacobi) {
      invert_diagonal<<<n_ / 256 + 1, 256>>>(n_, row_start_.data(), column_.data(), values_.data(),
                                             task.method == Method::minres, own_);
    } else if (kind_ != Preconditioning::none) {
      factor();
    }
    check(cudaDeviceSynchronize());
  }

  int solve(const Task& task) override {
    const int iterations = Composed<Cusparse>(*this, task, n_, room_, b_.data(), x_.data()).solve();
    check(cudaDeviceSynchronize());
    return iterations;
  }

  void multiply(bool transposed, int times) override {
    if (transposed && buffers_[1] == nullptr) prepare_product(CUSPARSE_OPERATION_TRANSPOSE);
    for (; times > 0; --times)
      product(1, b_.data(), 0, x_.data(), transposed ? CUSPARSE_OPERATION_TRANSPOSE : plain);
    check(cudaDeviceSynchronize());
  }

  // For Composed.

  void product(double alpha, double* x, double beta, double* y,
               cusparseOperation_t operation = plain) {
    check(cusparseSpMV(handles().sparse, operation, &alpha, a_, dense(x), &beta, dense(y),
                       CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, buffers_.at(operation)));
  }

  void precondition(double* r, double* z) {
    if (kind_ == Preconditioning::none) {
      copy(r, z);
      return;
    }
    if (kind_ == Preconditioning::jacobi) {
      check(cublasDdgmm(handles().blas, CUBLAS_SIDE_LEFT, n_, 1, r, n_, own_, 1, z, n_));
      return;
    }
    for (const auto& [side, from, to] : {std::tuple(0, r, own_), std::tuple(1, own_, z)}) {
      check(cusparseSpSV_solve(handles().sparse, plain, &one, triangles_.at(side), dense(from),
                               dense(to), CUDA_R_64F, CUSPARSE_SPSV_ALG_DEFAULT, plans_.at(side)));
    }
  }

  void clear(double* x) const { check(cudaMemsetAsync(x, 0, n_ * sizeof(double))); }
  void copy(const double* x, double* y) const {
    check(cublasDcopy(handles().blas, n_, x, 1, y, 1));
  }
  void scale(double a, double* x) const { check(cublasDscal(handles().blas, n_, &a, x, 1)); }
  /// y = a x + b y, in one call.
  void update(double a, const double* x, double b, double* y) const {
    check(b == 1 ? cublasDaxpy(handles().blas, n_, &a, x, 1, y, 1)
                 : cublasDgeam(handles().blas, CUBLAS_OP_N, CUBLAS_OP_N, n_, 1, &a, x, n_, &b, y,
                               n_, y, n_));
  }

  double dot(const double* x, const double* y) const {
    double result = 0;
    check(cublasDdot(handles().blas, n_, x, 1, y, 1, &result));
    return result;
  }

  /// y = a V x + b y, or with V^T.
  void gemv(bool transposed, int columns, double a, const double* v, const double* x, double b,
            double* y) const {
    check(cublasDgemv(handles().blas, transposed ? CUBLAS_OP_T : CUBLAS_OP_N, n_, columns, &a, v,
                      n_, x, 1, &b, y, 1));
  }

  static void transfer(const double* from, double* to, int count) {
    check(cudaMemcpy(to, from, count * sizeof(double), cudaMemcpyDefault));
  }

 private:
  static constexpr cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
  inline static const double one = 1;

  static Handles& handles() {
    static Handles made;
    return made;
  }

  template <class Item>
  Item* allocate(Index count) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, count * sizeof(Item)));
    cleanups_.emplace_back([memory] { cudaFree(memory); });
    return static_cast<Item*>(memory);
  }

  cusparseDnVecDescr_t dense(double* x) {
    cusparseDnVecDescr_t& known = vectors_[x];
    if (known == nullptr) check(cusparseCreateDnVec(&known, n_, x, CUDA_R_64F));
    return known;
  }

  cusparseSpMatDescr_t describe(double* values) {
    cusparseSpMatDescr_t made = nullptr;
    check(cusparseCreateCsr(&made, n_, n_, entries_, row_start_.data(), column_.data(), values,
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                            CUDA_R_64F));
    cleanups_.emplace_back([made] { cusparseDestroySpMat(made); });
    return made;
  }

  void prepare_product(cusparseOperation_t operation) {
    std::size_t bytes = 0;
    const auto with = [&](auto call, auto last) {
      check(call(handles().sparse, operation, &one, a_, dense(b_.data()), &one, dense(x_.data()),
                 CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, last));
    };
    with(cusparseSpMV_bufferSize, &bytes);
    buffers_.at(operation) = allocate<std::byte>(static_cast<Index>(bytes) + 1);
    if (operation == plain) with(cusparseSpMV_preprocess, buffers_[0]);
  }

  void factor() {
    auto* const values = allocate<double>(entries_);
    transfer(values_.data(), values, entries_);
    cusparseMatDescr_t general = nullptr;
    csrilu02Info_t info = nullptr;
    check(cusparseCreateMatDescr(&general));
    check(cusparseCreateCsrilu02Info(&info));
    cleanups_.emplace_back([=] {
      cusparseDestroyMatDescr(general);
      cusparseDestroyCsrilu02Info(info);
    });
    const auto with = [&](auto call, auto... rest) {
      check(call(handles().sparse, n_, entries_, general, values, row_start_.data(), column_.data(),
                 info, rest...));
    };
    int bytes = 0;
    with(cusparseDcsrilu02_bufferSize, &bytes);
    void* const buffer = allocate<std::byte>(bytes);
    with(cusparseDcsrilu02_analysis, CUSPARSE_SOLVE_POLICY_USE_LEVEL, buffer);
    with(cusparseDcsrilu02, CUSPARSE_SOLVE_POLICY_USE_LEVEL, buffer);
    for (const int side : {0, 1}) plan_triangle(side, values);
  }

  void plan_triangle(int side, double* values) {
    cusparseSpMatDescr_t triangle = triangles_.at(side) = describe(values);
    auto fill = side == 0 ? CUSPARSE_FILL_MODE_LOWER : CUSPARSE_FILL_MODE_UPPER;
    auto diagonal = side == 0 ? CUSPARSE_DIAG_TYPE_UNIT : CUSPARSE_DIAG_TYPE_NON_UNIT;
    check(cusparseSpMatSetAttribute(triangle, CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof fill));
    check(
        cusparseSpMatSetAttribute(triangle, CUSPARSE_SPMAT_DIAG_TYPE, &diagonal, sizeof diagonal));
    check(cusparseSpSV_createDescr(&plans_.at(side)));
    cleanups_.emplace_back([plan = plans_.at(side)] { cusparseSpSV_destroyDescr(plan); });
    const auto with = [&](auto call, auto last) {
      check(call(handles().sparse, plain, &one, triangle, dense(b_.data()), dense(own_), CUDA_R_64F,
                 CUSPARSE_SPSV_ALG_DEFAULT, plans_.at(side), last));
    };
    std::size_t bytes = 0;
    with(cusparseSpSV_bufferSize, &bytes);
    with(cusparseSpSV_analysis, allocate<std::byte>(static_cast<Index>(bytes)));
  }

  void release() {
    for (; !cleanups_.empty(); cleanups_.pop_back()) cleanups_.back()();
    for (const auto& [x, description] : vectors_) cusparseDestroyDnVec(description);
    vectors_.clear();
    buffers_ = {};
  }

  int n_, entries_;
  Preconditioning kind_ = Preconditioning::none;
  cusparseSpMatDescr_t a_ = nullptr;
  std::array<void*, 2> buffers_{};
  std::array<cusparseSpMatDescr_t, 2> triangles_{};
  std::array<cusparseSpSVDescr_t, 2> plans_{};
  double* room_ = nullptr;
  double* own_ = nullptr;  ///< The preconditioner's vector.
  std::map<double*, cusparseDnVecDescr_t> vectors_;
  std::vector<std::function<void()>> cleanups_;
};

}  // namespace

std::unique_ptr<Contender> make_contender(const Device& device, const System& system) {
  return std::make_unique<Cusparse>(device, system);
}

}  // namespace carya::bench
