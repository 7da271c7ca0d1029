// The C interface, which has PBLAS's arguments.
#include <carya_mpi.h>

#include "c/boundary.hpp"
#include "ranks.hpp"

struct carya_grid {  // NOLINT(readability-identifier-naming): the C interface names it.
  carya::mpi::Grid value;
};

namespace carya::mpi::detail {
namespace {

/// A submatrix or a vector, as PBLAS names it.
struct Named {
  const void* data;
  int row, column;
  const int* descriptor;
  int increment = 0;

  [[nodiscard]] Part matrix(const Grid& grid, Index rows, Index columns) const {
    if (c::required(descriptor, "a descriptor") != 1)
      c::fail("a descriptor's type must be 1, for a dense matrix");
    return {grid, data, Descriptor::of(descriptor), row - 1, column - 1, rows, columns};
  }

  [[nodiscard]] Part vector(const Grid& grid, Index size) const {
    Part part = matrix(grid, size, 1);
    if (size == 0) part.columns = 0;  // PBLAS lets an empty one lie anywhere.
    if (increment == part.whole.rows.size) {
      std::swap(part.rows, part.columns);
    } else if (increment != 1) {
      c::fail("a vector's increment is ", increment, "; it must be 1, or its descriptor's rows");
    }
    return part;
  }
};

/// `form` is plain for GEMV, whose option is the transposition.
template <Scalar T>
carya_status product(const carya_grid* handle, Form form, char option, Index m, Index n, T alpha,
                     const Named& a, const Named& x, T beta, const Named& y) {
  return c::guarded([&] {
    const Grid& grid = c::required(handle, "the grid").value;
    grid.data()->agreement().together({}, [&] {
      const bool is_gemv = form == Form::plain;
      if (is_gemv) form = static_cast<Form>(c::transpose_of(option));
      const bool is_lower = !is_gemv && c::is_lower(option);
      // As in BLAS, a matrix without entries leaves y as it is.
      multiply<T>(form, is_lower, alpha, a.matrix(grid, m, n),
                  x.vector(grid, form == Form::plain ? n : m), m == 0 || n == 0 ? 1 : beta,
                  y.vector(grid, form == Form::plain ? m : n));
    });
  });
}

}  // namespace
}  // namespace carya::mpi::detail

using namespace carya::c;
using carya::mpi::detail::Form;
using carya::mpi::detail::product;

carya_status carya_create_grid(MPI_Comm ranks, int rows, int columns, int row, int column,
                               const char* device, carya_grid** grid) {
  return create(grid, [&] {
    return carya::mpi::Grid(ranks, rows, columns,
                            {{{row, column}}, device != nullptr ? device : "auto"});
  });
}

carya_status carya_create_grid_f(MPI_Fint ranks, int rows, int columns, int row, int column,
                                 const char* device, carya_grid** grid) {
  return carya_create_grid(MPI_Comm_f2c(ranks), rows, columns, row, column, device, grid);
}

carya_status carya_grid_device(const carya_grid* grid, carya_device** device) {
  return create(device, [&] { return required(grid, "the grid").value.device(); });
}

void carya_free_grid(carya_grid* grid) { delete grid; }

#define CARYA_OPERANDS(T)                                                            \
  T alpha, const T *a, int ia, int ja, const int *desca, const T *x, int ix, int jx, \
      const int *descx, int incx, T beta, T *y, int iy, int jy, const int *descy, int incy
#define CARYA_NAMED \
  alpha, {a, ia, ja, desca}, {x, ix, jx, descx, incx}, beta, { y, iy, jy, descy, incy }

#define CARYA_DEFINE(t, T, Real)                                                               \
  carya_status carya_p##t##symv(const carya_grid* grid, char uplo, int n, CARYA_OPERANDS(T)) { \
    return product(grid, Form::symmetric, uplo, n, n, CARYA_NAMED);                            \
  }                                                                                            \
  carya_status carya_p##t##hemv(const carya_grid* grid, char uplo, int n, CARYA_OPERANDS(T)) { \
    return product(grid, Form::hermitian, uplo, n, n, CARYA_NAMED);                            \
  }                                                                                            \
  carya_status carya_p##t##gemv(const carya_grid* grid, char trans, int m, int n,              \
                                CARYA_OPERANDS(T)) {                                           \
    return product(grid, Form::plain, trans, m, n, CARYA_NAMED);                               \
  }
CARYA_SOLVER_TYPES(CARYA_DEFINE)
