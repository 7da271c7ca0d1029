/* Idle threads, OpenBLAS's and OpenMP's, spin for milliseconds on the cores that the others need
 * next. Where LAPACK alternates between the two, that takes up to forty times as long. So both are
 * told to sleep after about 0.1 ms, unless the user has chosen. */
#include <carya/types.h>
#include <stdlib.h>

/* NOLINTBEGIN(readability-identifier-naming): OpenBLAS names them. */
__attribute__((weak)) CARYA_API void openblas_read_env();
__attribute__((weak)) CARYA_API int blas_thread_shutdown_();
/* NOLINTEND(readability-identifier-naming) */

__attribute__((constructor)) static void shorten_spinning() {
  if (getenv("OMP_WAIT_POLICY") == nullptr) setenv("GOMP_SPINCOUNT", "5000", 0);
  setenv("OPENBLAS_THREAD_TIMEOUT", "18", 0); /* 2^18 cycles */
  /* An OpenBLAS that has started already starts its threads again at their next use, as after a
   * fork. */
  if (openblas_read_env == nullptr || blas_thread_shutdown_ == nullptr) return;
  blas_thread_shutdown_();
  openblas_read_env();
}
