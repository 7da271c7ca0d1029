// Runs a backend's sweeps, and makes sure that what they give is right.
#pragma once

#include <carya/factorization.hpp>
#include <memory>
#include <optional>

#include "direct/condition.hpp"
#include "direct/system.hpp"

namespace carya::detail {

template <Scalar T>
class Driver {
 public:
  Driver(Method method, const Device& device, const Analysis& analysis);

  [[nodiscard]] const System<T>& system() const { return system_; }

  void factor(const View<const T>& values);
  Accuracy solve(const View<const T>& b, const View<T>& x);
  void apply(const View<const T>& b, const View<T>& x);
  Condition condition();

  /// Device room for data on its way from the host.
  View<T> staging(Index rows, Index columns);

 private:
  struct Destroy {
    Device device;
    void operator()(carya_factors* factors) const {
      device.queue().dispose(device.queue().fronts().destroy, factors);
    }
  };

  void require_factored() const;
  void check_operands(const View<const T>& b, const View<T>& x) const;
  View<T> workspace(Index columns);
  void sweep(const View<T>& x);
  void solve_block(const View<const T>& b, const View<T>& x, Index first_column,
                   Accuracy& accuracy);
  void accept(const carya_residual_norms& norms, Accuracy& accuracy);
  void refuse_if_singular();

  System<T> system_;
  carya_front_tree tree_;
  std::unique_ptr<carya_factors, Destroy> factors_;
  Vector<T> staging_;
  Matrix<T> workspace_;
  double error_limit_;
  bool is_factored_ = false;
  std::optional<Condition> condition_;
};

}  // namespace carya::detail
