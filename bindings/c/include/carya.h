/* Carya's C interface. docs/c.md is its manual.
 *
 * A call returns a status, and on failure leaves its cause in carya_message(). A function that
 * takes scalars has a letter for their type, as in BLAS: carya_dsymv, carya_zsolve. Dense matrices
 * are column-major. A `trans` is 'N', 'T' or 'C', and an `uplo` is 'L' or 'U', in either case. */
#ifndef CARYA_H
#define CARYA_H

/* NOLINTBEGIN(modernize-*,performance-enum-size,readability-identifier-naming): this is C. */
#include <carya/types.h>

#ifdef __cplusplus
#include <complex>
typedef std::complex<float> carya_complex_float;
typedef std::complex<double> carya_complex_double;
extern "C" {
#else
typedef float _Complex carya_complex_float;
typedef double _Complex carya_complex_double;
#endif

typedef struct carya_double_double {
  double hi, lo;
} carya_double_double;

typedef struct carya_complex_double_double {
  carya_double_double re, im;
} carya_complex_double_double;

/* apply(letter, entry, its real type) for the solvers' types. */
#define CARYA_SOLVER_TYPES(apply)                                                      \
  apply(s, float, float) apply(d, double, double) apply(c, carya_complex_float, float) \
      apply(z, carya_complex_double, double)

/* apply(letters, entry, coefficient, real type) for the kernels' types. A half is given by its
 * bits. */
#define CARYA_KERNEL_TYPES(apply)                                                      \
  apply(s, float, float, float) apply(d, double, double, double)                       \
      apply(c, carya_complex_float, carya_complex_float, float)                        \
          apply(z, carya_complex_double, carya_complex_double, double)                 \
              apply(dd, carya_double_double, carya_double_double, carya_double_double) \
                  apply(zz, carya_complex_double_double, carya_complex_double_double,  \
                        carya_double_double) apply(h, uint16_t, float, float)

/* ---- Failures. Each thread has its own, until its next one. ---- */

CARYA_API const char* carya_message(void);
/* Where CARYA_NOT_POSITIVE_DEFINITE or CARYA_SINGULAR showed, in the matrix's base; otherwise -1.
 */
CARYA_API int64_t carya_failed_row(void);
/* From now on this thread's solvers end with CARYA_CANCELLED while *flag is not 0. Null ends that.
 */
CARYA_API void carya_watch(const volatile int* flag);

/* ---- Devices and their memory. ---- */

/* An ordered queue. Every handle may be freed in any order, and freeing null does nothing. */
typedef struct carya_device carya_device;

typedef struct carya_description {
  char id[64]; /* what carya_open takes */
  carya_device_info info;
} carya_description;

/* Counts all devices, and describes as many as there is room for. */
CARYA_API carya_status carya_list_devices(int room, carya_description* devices, int* count);
CARYA_API carya_status carya_register_backend(const char* name, const char* library);
/* "cpu", "cuda", "cuda:1" or "auto". */
CARYA_API carya_status carya_open(const char* id, carya_device** device);
/* A queue that is the caller's own stream, which must outlive all that is made on it. */
CARYA_API carya_status carya_adopt(void* stream, const char* id, carya_device** device);
CARYA_API void carya_close(carya_device* device);
CARYA_API carya_status carya_describe(const carya_device* device, carya_description* description);
CARYA_API carya_status carya_get_stream(const carya_device* device, void** stream);
CARYA_API carya_status carya_set_threads(const carya_device* device, int threads);
CARYA_API carya_status carya_synchronize(const carya_device* device);

/* Both are in bytes, over all queues of the device's processor. A cap of 0 is none. */
CARYA_API carya_status carya_memory_in_use(const carya_device* device, int64_t* bytes);
CARYA_API carya_status carya_cap_memory(const carya_device* device, int64_t bytes);
CARYA_API carya_status carya_allocate(const carya_device* device, int64_t bytes, void** memory);
CARYA_API carya_status carya_release(const carya_device* device, void* memory);
/* These wait for the queue. */
CARYA_API carya_status carya_upload(const carya_device* device, void* to, const void* host,
                                    int64_t bytes);
CARYA_API carya_status carya_download(const carya_device* device, void* host, const void* from,
                                      int64_t bytes);

/* ---- Dense kernels: BLAS's arguments after the device. They are queued, on the device's memory.
 * ---- */

/* A reduction waits if `result` is on the host, and is queued if it is on the device. IAMAX counts
 * from 0. For real types HEMV, HER2 and DOTC are SYMV, SYR2 and DOT. */
#define CARYA_DECLARE(t, T, Number, Real)                                                          \
  CARYA_API carya_status carya_##t##symv(const carya_device*, char uplo, int64_t n, Number alpha,  \
                                         const T* a, int64_t lda, const T* x, int64_t incx,        \
                                         Number beta, T* y, int64_t incy);                         \
  CARYA_API carya_status carya_##t##hemv(const carya_device*, char uplo, int64_t n, Number alpha,  \
                                         const T* a, int64_t lda, const T* x, int64_t incx,        \
                                         Number beta, T* y, int64_t incy);                         \
  CARYA_API carya_status carya_##t##gemv(const carya_device*, char trans, int64_t m, int64_t n,    \
                                         Number alpha, const T* a, int64_t lda, const T* x,        \
                                         int64_t incx, Number beta, T* y, int64_t incy);           \
  CARYA_API carya_status carya_##t##syr2(const carya_device*, char uplo, int64_t n, Number alpha,  \
                                         const T* x, int64_t incx, const T* y, int64_t incy, T* a, \
                                         int64_t lda);                                             \
  CARYA_API carya_status carya_##t##her2(const carya_device*, char uplo, int64_t n, Number alpha,  \
                                         const T* x, int64_t incx, const T* y, int64_t incy, T* a, \
                                         int64_t lda);                                             \
  CARYA_API carya_status carya_##t##axpy(const carya_device*, int64_t n, Number alpha, const T* x, \
                                         int64_t incx, T* y, int64_t incy);                        \
  CARYA_API carya_status carya_##t##scal(const carya_device*, int64_t n, Number alpha, T* x,       \
                                         int64_t incx);                                            \
  CARYA_API carya_status carya_##t##copy(const carya_device*, int64_t n, const T* x, int64_t incx, \
                                         T* y, int64_t incy);                                      \
  CARYA_API carya_status carya_##t##swap(const carya_device*, int64_t n, T* x, int64_t incx, T* y, \
                                         int64_t incy);                                            \
  CARYA_API carya_status carya_##t##dot(const carya_device*, int64_t n, const T* x, int64_t incx,  \
                                        const T* y, int64_t incy, Number* result);                 \
  CARYA_API carya_status carya_##t##dotc(const carya_device*, int64_t n, const T* x, int64_t incx, \
                                         const T* y, int64_t incy, Number* result);                \
  CARYA_API carya_status carya_##t##nrm2(const carya_device*, int64_t n, const T* x, int64_t incx, \
                                         Real* result);                                            \
  CARYA_API carya_status carya_##t##asum(const carya_device*, int64_t n, const T* x, int64_t incx, \
                                         Real* result);                                            \
  CARYA_API carya_status carya_##t##iamax(const carya_device*, int64_t n, const T* x,              \
                                          int64_t incx, int64_t* result);                          \
  /* After this, no kernel up to that order allocates. */                                          \
  CARYA_API carya_status carya_##t##reserve(const carya_device*, int64_t order);
CARYA_KERNEL_TYPES(CARYA_DECLARE)
#undef CARYA_DECLARE

/* From here on, each array may be on the host or on the call's device, and a call has finished with
 * its arrays when it returns. A report or options may be null. */

/* ---- Sparse matrices. They are copies, on the host. ---- */

typedef struct carya_matrix carya_matrix;

typedef enum carya_format CARYA_ANY_INT { CARYA_COO, CARYA_CSR, CARYA_CSC } carya_format;

/* Entries may come in any order, and repeats add. */
typedef struct carya_pattern {
  int64_t rows, columns, entries;
  const void *row, *column; /* indices; for CSR `row` has rows + 1 starts, and for CSC `column` */
  carya_format format;
  carya_symmetry symmetry; /* unless general, one triangle is enough */
  int base;                /* 0 or 1 */
  int is_wide;             /* whether the indices are int64_t, and not int32_t */
} carya_pattern;

/* `given` counts the values as they were listed, and `entries` those of the whole matrix. */
CARYA_API carya_status carya_matrix_sizes(const carya_matrix* a, int64_t* rows, int64_t* columns,
                                          int64_t* given, int64_t* entries);
CARYA_API carya_status carya_write_matrix(const char* path, const carya_matrix* a);
CARYA_API void carya_free_matrix(carya_matrix* a);

#define CARYA_DECLARE(t, T, Real)                                                                \
  /* Without a device, the arrays are on the host. */                                            \
  CARYA_API carya_status carya_##t##create_matrix(const carya_device*, const carya_pattern*,     \
                                                  const T* values, carya_matrix**);              \
  /* The whole matrix as sorted CSR, into host arrays of rows + 1 and of `entries` items. */     \
  CARYA_API carya_status carya_##t##get_csr(const carya_matrix*, int base, T* values,            \
                                            int32_t* row_start, int32_t* column);                \
  /* Matrix Market. A matrix that is read has base 1. A dense one is packed, on the host. */     \
  CARYA_API carya_status carya_##t##read_matrix(const char* path, carya_matrix**);               \
  CARYA_API carya_status carya_##t##read_dense(const char* path, int64_t rows, int64_t columns,  \
                                               T* values);                                       \
  CARYA_API carya_status carya_##t##write_dense(const char* path, int64_t rows, int64_t columns, \
                                                const T* values);
CARYA_SOLVER_TYPES(CARYA_DECLARE)
#undef CARYA_DECLARE

/* ---- What the solvers take and report. The C++ headers explain each item. ---- */

typedef enum carya_ordering CARYA_ANY_INT {
  CARYA_AUTOMATIC_ORDERING,
  CARYA_NO_ORDERING,
  CARYA_RCM,
  CARYA_AMD,
  CARYA_DISSECTION,
  CARYA_METIS,
  CARYA_GIVEN_ORDERING
} carya_ordering;

typedef enum carya_preconditioning CARYA_ANY_INT {
  CARYA_JACOBI,
  CARYA_ILU0,
  CARYA_IC0,
  CARYA_NO_PRECONDITIONING
} carya_preconditioning;

typedef enum carya_outcome {
  CARYA_FACTORED,
  CARYA_FOUND_SINGULAR,
  CARYA_FOUND_INDEFINITE,
  CARYA_PLAN_EXCEEDED
} carya_outcome;

typedef enum carya_termination {
  CARYA_CONVERGED,
  CARYA_ITERATION_LIMIT,
  CARYA_STOPPED,
  CARYA_STAGNATION,
  CARYA_BREAKDOWN,
  CARYA_NOT_FINITE
} carya_termination;

/* In each member, 0 is the default. */
typedef struct carya_options {
  carya_method method;
  carya_ordering ordering;
  const int32_t* permutation; /* on the host, in the matrix's base; not for carya_?solve */
  int threads;
  /* Factorizations. */
  int records_failure; /* a numerical failure then goes into the report, and the status is CARYA_OK
                        */
  int fixed_plan;
  int has_singular_tolerance, has_refinements, refinements;
  double singular_tolerance;
  const double* regularization; /* on the host, one for each row */
  /* Iterations. */
  carya_preconditioning preconditioning; /* for carya_?solve */
  int restart, has_guess, lag;
  double tolerance;
  int64_t max_iterations;
  int (*on_iteration)(void* context, int64_t iteration, double residual); /* other than 0 stops */
  void* context;
} carya_options;

/* What a call does not find out is 0. */
typedef struct carya_report {
  char device[64];
  carya_method method;
  carya_ordering ordering;
  carya_outcome outcome;
  carya_termination termination;
  int64_t factor_entries, rank, row;
  int64_t positive, negative, zero; /* the inertia */
  int64_t replans, refinements, iterations;
  double flops, smallest_pivot;
  double backward_error, least_squares_error;
  double residual; /* |b - Ax| / |b| after an iteration */
  double analyze_ms, factor_ms, solve_ms;
} carya_report;

/* ---- Direct solvers. ---- */

typedef struct carya_analysis carya_analysis;
/* Of one matrix, or of a batch with one pattern. One thread at a time may use it. */
typedef struct carya_factorization carya_factorization;

/* The options must name the method. The device is the one expected to factor, or null. */
CARYA_API carya_status carya_analyze(const carya_device* device, const carya_matrix* a,
                                     const carya_options* options, carya_analysis** made);
CARYA_API carya_status carya_get_permutation(const carya_analysis* analysis,
                                             int32_t* host_permutation);
CARYA_API void carya_free_analysis(carya_analysis* analysis);
/* Factors, after an analysis of its own if none is given. */
CARYA_API carya_status carya_factorize(const carya_device* device, const carya_matrix* a,
                                       const carya_analysis* analysis, const carya_options* options,
                                       carya_factorization** made);
/* Of the last values. `member` counts a batch's matrices from 0, and is otherwise 0. */
CARYA_API carya_status carya_get_report(const carya_factorization* factors, int64_t member,
                                        carya_report* report);
CARYA_API carya_status carya_condition(carya_factorization* factors, double* estimate);
CARYA_API void carya_free_factorization(carya_factorization* factors);

#define CARYA_DECLARE(t, T, Real)                                                                  \
  /* In one call, by any method. Without a device it chooses one, and b and x are on the host. */  \
  CARYA_API carya_status carya_##t##solve(const carya_device*, const carya_matrix*, int64_t nrhs,  \
                                          const T* b, int64_t ldb, T* x, int64_t ldx,              \
                                          const carya_options*, carya_report*);                    \
  /* Room for that many matrices; carya_?refactor gives their values, one matrix after another. */ \
  CARYA_API carya_status carya_##t##create_batch(const carya_device*, const carya_analysis*,       \
                                                 int64_t size, carya_factorization**);             \
  /* `count` new values, listed as the first were. Null options keep the last. */                  \
  CARYA_API carya_status carya_##t##refactor(carya_factorization*, int64_t count, const T* values, \
                                             const carya_options*);                                \
  /* x may be b. In a batch, column j belongs to matrix j mod its size. */                         \
  CARYA_API carya_status carya_##t##solve_factored(carya_factorization*, char trans, int64_t nrhs, \
                                                   const T* b, int64_t ldb, T* x, int64_t ldx,     \
                                                   carya_report*);                                 \
  /* The bare sweeps. With both arrays on the device they are only queued. */                      \
  CARYA_API carya_status carya_##t##apply(carya_factorization*, char trans, int64_t nrhs,          \
                                          const T* b, int64_t ldb, T* x, int64_t ldx);             \
  CARYA_API carya_status carya_##t##log_determinant(const carya_factorization*,                    \
                                                    double* log_modulus, T* sign);
CARYA_SOLVER_TYPES(CARYA_DECLARE)
#undef CARYA_DECLARE

/* ---- Iterative solvers. ---- */

/* A matrix on a device, or what stands for a matrix's inverse. It keeps what it was made from. */
typedef struct carya_operator carya_operator;
typedef struct carya_iteration carya_iteration;

/* Sets y from x, both in the device's memory. Any result but 0 ends the solve as a failure. */
typedef int (*carya_multiply)(void* context, const void* x, void* y);

CARYA_API carya_status carya_sparse_operator(const carya_device* device, const carya_matrix* a,
                                             carya_operator** made);
/* From a sparse operator. After that has new values, carya_refresh takes them. */
CARYA_API carya_status carya_preconditioner(carya_preconditioning kind, const carya_operator* a,
                                            carya_operator** made);
CARYA_API carya_status carya_refresh(carya_operator* preconditioner);
CARYA_API void carya_free_operator(carya_operator* a);
/* By the options' method and restart. The preconditioner may be null. */
CARYA_API carya_status carya_create_iteration(const carya_operator* a,
                                              const carya_operator* preconditioner,
                                              const carya_options* options, carya_iteration** made);
CARYA_API void carya_free_iteration(carya_iteration* iteration);

#define CARYA_DECLARE(t, T, Real)                                                                \
  /* A Hermitian matrix in the device's memory, which is not copied. */                          \
  CARYA_API carya_status carya_##t##dense_operator(const carya_device*, char uplo, int64_t n,    \
                                                   const T* a, int64_t lda, carya_operator**);   \
  CARYA_API carya_status carya_##t##function_operator(                                           \
      const carya_device*, int64_t n, carya_multiply, void* context, carya_operator**);          \
  /* The inverse by a factorization in either precision. */                                      \
  CARYA_API carya_status carya_##t##inverse_operator(carya_factorization*, carya_operator**);    \
  /* These two are for a sparse operator. SpMV is only queued if x and y are on the device. */   \
  CARYA_API carya_status carya_##t##set_values(carya_operator*, int64_t count, const T* values); \
  CARYA_API carya_status carya_##t##spmv(const carya_operator*, char trans, int64_t vectors,     \
                                         T alpha, const T* x, int64_t ldx, T beta, T* y,         \
                                         int64_t ldy);                                           \
  /* x and the report are also filled for CARYA_NOT_CONVERGED. */                                \
  CARYA_API carya_status carya_##t##iterate(carya_iteration*, int64_t n, const T* b, T* x,       \
                                            const carya_options*, carya_report*);
CARYA_SOLVER_TYPES(CARYA_DECLARE)
#undef CARYA_DECLARE

/* ---- Shaped like cuSOLVER's sparse calls; see docs/migration.md. ---- */

/* The index base, 0 or 1, stands in for the matrix descriptor. `reorder` is 0 for none, 1 for RCM,
 * 2 for AMD and 3 for dissection. Permutations and maps are in that base; `singularity` is from 0.
 */

/* Whether the pattern is symmetric. */
CARYA_API carya_status carya_csrissym(const carya_device* device, int m, int nnz, int base,
                                      const int* row_start, const int* column, int* is_symmetric);
/* A(p, p) is the reordered matrix. */
CARYA_API carya_status carya_csrorder(const carya_device* device, int m, int nnz, int base,
                                      const int* row_start, const int* column, int reorder, int* p);

#define CARYA_DECLARE(t, T, Real)                                                                 \
  /* Reads the lower triangle alone. */                                                           \
  CARYA_API carya_status carya_##t##csrlsvchol(                                                   \
      const carya_device*, int m, int nnz, int base, const T* values, const int* row_start,       \
      const int* column, const T* b, Real tol, int reorder, T* x, int* singularity);              \
  CARYA_API carya_status carya_##t##csrlsvlu(                                                     \
      const carya_device*, int m, int nnz, int base, const T* values, const int* row_start,       \
      const int* column, const T* b, Real tol, int reorder, T* x, int* singularity);              \
  CARYA_API carya_status carya_##t##csrlsvqr(                                                     \
      const carya_device*, int m, int nnz, int base, const T* values, const int* row_start,       \
      const int* column, const T* b, Real tol, int reorder, T* x, int* singularity);              \
  /* These two sort `values` and `column` in place, and keep repeats. map[e], if asked for, is    \
   * where entry e was. */                                                                        \
  CARYA_API carya_status carya_##t##coo2csr(const carya_device*, int m, int n, int nnz, int base, \
                                            T* values, const int* row, int* column,               \
                                            int* row_start, int* map);                            \
  /* A becomes A(p, q). */                                                                        \
  CARYA_API carya_status carya_##t##csrperm(const carya_device*, int m, int n, int nnz, int base, \
                                            T* values, int* row_start, int* column, const int* p, \
                                            const int* q, int* map);
CARYA_SOLVER_TYPES(CARYA_DECLARE)
#undef CARYA_DECLARE

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,performance-enum-size,readability-identifier-naming) */

#endif
