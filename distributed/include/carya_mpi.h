/* The distributed kernels for C, with PBLAS's arguments after the grid. See docs/distributed.md. */
#ifndef CARYA_MPI_H
#define CARYA_MPI_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C. */
#include <carya.h>
#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct carya_grid carya_grid;

/* The four numbers are those of blacs_gridinfo. The device is as for carya_open; without a number,
 * a node's ranks take its GPUs in turn. */
CARYA_API carya_status carya_create_grid(MPI_Comm ranks, int rows, int columns, int row, int column,
                                         const char* device, carya_grid** made);
/* The same for a communicator of Fortran's. */
CARYA_API carya_status carya_create_grid_f(MPI_Fint ranks, int rows, int columns, int row,
                                           int column, const char* device, carya_grid** made);
/* A handle on the grid's queue, for carya_close. */
CARYA_API carya_status carya_grid_device(const carya_grid* grid, carya_device** made);
CARYA_API void carya_free_grid(carya_grid* grid);

/* Positions count from 1. A vector is a column if its increment is 1, and a row if that is the
 * number of rows in its descriptor. */
#define CARYA_DECLARE(t, T, Real)                                                                 \
  CARYA_API carya_status carya_p##t##symv(                                                        \
      const carya_grid*, char uplo, int n, T alpha, const T* a, int ia, int ja, const int* desca, \
      const T* x, int ix, int jx, const int* descx, int incx, T beta, T* y, int iy, int jy,       \
      const int* descy, int incy);                                                                \
  CARYA_API carya_status carya_p##t##hemv(                                                        \
      const carya_grid*, char uplo, int n, T alpha, const T* a, int ia, int ja, const int* desca, \
      const T* x, int ix, int jx, const int* descx, int incx, T beta, T* y, int iy, int jy,       \
      const int* descy, int incy);                                                                \
  CARYA_API carya_status carya_p##t##gemv(                                                        \
      const carya_grid*, char trans, int m, int n, T alpha, const T* a, int ia, int ja,           \
      const int* desca, const T* x, int ix, int jx, const int* descx, int incx, T beta, T* y,     \
      int iy, int jy, const int* descy, int incy);
CARYA_SOLVER_TYPES(CARYA_DECLARE)
#undef CARYA_DECLARE

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
