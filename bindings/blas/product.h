/* The one call that libcarya_blas makes of libcarya. It is no public interface. */
#ifndef CARYA_BLAS_PRODUCT_H
#define CARYA_BLAS_PRODUCT_H

/* NOLINTBEGIN(modernize-*,performance-enum-size,readability-identifier-naming): this is C. */
#include <carya/types.h>

/* BLAS's arguments, in Fortran's order. For SYMV and HEMV m is n. */
typedef struct carya_blas_call {
  carya_scalar type;
  carya_symmetry symmetry; /* general for GEMV */
  int by_rows;
  char option; /* the triangle or the transposition, as a capital */
  int m, n;
  const void *alpha, *a;
  int lda;
  const void* x;
  int incx;
  const void* beta;
  void* y;
  int incy;
} carya_blas_call;

#ifdef __cplusplus
extern "C"
#endif
    /* For checked arguments. Returns null, or the cause of a failure. */
    CARYA_API const char* carya_blas_product(const carya_blas_call* call, int is_forked);
/* NOLINTEND(modernize-*,performance-enum-size,readability-identifier-naming) */

#endif
