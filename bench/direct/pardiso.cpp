// MKL's PARDISO, with its defaults and its parallel nested dissection.
#include <mkl_pardiso.h>

#include <array>

#include "contender.hpp"
#include "status.hpp"

namespace carya::bench {
namespace {

class Pardiso final : public Contender {
 public:
  explicit Pardiso(const Problem& problem)
      : problem_(problem), type_(type_of(problem)), b_(problem.b), x_(problem.solution_bytes()) {
    pardisoinit(handle_.data(), &type_, settings_.data());
    settings_[1] = 3;  // Parallel nested dissection.
    settings_[11] = problem.is_transposed ? 2 : 0;
    settings_[27] = problem.is_single ? 1 : 0;
    settings_[34] = 1;  // Indices from 0.
  }

  ~Pardiso() override { run(-1); }

  [[nodiscard]] std::string name() const override { return "PARDISO"; }
  void analyse() override { check(run(11)); }
  void factor() override { check(run(22)); }
  void solve() override { check(run(33)); }
  Bytes solution() override { return x_; }
  Index factor_entries() override { return settings_[17]; }

 private:
  static int type_of(const Problem& problem) {
    if (!problem.is_upper) return problem.is_complex ? 13 : 11;
    return (problem.is_complex ? 4 : 2) * (problem.method == Method::cholesky ? 1 : -1);
  }

  int run(int phase) {
    const int one = 1;
    const int silent = 0;
    int error = 0;
    pardiso(handle_.data(), &one, &one, &type_, &phase, &problem_.n, problem_.values.data(),
            problem_.start.data(), problem_.index.data(), nullptr, &problem_.rhs, settings_.data(),
            &silent, b_.data(), x_.data(), &error);
    return error;
  }

  const Problem& problem_;
  int type_;
  Bytes b_;
  Bytes x_;
  std::array<std::intptr_t, 64> handle_{};
  std::array<int, 64> settings_{};
};

}  // namespace

std::unique_ptr<Contender> make_contender(const Device& /*device*/, const Problem& problem,
                                          int variant) {
  if (variant > 0 || problem.method == Method::qr) return nullptr;
  return std::make_unique<Pardiso>(problem);
}

}  // namespace carya::bench
