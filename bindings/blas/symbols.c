/* SYMV, HEMV and GEMV under the names of Fortran's BLAS and of CBLAS. It loads libcarya at the
 * first call, so that preloading brings no C++ runtime, OpenMP or METIS in ahead of the program's
 * own. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "product.h"

/* NOLINTBEGIN(readability-identifier-naming, misc-use-internal-linkage): they are BLAS's. */

/* The program's own, or those of the BLAS that serves its other calls. */
__attribute__((weak)) CARYA_API void xerbla_(const char* routine, const int* position,
                                             size_t length);
__attribute__((weak)) CARYA_API void cblas_xerbla(int position, const char* routine,
                                                  const char* format, ...);
__attribute__((weak)) CARYA_API extern int RowMajorStrg;

enum { row_major = 101, column_major = 102, first_transposition = 111, first_triangle = 121 };
enum { conjugation = 114 }; /* OpenBLAS's CblasConjNoTrans. */

/* BLAS has no way to return an error, and to go on would give a wrong result. */
static _Noreturn void stop(const char* routine, const char* cause) {
  fprintf(stderr, "libcarya_blas: %s: %s\n", routine, cause);
  exit(EXIT_FAILURE);
}

static _Noreturn void refuse(const char* routine, int position) {
  char cause[64];
  snprintf(cause, sizeof cause, "argument %d has an illegal value", position);
  stop(routine, cause);
}

static const char* (*product)(const carya_blas_call*, int);

static void load() {
  void* const library = dlopen(CARYA_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  if (library != nullptr) *(void**)&product = dlsym(library, "carya_blas_product");
  if (product == nullptr) stop(CARYA_LIBRARY, dlerror());
}

/* libcarya cannot notice a fork that comes before it is loaded. */
static int is_forked;
static void note_fork() { is_forked = 1; }
__attribute__((constructor)) static void watch_forks() {
  pthread_atfork(nullptr, nullptr, note_fork);
}

static void run(const char* routine, const carya_blas_call* call) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (call->m == 0 || call->n == 0) return;
  pthread_once(&once, load);
  const char* const cause = product(call, is_forked);
  if (cause != nullptr) stop(routine, cause);
}

/* The position in Fortran's call of the first bad argument, or 0. */
static int fault(const carya_blas_call* call) {
  const int sizes = call->symmetry == CARYA_GENERAL ? 2 : 1;
  if (call->option == 0 || strchr(sizes == 2 ? "NTC" : "LU", call->option) == nullptr) return 1;
  if (call->m < 0) return 2;
  if (call->n < 0) return 3;
  if (call->lda < 1 || call->lda < (call->by_rows ? call->n : call->m)) return sizes + 4;
  if (call->incx == 0) return sizes + 6;
  return call->incy == 0 ? sizes + 9 : 0;
}

/* Whatever the locale. */
static char capital(char letter) {
  return (char)(letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter);
}

static void from_fortran(const char* routine, carya_blas_call call) {
  call.option = capital(call.option);
  const int position = fault(&call);
  if (position == 0) {
    run(routine, &call);
    return;
  }
  if (xerbla_ == nullptr) refuse(routine, position);
  char name[] = "      ";
  for (int k = 0; routine[k] != 0; ++k) name[k] = capital(routine[k]);
  xerbla_(name, &position, strlen(name));
}

static void from_c(const char* routine, int layout, int option, carya_blas_call call) {
  const int is_gemv = call.symmetry == CARYA_GENERAL;
  const char* const letters = is_gemv ? "NTC" : "UL";
  const size_t code = (size_t)option - (is_gemv ? first_transposition : first_triangle);
  if (code < strlen(letters)) call.option = letters[code];
  call.by_rows = layout == row_major;
  const int has_layout = call.by_rows || layout == column_major;
  const int only_conjugates = is_gemv && option == conjugation;
  if (only_conjugates) call.option = 'C';
  if (has_layout && fault(&call) == 0) {
    if (only_conjugates) { /* It is the conjugate transpose of the transpose. */
      const int rows = call.m;
      call.m = call.n;
      call.n = rows;
      call.by_rows = !call.by_rows;
    }
    run(routine, &call);
    return;
  }
  int position = has_layout ? fault(&call) + 1 : 1;
  if (cblas_xerbla == nullptr) refuse(routine, position);
  /* The reference's handler expects the positions of the transposed call, and turns them back. */
  if (&RowMajorStrg != nullptr) {
    RowMajorStrg = call.by_rows;
    if (call.by_rows && is_gemv && (position == 3 || position == 4)) position = 7 - position;
  }
  cblas_xerbla(position, routine, "");
}

#define FORTRAN_SYMMETRIC(name, type, symmetry)                                                \
  CARYA_API void name##_(const char* uplo, const int* n, const void* alpha, const void* a,     \
                         const int* lda, const void* x, const int* incx, const void* beta,     \
                         void* y, const int* incy) {                                           \
    from_fortran(#name, (carya_blas_call){type, symmetry, 0, *uplo, *n, *n, alpha, a, *lda, x, \
                                          *incx, beta, y, *incy});                             \
  }

/* CBLAS passes a real coefficient by value, and a complex one by its address. */
#define DEFINE(t, type, symmetric, symmetry, Number, address)                                      \
  FORTRAN_SYMMETRIC(symmetric, type, symmetry)                                                     \
  CARYA_API void t##gemv_(const char* trans, const int* m, const int* n, const void* alpha,        \
                          const void* a, const int* lda, const void* x, const int* incx,           \
                          const void* beta, void* y, const int* incy) {                            \
    from_fortran(#t "gemv", (carya_blas_call){type, CARYA_GENERAL, 0, *trans, *m, *n, alpha, a,    \
                                              *lda, x, *incx, beta, y, *incy});                    \
  }                                                                                                \
  CARYA_API void cblas_##symmetric(int layout, int uplo, int n, Number alpha, const void* a,       \
                                   int lda, const void* x, int incx, Number beta, void* y,         \
                                   int incy) {                                                     \
    from_c("cblas_" #symmetric, layout, uplo,                                                      \
           (carya_blas_call){type, symmetry, 0, 0, n, n, address alpha, a, lda, x, incx,           \
                             address beta, y, incy});                                              \
  }                                                                                                \
  CARYA_API void cblas_##t##gemv(int layout, int trans, int m, int n, Number alpha, const void* a, \
                                 int lda, const void* x, int incx, Number beta, void* y,           \
                                 int incy) {                                                       \
    from_c("cblas_" #t "gemv", layout, trans,                                                      \
           (carya_blas_call){type, CARYA_GENERAL, 0, 0, m, n, address alpha, a, lda, x, incx,      \
                             address beta, y, incy});                                              \
  }

DEFINE(s, CARYA_FLOAT, ssymv, CARYA_SYMMETRIC, float, &)
DEFINE(d, CARYA_DOUBLE, dsymv, CARYA_SYMMETRIC, double, &)
DEFINE(c, CARYA_COMPLEX_FLOAT, chemv, CARYA_HERMITIAN, const void*, )
DEFINE(z, CARYA_COMPLEX_DOUBLE, zhemv, CARYA_HERMITIAN, const void*, )
/* These two are LAPACK's. */
FORTRAN_SYMMETRIC(csymv, CARYA_COMPLEX_FLOAT, CARYA_SYMMETRIC)
FORTRAN_SYMMETRIC(zsymv, CARYA_COMPLEX_DOUBLE, CARYA_SYMMETRIC)
/* NOLINTEND(readability-identifier-naming, misc-use-internal-linkage) */
