// SYMV, HEMV and GEMV on matrices that are dealt out over MPI ranks as ScaLAPACK deals them.
//
// Every rank of the grid makes each call, with the same sizes. If one of them fails, all throw.
#pragma once

#include <mpi.h>

#include <carya/iterative.hpp>
#include <memory>

namespace carya::mpi {

namespace detail {
class Ranks;
}

struct GridOptions {
  /// This rank's place, as blacs_gridinfo gives it. By default the ranks fill the grid row by row.
  std::optional<std::pair<int, int>> place{};
  /// As for Device::open, and each rank may name another. Without a number, a node's ranks take its
  /// GPUs in turn.
  std::string device = "auto";
};

/// The ranks of a communicator as rows x columns, each with a device. Copies share it, and one
/// thread at a time may use them.
class CARYA_API Grid {
 public:
  Grid(MPI_Comm ranks, int rows, int columns, const GridOptions& options = {});
  // Without moves, no handle is ever empty.
  Grid(const Grid&) = default;
  Grid& operator=(const Grid&) = default;
  ~Grid() = default;

  [[nodiscard]] const Device& device() const;
  [[nodiscard]] const std::shared_ptr<detail::Ranks>& data() const { return data_; }

 private:
  std::shared_ptr<detail::Ranks> data_;
};

/// How a matrix's rows, or its columns, are dealt out: in blocks, starting at one process.
struct Dealing {
  Index size = 0;
  Index block = 1;
  int source = 0;
};

struct CARYA_API Descriptor {
  Dealing rows, columns;
  Index leading = 0;  ///< Of this rank's part. With 0 its columns are packed.

  /// From the nine integers of descinit. The BLACS context is not used.
  static Descriptor of(const int* scalapack);
};

/// The positions in the whole matrix, from 0, of this rank's rows and columns.
CARYA_API std::vector<Index> own_rows(const Grid& grid, const Descriptor& whole);
CARYA_API std::vector<Index> own_columns(const Grid& grid, const Descriptor& whole);

namespace detail {

/// A Distributed without its type. Nothing is checked until a call uses it, where all ranks can
/// learn of a fault.
struct Part {
  Grid grid;
  const void* data;
  Descriptor whole;
  Index first_row, first_column, rows, columns;
};

enum class Form : std::uint8_t { plain, transposed, conjugated, symmetric, hermitian };

/// y = alpha op(A) x + beta y.
template <Scalar T>
CARYA_API void multiply(Form form, bool is_lower, T alpha, const Part& a, const Part& x, T beta,
                        const Part& y);

template <Scalar T>
CARYA_API Operator<T> make_operator(bool is_lower, const Part& a, const Part& like);

}  // namespace detail

/// A view of a matrix, or of a part of it. A vector is one column, or one row.
template <class T>
class Distributed {
 public:
  /// `own` is this rank's entries by columns, on the host or on its device.
  Distributed(const Grid& grid, T* own, const Descriptor& whole)
      : part_{grid, own, whole, 0, 0, whole.rows.size, whole.columns.size} {}

  /// The `rows` x `columns` entries that start at (row, column), from 0.
  [[nodiscard]] Distributed block(Index row, Index column, Index rows, Index columns) const {
    Distributed result = *this;
    result.part_ = {
        part_.grid, part_.data, part_.whole, part_.first_row + row, part_.first_column + column,
        rows,       columns};
    return result;
  }

  [[nodiscard]] Distributed column(Index j) const { return block(0, j, part_.rows, 1); }
  [[nodiscard]] Distributed row(Index i) const { return block(i, 0, 1, part_.columns); }

  [[nodiscard]] const detail::Part& part() const { return part_; }

 private:
  detail::Part part_;
};

template <class T>
struct Triangle {
  Distributed<T> matrix;
  bool is_lower = true;
};

template <class T>
Triangle<T> lower(const Distributed<T>& matrix) {
  return {matrix, true};
}

template <class T>
Triangle<T> upper(const Distributed<T>& matrix) {
  return {matrix, false};
}

// As in carya/blas.hpp, for one vector. x and y may be dealt out in any way. These wait for y.

template <Scalar T, EntryOf<T> A, EntryOf<T> X>
void symv(std::type_identity_t<T> alpha, const Triangle<A>& a, const Distributed<X>& x,
          std::type_identity_t<T> beta, const Distributed<T>& y) {
  detail::multiply(detail::Form::symmetric, a.is_lower, alpha, a.matrix.part(), x.part(), beta,
                   y.part());
}

template <Scalar T, EntryOf<T> A, EntryOf<T> X>
void hemv(std::type_identity_t<T> alpha, const Triangle<A>& a, const Distributed<X>& x,
          std::type_identity_t<T> beta, const Distributed<T>& y) {
  detail::multiply(detail::Form::hermitian, a.is_lower, alpha, a.matrix.part(), x.part(), beta,
                   y.part());
}

template <Scalar T, EntryOf<T> A, EntryOf<T> X>
void gemv(std::type_identity_t<T> alpha, const Distributed<A>& a, const Distributed<X>& x,
          std::type_identity_t<T> beta, const Distributed<T>& y,
          Transpose transpose = Transpose::no) {
  detail::multiply(static_cast<detail::Form>(transpose), false, alpha, a.part(), x.part(), beta,
                   y.part());
}

/// A Hermitian matrix for an IterativeSolver on the grid's device. Each rank gives that solver its
/// own entries of b and x, which are dealt out as the whole vector that `vectors` describes.
template <class Entry>
Operator<std::remove_const_t<Entry>> as_operator(const Triangle<Entry>& a,
                                                 const Descriptor& vectors) {
  const Distributed<Entry> like(a.matrix.part().grid, nullptr, vectors);
  return detail::make_operator<std::remove_const_t<Entry>>(a.is_lower, a.matrix.part(),
                                                           like.part());
}

}  // namespace carya::mpi
