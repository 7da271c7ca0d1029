// Many matrices with one pattern and one analysis, factored and solved together.
#pragma once

#include <carya/factorization.hpp>
#include <memory>
#include <span>

namespace carya {

namespace detail {
template <Scalar T>
class BatchDriver;
}

/// Each matrix is judged as a Factorization would judge it alone. One thread at a time may use an
/// object.
template <Scalar T>
class CARYA_API Batch {
 public:
  /// Reserves the memory for `size` matrices; `refactor` then gives the first values.
  Batch(const Device& device, const Analysis& analysis, Index size);
  Batch(Batch&&) noexcept;
  Batch& operator=(Batch&&) noexcept;
  ~Batch();

  [[nodiscard]] Index size() const;

  /// Factors new values: a column for each matrix, in the pattern's original order. Throws as
  /// Factorization::refactor does, for the first matrix that fails, and names it.
  void refactor(const Input<T>& values);
  void refactor(std::span<const T> values);

  /// Records a numerical failure in the matrix's status in place of throwing, and so does `solve`
  /// afterwards if it finds a matrix singular. Returns how many failed.
  Index try_refactor(const Input<T>& values);
  Index try_refactor(std::span<const T> values);

  /// Of one matrix, counted from 0.
  [[nodiscard]] FactorStatus status(Index matrix) const;

  /// Column j of b and x belongs to matrix j mod size(), and each matrix has equally many. The
  /// columns of a matrix that failed become NaN. x may be b. Returns the worst of the others.
  Accuracy solve(const Input<T>& b, const Output<T>& x, Transpose transpose = Transpose::no);
  Accuracy solve(std::span<const T> b, std::span<T> x, Transpose transpose = Transpose::no);

 private:
  [[nodiscard]] detail::BatchDriver<T>& driver() const;

  std::unique_ptr<detail::BatchDriver<T>> driver_;
};

}  // namespace carya
