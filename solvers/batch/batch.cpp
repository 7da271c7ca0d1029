// A batch is factored and solved jointly. A matrix for which that is in doubt gets a factorization
// of its own, which recovers or refuses as any other does.
#include <carya/batch.hpp>
#include <limits>

#include "batch/joint.hpp"
#include "direct/refinement.hpp"
#include "direct/shape.hpp"
#include "instantiate.hpp"

namespace carya {
namespace detail {
namespace {

/// Runs work(), and names the matrix in its errors.
template <class Work>
auto for_matrix(Int k, const Work& work) {
  const auto text = [k](const Error& error) {
    return message("matrix ", k, " of the batch: ", error.what());
  };
  try {
    return work();
  } catch (const NotPositiveDefinite& error) {
    throw NotPositiveDefinite(text(error), error.row());
  } catch (const SingularMatrix& error) {
    throw SingularMatrix(text(error), error.row());
  } catch (const NumericalError& error) {
    throw NumericalError(text(error));
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(text(error));
  }
}

Int checked_size(Index size) {
  if (size < 1 || size > max_sparse_size)
    fail("the size of the batch is ", size, ", outside 1..", max_sparse_size);
  return static_cast<Int>(size);
}

template <class T>
View<T> as_vector(const View<T>& packed) {
  return vector_view(packed.device(), packed.data(), packed.size());
}

}  // namespace

template <Scalar T>
class BatchDriver {
 public:
  BatchDriver(const Device& device, const Analysis& analysis, Index size)
      : analysis_(analysis),
        size_(checked_size(size)),
        joint_(analysis.method() == Method::qr || analysis.pattern().rows() == 0
                   ? nullptr
                   : std::make_unique<Joint<T>>(device, analysis, size)),
        values_(device, analysis.pattern().given(), size),
        b_(device, std::max(analysis.pattern().rows(), analysis.pattern().columns()) * size),
        x_(device, b_.size()),
        alone_(size),
        is_alone_(size) {}

  [[nodiscard]] Int size() const { return size_; }

  template <class Values>
  Index factor(const Values& values, bool is_tolerant) {
    has_factors_ = false;
    is_tolerant_ = is_tolerant;
    take(values);
    if (joint_) joint_->factor(as_vector<T>(values_));
    Index failures = 0;
    for (Int k = 0; k < size_; ++k) {
      is_alone_[k] = false;
      if (!joint_ || joint_->is_doubtful(k)) factor_alone(k);
      failures += has_failed(k) ? 1 : 0;
    }
    has_factors_ = true;
    return failures;
  }

  FactorStatus status(Index k) {
    require_factors();
    if (k < 0 || k >= size_)
      fail("there is no matrix ", k, ", counted from 0, in a batch of ", size_);
    return is_alone_[k] ? alone_[k]->status() : joint_->status(static_cast<Int>(k));
  }

  Accuracy solve(const View<const T>& b, const View<T>& x, Transpose transpose) {
    require_device(values_.device(), b.device(), "b");
    require_device(values_.device(), x.device(), "x");
    const auto [m, n] = shape_of(analysis_, transpose);
    if (b.rows() != m || x.rows() != n || x.columns() != b.columns() || b.columns() % size_ != 0) {
      fail("there are ", size_, " systems of ", m, " x ", n, ", but b is ", b.rows(), " x ",
           b.columns(), " and x is ", x.rows(), " x ", x.columns());
    }
    return solve_rounds(
        b.columns() / size_, transpose,
        [&](Index round, const View<T>& to) { gather(b.block(0, round * size_, m, size_), to); },
        [&](Index round, const View<T>& from) {
          gather(from, x.block(0, round * size_, n, size_));
        });
  }

  Accuracy solve(std::span<const T> b, std::span<T> x, Transpose transpose) {
    const Index m = shape_of(analysis_, transpose).first * size_;
    const Index n = shape_of(analysis_, transpose).second * size_;
    const Index rounds = common_multiple(std::ssize(b), std::ssize(x), m, n);
    return solve_rounds(
        rounds, transpose,
        [&](Index round, const View<T>& to) { to.upload(b.subspan(round * m, m)); },
        [&](Index round, const View<T>& from) { from.download(x.subspan(round * n, n)); });
  }

 private:
  void take(std::span<const T> values) { values_.upload(values); }

  void take(const View<const T>& values) {
    require_device(values_.device(), values.device(), "the matrix of values");
    if (values.rows() != values_.rows() || values.columns() != size_) {
      fail("there are ", values.rows(), " x ", values.columns(), " values, but the batch has ",
           size_, " matrices of ", values_.rows(), " indices");
    }
    gather(values, values_);
  }

  void require_factors() const {
    if (!has_factors_) fail("there are no factors; call refactor with usable values first");
  }

  [[nodiscard]] bool has_failed(Int k) const {
    return is_alone_[k] && alone_[k]->status().outcome != Outcome::factored;
  }

  /// A failure that is tolerated stays in the factorization's status.
  template <class Work>
  void attempt(Int k, const Work& work) {
    try {
      for_matrix(k, work);
    } catch (const PivotError&) {
      if (is_tolerant_) return;
      has_factors_ = false;
      throw;
    }
  }

  void factor_alone(Int k) {
    const bool had_factors = std::exchange(has_factors_, false);
    if (!alone_[k]) alone_[k] = std::make_unique<Factorization<T>>(values_.device(), analysis_);
    attempt(k, [&] { alone_[k]->refactor(values_.column(k)); });
    is_alone_[k] = true;
    has_factors_ = had_factors;
  }

  /// Each round has one right-hand side for each matrix.
  template <class Load, class Store>
  Accuracy solve_rounds(Index rounds, Transpose transpose, const Load& load, const Store& store) {
    require_factors();
    const auto [m, n] = shape_of(analysis_, transpose);
    const View<T> b = matrix_view(b_.device(), b_.data(), m, size_, m);
    const View<T> x = matrix_view(x_.device(), x_.data(), n, size_, n);
    Accuracy worst;
    for (Index round = 0; round < rounds; ++round) {
      load(round, b);
      if (joint_) joint_->solve(as_vector(b), as_vector(x), transpose);
      for (Int k = 0; k < size_; ++k) {
        if (!is_alone_[k] && joint_->is_doubtful(k)) factor_alone(k);
        if (!is_alone_[k]) keep_worst(worst, joint_->accuracy(k));
        if (is_alone_[k] && !has_failed(k))
          attempt(
              k, [&] { keep_worst(worst, alone_[k]->solve(b.column(k), x.column(k), transpose)); });
        if (has_failed(k))
          x.column(k).upload(std::vector<T>(n, std::numeric_limits<Real<T>>::quiet_NaN()));
      }
      store(round, x);
    }
    return worst;
  }

  Analysis analysis_;
  Int size_;
  std::unique_ptr<Joint<T>> joint_;  ///< Null for QR.
  Matrix<T> values_;
  Vector<T> b_;
  Vector<T> x_;
  std::vector<std::unique_ptr<Factorization<T>>> alone_;  ///< Kept for when they are needed again.
  std::vector<bool> is_alone_;
  bool has_factors_ = false;
  bool is_tolerant_ = false;
};

}  // namespace detail

template <Scalar T>
Batch<T>::Batch(const Device& device, const Analysis& analysis, Index size)
    : driver_(std::make_unique<detail::BatchDriver<T>>(device, analysis, size)) {}

template <Scalar T>
Batch<T>::Batch(Batch&&) noexcept = default;
template <Scalar T>
Batch<T>& Batch<T>::operator=(Batch&&) noexcept = default;
template <Scalar T>
Batch<T>::~Batch() = default;

template <Scalar T>
detail::BatchDriver<T>& Batch<T>::driver() const {
  if (!driver_) detail::fail("this batch has been moved from");
  return *driver_;
}

template <Scalar T>
Index Batch<T>::size() const {
  return driver().size();
}

template <Scalar T>
void Batch<T>::refactor(const Input<T>& values) {
  driver().factor(values, false);
}

template <Scalar T>
void Batch<T>::refactor(std::span<const T> values) {
  driver().factor(values, false);
}

template <Scalar T>
Index Batch<T>::try_refactor(const Input<T>& values) {
  return driver().factor(values, true);
}

template <Scalar T>
Index Batch<T>::try_refactor(std::span<const T> values) {
  return driver().factor(values, true);
}

template <Scalar T>
FactorStatus Batch<T>::status(Index matrix) const {
  return driver().status(matrix);
}

template <Scalar T>
Accuracy Batch<T>::solve(const Input<T>& b, const Output<T>& x, Transpose transpose) {
  return driver().solve(b, x, transpose);
}

template <Scalar T>
Accuracy Batch<T>::solve(std::span<const T> b, std::span<T> x, Transpose transpose) {
  return driver().solve(b, x, transpose);
}

#define CARYA_INSTANTIATE(T) template class Batch<T>;
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya
