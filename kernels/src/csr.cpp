// CsrMatrix and SpMV: check the arguments, and keep the plans up to date.
#include <carya/csr.hpp>

#include "call.hpp"
#include "instantiate.hpp"
#include "planned_csr.hpp"

namespace carya {
namespace detail {
namespace {

template <Scalar T>
std::shared_ptr<PlannedCsr<T>> checked_copy(Index rows, Index columns,
                                            const View<const Int>& row_start,
                                            const View<const Int>& column) {
  require_device(row_start.device(), column.device(), "column");
  check_sparse_sizes(rows, columns, column.rows());
  if (!has_size(row_start, rows + 1) || column.columns() != 1) {
    fail("row_start must be ", rows + 1, " x 1 and column a vector, but they are ", Size{row_start},
         " and ", Size{column});
  }
  const Int first = row_start.block(0, 0, 1, 1).download()[0];
  const Int last = row_start.block(rows, 0, 1, 1).download()[0];
  if (first != 0 || last != column.rows()) {
    fail("the row starts run from ", first, " to ", last, "; they must run from 0 to the ",
         column.rows(), " entries");
  }
  auto a = std::make_shared<PlannedCsr<T>>(columns, row_start, column);
  Int row = -1;
  Queue& queue = a->device().queue();
  queue.call(queue.sparse().validate, &a->csr(), &row);
  if (row >= 0) {
    fail("row ", row, " ends before it starts, or its columns do not ascend within 0..",
         columns - 1, "; a SparseMatrix takes them in any order");
  }
  return a;
}

}  // namespace

template <Scalar T>
// NOLINTNEXTLINE(bugprone-exception-escape): a backend that made a plan has the group.
PlannedCsr<T>::~PlannedCsr() {
  if (this->csr().plan != nullptr)
    this->queue().dispose(this->queue().sparse().destroy_plan, this->csr().plan);
}

template <Scalar T>
void PlannedCsr<T>::set_values(const View<const T>& values) {
  require_device(this->device(), values.device(), "the values");
  if (!has_size(values, given()))
    fail("the values must be ", given(), " x 1, but are ", Size{values});
  take(values);
  if (transpose_) transpose_->take(this->values());
}

template <Scalar T>
void PlannedCsr<T>::take(const View<const T>& values) {
  this->assemble(values);
  this->queue().call(this->queue().sparse().plan, &this->changeable_csr());
}

/// A's rows, read as columns, are the pattern of a matrix that takes A's values as they lie.
template <Scalar T>
const PlannedCsr<T>& PlannedCsr<T>::transpose() {
  if (transpose_) return *transpose_;
  const carya_csr& a = this->csr();
  const auto fetched = [&](const Int* indices, Index size) {
    return vector_view(this->device(), indices, size).download();
  };
  auto made = std::make_unique<PlannedCsr>(
      this->device(), SparsePattern::csc(a.columns, a.rows, fetched(a.row_start, a.rows + 1),
                                         fetched(a.column, a.entries)));
  made->take(this->values());
  transpose_ = std::move(made);
  return *transpose_;
}

}  // namespace detail

template <Scalar T>
CsrMatrix<T>::CsrMatrix(const Device& device, const SparseMatrix<T>& a)
    : data_(std::make_shared<detail::PlannedCsr<T>>(device, a.pattern())) {
  set_values(a.values());
}

template <Scalar T>
CsrMatrix<T>::CsrMatrix(Index rows, Index columns, const Input<std::int32_t>& row_start,
                        const Input<std::int32_t>& column, const Input<T>& values)
    : data_(detail::checked_copy<T>(rows, columns, row_start, column)) {
  set_values(values);
}

template <Scalar T>
const Device& CsrMatrix<T>::device() const {
  return data_->device();
}

template <Scalar T>
Index CsrMatrix<T>::rows() const {
  return data_->rows();
}

template <Scalar T>
Index CsrMatrix<T>::columns() const {
  return data_->columns();
}

template <Scalar T>
Index CsrMatrix<T>::entries() const {
  return data_->csr().entries;
}

template <Scalar T>
void CsrMatrix<T>::set_values(std::span<const T> values) {
  if (!device().info().is_host) return set_values(Vector<T>(device(), values));
  set_values(vector_view(device(), values.data(), std::ssize(values)));
  device().synchronize();
}

template <Scalar T>
void CsrMatrix<T>::set_values(const Input<T>& values) {
  data_->set_values(values);
}

template <Scalar T>
void spmv(const Coefficient<T>& alpha, const CsrMatrix<T>& a, const Input<T>& x,
          const Coefficient<T>& beta, const Output<T>& y, Transpose transpose) {
  using namespace detail;
  const bool is_plain = transpose == Transpose::no;
  const Index inputs = is_plain ? a.columns() : a.rows();
  const Index outputs = is_plain ? a.rows() : a.columns();
  if (x.rows() != inputs || !has_size(y, outputs, x.columns())) {
    fail("A is ", a.rows(), " x ", a.columns(), ", so x and y must be as many vectors of ", inputs,
         " and ", outputs, " rows, but x is ", Size{x}, " and y is ", Size{y});
  }
  require_separate_output(type_of<T>, alpha, x, beta, y);
  const Call call(a.device());
  carya_spmv request{nullptr,
                     transpose == Transpose::conjugate ? 1 : 0,
                     call.number(alpha, "alpha"),
                     call.number(beta, "beta"),
                     call.block(x, "x"),
                     call.block(y, "y")};
  if (y.size() == 0) return;
  request.a = &(is_plain ? a.data() : a.data().transpose()).csr();
  a.device().queue().call(a.device().queue().sparse().spmv, &request);
}

#define CARYA_INSTANTIATE(T)                                                      \
  template class detail::PlannedCsr<T>;                                           \
  template class CsrMatrix<T>;                                                    \
  template void spmv(const Coefficient<T>&, const CsrMatrix<T>&, const Input<T>&, \
                     const Coefficient<T>&, const Output<T>&, Transpose);
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya
